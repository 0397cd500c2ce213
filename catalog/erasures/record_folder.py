"""The record of erasures beside the key, which no restore rolls back.

A knowledge base has one record and takes it along when it moves. A copy starts one of its own, with what it knew.
"""

import json
import logging
import secrets
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from catalog import facts, rows
from catalog.database import insert_new
from catalog.erasures import catalog_location, pending_rewrites
from catalog.keys import Keys, key_file
from catalog.schema.agents import memory_indexes
from catalog.schema.erasure import Erasure, erasures
from catalog.schema.knowledge import documents, indexes
from catalog.store import Catalog
from ragtrail.common.errors import RagtrailError
from ragtrail.common.files import write_atomically

#: Names of facts. A catalog without the first has the record that is named after its id.
RECORD, PLACE = "erasure record", "place"

_FINISHED = sa.select(erasures.c.id, erasures.c.finished)
_UNFINISHED = sa.select(erasures).where(erasures.c.finished.is_(None)).order_by(erasures.c.time)
_log = logging.getLogger("ragtrail")


@dataclass(frozen=True)
class Record:
    """A folder with a small file for each erasure, and one for each place in which the catalog has been."""

    name: str

    @classmethod
    def named_in(cls, known: Mapping[str, str]) -> "Record":
        return cls(known.get(RECORD, known["id"]))

    @classmethod
    def new(cls, catalog_id: str) -> "Record":
        return cls(f"{catalog_id}-{secrets.token_hex(4)}")

    @cached_property
    def folder(self) -> Path:
        return root() / self.name

    def ids(self) -> set[str]:
        return {path.stem for path in self.folder.glob("e*.json")}

    def erasures(self, but: Collection[str] = (), only_at: Collection[str | None] | None = None) -> list[Erasure]:
        """`only_at` limits them to those that were written down in these places. Release 0.1.0 named no place."""
        found = (_loaded(self.folder / f"{name}.json") for name in self.ids() if name not in but)
        return [erasure for erasure, place in found if only_at is None or place in only_at]

    def add(self, erasure: Erasure, place: str) -> None:
        stored = {name: value for name, value in erasure._asdict().items() if name != "finished"} | {"place": place}
        write_atomically(self.folder / f"{erasure.id}.json", json.dumps(stored, default=str).encode(), private=True)

    def is_used_elsewhere(self, catalog: Catalog, db: sa.Connection, last_place: str | None) -> bool:
        """A catalog that cannot be looked into counts as a user."""
        noted = {path.read_text(encoding="utf-8") for path in self.folder.glob("*.place")}
        others = (noted | ({last_place} if last_place else set())) - {catalog_location.of(catalog, db)}
        found = (catalog_location.facts_at(catalog, db, place) for place in others)
        return any(each is not None and (not each or Record.named_in(each) == self) for each in found)


def root() -> Path:
    return key_file().parent / "erasures"


def _place_file(keys: Keys, place: str) -> str:
    return f"{keys.digest('place', place, size=8)}.place"


def _loaded(path: Path) -> tuple[Erasure, str | None]:
    try:
        stored = json.loads(path.read_bytes())
        time = datetime.fromisoformat(stored["time"])
        return Erasure(stored["id"], stored["tenant"], stored["kind"], time, stored["marks"], None), stored.get("place")
    except (ValueError, TypeError, KeyError):
        raise damaged(path) from None


def damaged(path: Path) -> RagtrailError:
    return RagtrailError(f"The record of erasures has a damaged file, {path}; put back your copy of it.")


def kept_at(keys: Keys, place: str) -> list[Record]:
    """The records of the catalogs that have been in this place, the latest to arrive first."""
    noted = sorted(root().glob(f"*/{_place_file(keys, place)}"), key=lambda path: -path.stat().st_mtime_ns)
    return [Record(path.parent.name) for path in noted]


def take_in(db: sa.Connection, found: Iterable[Erasure]) -> None:
    """Those that are new to the catalog are then unfinished."""
    insert_new(db, erasures, [erasure._replace(finished=None)._asdict() for erasure in found])


class Reconciled(NamedTuple):
    record: Record
    place: str  # the catalog's
    unfinished: list[Erasure]  # just begun, interrupted, or unknown to a catalog from an older backup; oldest first


def reconcile(catalog: Catalog) -> Reconciled:
    """Make the catalog and its record know the same erasures. Every request begins with this."""
    record, last_place, here, finished = catalog.remembered(_in_catalog)
    if last_place != here:
        _arrive(catalog, here)
        return reconcile(catalog)
    written = record.ids()
    # An erasure from another place is that of a copy which could not see this catalog, and took itself for its heir.
    if missed := record.erasures(but=finished, only_at={None, here}) if written - finished.keys() else []:
        with catalog.write() as db:
            take_in(db, missed)
    with suppress(OSError):  # a machine that only reads may have no folder to write to; it cannot erase either
        _write_down(catalog, record, here, finished.keys() - written)
    is_settled = not missed and all(finished.values())
    return Reconciled(record, here, [] if is_settled else rows.fetch(catalog, Erasure, _UNFINISHED))


def _in_catalog(catalog: Catalog) -> tuple[Record, str | None, str, dict[str, datetime | None]]:
    """Its record, its last and its present place, and when each erasure was finished."""
    with catalog.read() as db:
        known, finished = facts.read(db), dict(db.execute(_FINISHED).all())
        return Record.named_in(known), known.get(PLACE), catalog_location.of(catalog, db), finished


def _write_down(catalog: Catalog, record: Record, here: str, ids: Collection[str]) -> None:
    for erasure in rows.find(catalog, Erasure, erasures.c.id.in_(ids)) if ids else ():
        record.add(erasure, here)
    if not (note := record.folder / _place_file(catalog.keys, here)).exists():
        write_atomically(note, here.encode(), private=True)


def _arrive(catalog: Catalog, here: str) -> None:
    """The catalog is new, or has been moved or copied here."""
    with catalog.write() as db:
        known = facts.read(db)
        if known.get(PLACE) == here:
            return
        record = Record.named_in(known)
        if record.is_used_elsewhere(catalog, db, known.get(PLACE)):
            take_in(db, record.erasures(only_at={None}))
            _part_from_original(db, known["id"])
        else:
            take_in(db, record.erasures())
        if PLACE not in known and not db.scalar(sa.select(sa.exists().select_from(documents))):
            _inherit(catalog, db, here)
        facts.put(db, PLACE, here)


def _part_from_original(db: sa.Connection, catalog_id: str) -> None:
    """Collections on a Qdrant server were not copied, and an erasure here would drop the original's."""
    facts.put(db, RECORD, Record.new(catalog_id).name)
    db.execute(sa.delete(memory_indexes).where(memory_indexes.c.server.is_not(None)))
    if db.execute(sa.delete(indexes).where(indexes.c.server.is_not(None))).rowcount:
        pending_rewrites.add(db, pending_rewrites.REBUILD)
    _log.warning("This is a copy of another knowledge base. From now on, each has its own erasures.")


def _inherit(catalog: Catalog, db: sa.Connection, here: str) -> None:
    """Deleting the state folder and syncing again must not bring back what was erased."""
    for former in kept_at(catalog.keys, here):
        if (found := former.erasures()) and not former.is_used_elsewhere(catalog, db, None):
            take_in(db, found)
            _log.warning("What was erased from an earlier knowledge base here stays erased (%s).", former.folder)
