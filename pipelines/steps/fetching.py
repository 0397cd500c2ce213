"""Getting a batch's files from their source, and telling them apart by their bytes."""

import hashlib
import posixpath
import re
from contextlib import suppress
from functools import lru_cache
from urllib.parse import unquote

from catalog.documents.names import ERASED, document_id
from catalog.keys import Keys
from pipelines import parsers
from pipelines.batch import Batch, Notes, WorkFile

_STYLE_SHEET = re.compile(rb"stylesheet", re.IGNORECASE)
_LARGEST_STYLE_SHEET = 2_000_000


def fetch(batch: Batch, file: WorkFile) -> tuple[str, bytes]:
    path = real_path(batch, file.document, file.path)
    parsers.check(path, file.size, batch.rules.source.limits)
    try:
        return path, batch.source.read(path)
    except OSError as error:
        cause = error.strerror if error.errno and error.strerror else type(error).__name__
        raise parsers.UnreadableError(f"cannot be opened ({cause}); the next sync tries again", retry=True) from None


def real_path(batch: Batch, document: str, sealed: bytes) -> str:
    path = batch.catalog.keys.unseal(sealed)
    return _listed_paths(batch).get(document, path) if ERASED in path else path


@lru_cache(maxsize=1)
def _listed_paths(batch: Batch) -> dict[str, str]:
    """The catalog does not keep a path that names someone who was erased, so the source is asked again."""
    keys, paths = batch.catalog.keys, (entry.path for entry in batch.source.entries())
    return {document_id(keys, batch.tenant, batch.rules.name, path): path for path in paths}


def identify(batch: Batch, path: str, data: bytes) -> Notes:
    """Equal bytes share a reading only within one tenant, parser version and PII policy."""
    hashed = file_hash(batch.catalog.keys, batch.tenant, data)
    whole = with_style_sheets(batch, path, data)
    read = hashed if whole is data else file_hash(batch.catalog.keys, batch.tenant, whole)
    reading = batch.catalog.keys.digest("reading", read, parsers.recipe(path, len(data)), batch.scrubber.key)
    return {"file_hash": hashed, "reading": reading}


def with_style_sheets(batch: Batch, path: str, data: bytes) -> bytes:
    """A web page, with the style sheets that it links to in its own folder or archive. Any other file as it is."""
    if not path.lower().endswith((".html", ".htm", ".xhtml")) or not _STYLE_SHEET.search(data):
        return data
    from pipelines.parsers.decoding import decode
    from pipelines.parsers.markup.style_sheets import inlined

    page = decode(data)
    whole = inlined(page, lambda address: _style_sheet(batch, _beside(path, address)))
    return data if whole == page else whole.encode("utf-8-sig", "replace")


def _beside(path: str, address: str) -> str:
    """Empty for an address outside the source."""
    name = unquote(re.split("[?#]", address)[0])
    found = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
    return "" if re.search(r"[:\\\0]", name) or found.startswith(("/", "../")) else found


@lru_cache(maxsize=16)
def _style_sheet(batch: Batch, path: str) -> str | None:
    from pipelines.sources.unpacking import Unpacked

    if path.lower().endswith(".css") and isinstance(batch.source, Unpacked):
        with suppress(OSError, parsers.UnreadableError):
            data = batch.source.read(path)
            return data.decode("utf-8-sig", "replace") if len(data) <= _LARGEST_STYLE_SHEET else None
    return None


def file_hash(keys: Keys, tenant: str, data: bytes) -> str:
    return keys.digest("file", tenant, hashlib.sha256(data).digest())


def problem(error: parsers.UnreadableError) -> Notes:
    """Without a stamp, the file is tried again although it has not changed."""
    failure = Notes(problem=str(error), reading=None)
    return failure | {"stamp": ""} if error.retry else failure
