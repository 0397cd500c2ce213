"""Ended keys and closed accounts, noted in the record of erasures so that no restore brings them back."""

import logging
from collections.abc import Collection, Iterable
from datetime import datetime
from pathlib import Path

from catalog.erasures import record_folder
from catalog.erasures.record_folder import Record
from catalog.schema.base import now
from catalog.store import Catalog
from ragtrail.common.errors import RagtrailError, describe
from ragtrail.common.files import write_atomically

_FOLDER = "revoked"  # of its own, since every request lists the record's


def note(catalog: Catalog, names: Collection[str]) -> None:
    """`names` are credentials' ids or accounts' digests. A leaked key must end even where this cannot be written."""
    try:
        for name in names:
            path = record_folder.reconcile(catalog).record.folder / _FOLDER / name
            write_atomically(path, now().isoformat().encode(), private=True)
    except (OSError, RagtrailError) as error:
        logging.getLogger("ragtrail").warning(
            "This could not be noted in %s, so restoring an older backup elsewhere would undo it. %s",
            record_folder.root(),
            describe(error),
        )


def noted_in(records: Iterable[Record]) -> dict[str, datetime]:
    """When each name was last revoked."""
    paths = (path for record in records for path in (record.folder / _FOLDER).glob("[!.]*"))
    return {name: time for time, name in sorted((_time_in(path), path.name) for path in paths)}


def _time_in(path: Path) -> datetime:
    try:
        return datetime.fromisoformat(path.read_text(encoding="utf-8"))
    except ValueError:
        raise record_folder.damaged(path) from None
