"""Release 0.1.0 listed problem files by name in Dagster's events, where an erasure cannot pick them out."""

import sqlite3
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from catalog.schema.erasure import erasures
from catalog.store import Catalog
from pipelines.orchestration import private
from ragtrail.common.errors import UnavailableError

FOLDER = "dagster"  # in the state folder


def clear(catalog: Catalog) -> None:
    """Keep that release's history until something is erased, and then delete all events, once."""
    folder = catalog.state / FOLDER
    if (mark := folder / "history-names-no-file").exists() or not folder.exists():
        return
    has_erasure = catalog.scalar(sa.select(sa.exists().select_from(erasures)))
    if has_erasure or not any(folder.glob(private.EVENT_FILES)):
        for file in folder.glob(private.EVENT_FILES):
            _empty(file)
        mark.touch()


def _empty(file: Path) -> None:
    """In place, since Dagster may be running, and would not survive the loss of its tables."""
    with closing(sqlite3.connect(file, timeout=60, isolation_level=None)) as db:
        tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        for table in tables - private.BOOKKEEPING_TABLES - {"sqlite_sequence"}:
            db.execute(f'DELETE FROM "{table}"')
        db.execute("VACUUM")
        if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise UnavailableError("Dagster's history is in use; stop `ragtrail up` and try again.")
