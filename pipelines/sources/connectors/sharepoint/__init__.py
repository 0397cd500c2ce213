"""SharePoint Online and OneDrive for work. Files come from Graph, and their rights from SharePoint's own API."""

from pipelines.sources.connectors.sharepoint.connector import SharePoint

__all__ = ["SharePoint"]
