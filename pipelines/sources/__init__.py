"""Where documents come from: folders, fsspec URLs and the rows of a SQL query."""

from pathlib import Path

from catalog.settings.sources import SourceSettings
from pipelines.sources.base import Entry, Source
from pipelines.sources.folder import Folder
from pipelines.sources.unpacking import Unpacked
from ragtrail.common.environment import expand

__all__ = ["Entry", "Source", "open_source"]


def open_source(settings: SourceSettings, home: Path) -> Source:
    """The source that the settings describe. Nothing is contacted until it is listed or read."""
    location = expand(settings.location)
    if settings.sql:
        from pipelines.sources.sql import Rows

        return Rows(location, settings, settings.sql, home)
    location = location.removeprefix("file://").removeprefix("local://")
    if "://" in location:
        from pipelines.sources.remote import Remote

        return Unpacked(Remote(location, settings), settings)
    return Unpacked(Folder(home / Path(location).expanduser(), settings), settings)
