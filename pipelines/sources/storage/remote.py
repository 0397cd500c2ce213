"""A folder behind any fsspec URL."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import fsspec

from catalog.settings.sources import SourceSettings
from pipelines.parsers.dates import moment
from pipelines.sources.base import Entry
from pipelines.sources.location import shown
from pipelines.sources.selection import LINK, SPECIAL, Selection, left_out
from ragtrail.common.errors import UnavailableError, UsageError, install_hint

_Details = dict[str, Any]  # fsspec's description of a file or folder

# Each file system has its own names for these.
_VERSION_FIELDS = ("ETag", "etag", "md5Hash", "generation", "sha", "CRC")
_DATE_FIELDS = ("LastModified", "last_modified", "updated", "mtime", "modify")
_S3 = {"s3", "s3a"}
# Access rules would not match `a//hr/pay.md` as they do `a/hr/pay.md`, so reading it could open up a restricted folder.
_EMPTY_SEGMENT = "its key has an empty part, as in a//b; rename it"


class Remote:
    def __init__(self, url: str, settings: SourceSettings) -> None:
        self.system = url.partition("://")[0]
        self._url = url
        self._location = shown(settings.location)
        self._selection = Selection(settings)

    def entries(self) -> Iterator[Entry]:
        folders = [""]
        while folders:
            for path, details in self._children(folders.pop()):
                if reason := self._against(path, details):
                    yield left_out(path, reason)
                elif details["type"] == "directory":
                    folders.append(path)
                else:
                    yield _file(path, details)

    def read(self, path: str, start: int = 0, end: int | None = None) -> bytes:
        part = {} if end is None else {"start": start, "end": end}
        with _as_os_error():
            return bytes(self._mount[0].cat_file(self._full(path), **part))

    def size(self, path: str) -> int | None:
        with _as_os_error():
            details = self._mount[0].info(self._full(path))
        return None if details["type"] == "directory" else details.get("size") or 0

    @cached_property
    def _mount(self) -> tuple[Any, str]:
        try:
            files, root = fsspec.url_to_fs(self._url, skip_instance_cache=True, use_listings_cache=False)
        except ImportError as error:
            fix = install_hint("s3") if self.system in _S3 else str(error).partition("\n")[0]
            raise UsageError(f"{self._location} needs a package that is not installed: {fix}") from None
        except ValueError:
            raise UsageError(
                f"{self._location} is of no known kind, nor one of fsspec's; a database needs `sql:`"
            ) from None
        return files, root

    def _full(self, path: str) -> str:
        root = self._mount[1]
        return f"{root.rstrip('/')}/{path}" if root and path else root or path

    def _list(self, folder: str) -> list[_Details]:
        # fsspec's own walk and find skip a folder that they cannot list, which would delete its documents.
        files = self._mount[0]
        try:
            return list(files.ls(self._full(folder), detail=True))
        except FileNotFoundError:
            if self.system not in _S3:
                raise
        # S3 has no folders, so a prefix vanishes with its last object. This fails only if the bucket is missing.
        bucket, key, _ = files.split_path(self._full(folder))
        if files.call_s3("list_objects_v2", Bucket=bucket, Prefix=f"{key.rstrip('/')}/", MaxKeys=1).get("Contents"):
            raise FileNotFoundError
        return []

    def _children(self, folder: str) -> Iterator[tuple[str, _Details]]:
        try:
            listing = self._list(folder)
        except UsageError:
            raise
        except Exception as error:
            what = f"a folder inside {self._location}" if folder else self._location
            raise UnavailableError(f"cannot list {what} ({_cause(error)}); check the URL and credentials") from None
        prefix = f"{self._full(folder).strip('/')}/".lstrip("/")
        for details in sorted(listing, key=lambda details: details["name"]):
            full = details["name"].strip("/")
            if not folder and details["name"] == self._full("") and details["type"] == "file" and details.get("size"):
                raise UsageError(f"{self._location} is a file, not a folder; give the URL of its folder")
            if full.startswith(prefix) and (name := full.removeprefix(prefix)):  # not the folder's own marker
                yield f"{folder}/{name}".lstrip("/"), details
            elif self.system in _S3 and details["name"] == prefix and _holds_data(details):
                yield f"{folder}//" if folder else "/", details

    def _against(self, path: str, details: _Details) -> str | None:
        if path.endswith("/"):
            return _EMPTY_SEGMENT
        if details["type"] == "link" or details.get("islink"):
            return LINK
        if details["type"] == "directory":
            return self._selection.against_folder(path)
        return self._selection.against_file(path) or (None if details["type"] == "file" else SPECIAL)


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each file system raises its own kinds, and they name the file
        raise OSError(getattr(error, "errno", None) or errno.EIO, _cause(error)) from None


def _holds_data(details: _Details) -> bool:
    return bool(details["type"] == "directory" or details.get("size"))


def _file(path: str, details: _Details) -> Entry:
    size = details.get("size") or 0
    marks = [str(details[field]) for field in _VERSION_FIELDS + _DATE_FIELDS if details.get(field)]
    modified = next((moment(details[field]) for field in _DATE_FIELDS if details.get(field)), None)
    return Entry(path, ":".join([str(size), *marks]) if marks else "", size, modified)


def _cause(error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return "not found"
    return "access denied" if isinstance(error, PermissionError) else type(error).__name__
