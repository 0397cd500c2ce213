"""Confluence Cloud and Data Center: pages, blog posts and attachments, with their rights."""

from pipelines.sources.connectors.confluence.connector import Confluence

__all__ = ["Confluence"]
