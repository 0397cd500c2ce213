"""Google Drive, with groups and aliases from the Directory API."""

from pipelines.sources.connectors.google_drive.connector import GoogleDrive

__all__ = ["GoogleDrive"]
