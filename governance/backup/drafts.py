"""Temporary folders for copies of the catalog. No erasure reaches those, so a killed process must not leave one."""

import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from catalog import facts
from catalog.store import Catalog

_PREFIX = ".ragtrail-draft-"
_LAST_BACKUP = "backup folder"  # as JSON, since a path need not be valid Unicode


@contextmanager
def folder(parent: Path) -> Iterator[Path]:
    sweep(parent)
    draft = parent / f"{_PREFIX}{secrets.token_hex(6)}"
    with _owning(draft):
        draft.mkdir(mode=0o700)
        yield draft


def for_backup(catalog: Catalog, parent: Path) -> AbstractContextManager[Path]:
    """The place is noted, so that the next sync can clear it even if no backup is ever made there again."""
    sweep_last_backup(catalog)
    with catalog.write() as db:
        facts.put(db, _LAST_BACKUP, json.dumps(str(parent.resolve())))
    return folder(parent)


def sweep_last_backup(catalog: Catalog) -> None:
    parent = facts.read(catalog).get(_LAST_BACKUP)
    if parent:
        sweep(Path(json.loads(parent)))


def sweep(parent: Path) -> None:
    """Remove the drafts whose process has died. The others are locked, or another user's."""
    with suppress(OSError):
        for draft in [each for each in parent.glob(f"{_PREFIX}*") if each.is_dir()]:
            with suppress(OSError), _owning(draft):
                pass


@contextmanager
def _owning(draft: Path) -> Iterator[None]:
    """The lock is beside the folder, so that it is held before the folder exists."""
    lock = Path(f"{draft}.lock")
    with FileLock(lock).acquire(blocking=False):
        try:
            yield
        finally:
            shutil.rmtree(draft, ignore_errors=True)
            with suppress(PermissionError):  # Windows keeps an open file, which filelock then removes itself
                lock.unlink(missing_ok=True)
