"""One sync of one source, as its steps see it."""

import secrets
from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple, Self, TypedDict, Unpack

import sqlalchemy as sa
from pydantic import TypeAdapter

from catalog import rows
from catalog.access.rules import Rules
from catalog.audit import chain
from catalog.database import count, insert_new
from catalog.schema import knowledge
from catalog.schema.base import now
from catalog.schema.knowledge import Counts, Step, Trigger, batch_files, batches, documents, sources
from catalog.store import Catalog
from pipelines.sources import Source
from pipelines.sources.opening import open_with_state
from privacy.scrubber import Scrubber
from ragtrail.common import progress, space
from ragtrail.common.errors import RagtrailError

_COUNTS = TypeAdapter(Counts)


def add_counts(*parts: Counts) -> Counts:
    return _COUNTS.validate_python(_add(parts) if parts else {})


def _add(parts: Sequence[object]) -> object:
    """Add up the numbers of the same name, at any depth."""
    if not (groups := [part for part in parts if isinstance(part, dict)]):
        return sum(part for part in parts if isinstance(part, int | float))
    return {name: _add([group.get(name) for group in groups]) for name in ChainMap(*groups)}


class WorkFile(NamedTuple):
    """A file on a batch's work list."""

    document: str
    path: bytes  # encrypted
    stamp: str
    size: int
    modified: datetime | None
    file_hash: str | None
    reading: str | None
    problem: str | None


class Notes(TypedDict, total=False):
    """What a step finds out about a file, for the later ones."""

    stamp: str
    file_hash: str | None
    reading: str | None
    problem: str | None


@dataclass(frozen=True)
class Batch:
    catalog: Catalog
    id: str
    rules: Rules
    allow_deletes: bool = False

    @classmethod
    def begin(cls, catalog: Catalog, source: str, trigger: Trigger, *, allow_deletes: bool = False) -> Self:
        batch = cls(catalog, f"b{secrets.token_hex(6)}", Rules(catalog.settings, source), allow_deletes)
        names, started = {"tenant": batch.tenant, "source": source}, now()
        with catalog.write() as db:
            insert_new(db, sources, [{"tenant": batch.tenant, "name": source}])
            db.execute(sa.update(sources).where(batch.rules.row).values(last_batch=batch.id, last_attempt=started))
            abandoned = sa.update(batches).filter_by(**names, state="running")
            db.execute(abandoned.values(state="failed", finished=started, error="It was interrupted."))
            begun = {"id": batch.id, "trigger": trigger, "state": "running", "started": started}
            db.execute(sa.insert(batches).values(**names, **begun))
        return batch

    @classmethod
    def resume(cls, catalog: Catalog, batch_id: str) -> Self:
        """Continue in another process."""
        source = catalog.execute(sa.select(batches.c.source).where(batches.c.id == batch_id)).scalar_one()
        return cls(catalog, batch_id, Rules(catalog.settings, source))

    @property
    def tenant(self) -> str:
        return self.rules.source.tenant

    @cached_property
    def source(self) -> Source:
        return open_with_state(self.catalog, self.rules)

    def close(self) -> None:
        if "source" in vars(self):
            self.source.close()

    @cached_property
    def scrubber(self) -> Scrubber:
        return Scrubber(self.catalog, self.tenant, self.rules.source.pii, register=True)

    @property
    def mine(self) -> sa.ColumnElement[bool]:
        return batch_files.c.batch == self.id

    @property
    def gone(self) -> sa.ColumnElement[bool]:
        """The documents whose files the listing no longer found."""
        return documents.c.id.in_(sa.select(batch_files.c.document).where(self.mine, batch_files.c.gone))

    def files(self, *conditions: sa.ColumnElement[bool], size: int = 100) -> Iterator[list[WorkFile]]:
        """The work list, in groups."""
        query = rows.select(WorkFile, batch_files, documents).join(documents, documents.c.id == batch_files.c.document)
        query = query.where(self.mine, *conditions).order_by(batch_files.c.document).limit(size)
        after = ""
        while group := rows.fetch(self.catalog, WorkFile, query.where(batch_files.c.document > after)):
            progress.checkpoint()
            space.require(self.catalog.state)
            yield group
            after = group[-1].document

    def count(self, *conditions: sa.ColumnElement[bool]) -> int:
        return count(self.catalog, batch_files, self.mine, *conditions)

    def note(self, db: sa.Connection, document: str, **values: Unpack[Notes]) -> None:
        db.execute(sa.update(batch_files).where(self.mine, batch_files.c.document == document), values)

    def claim(self, db: sa.Connection) -> None:
        """Call this in every transaction that changes documents: only the source's newest batch may."""
        source = rows.one(db, knowledge.Source, sa.select(sources).where(self.rules.row))
        if source.last_batch != self.id:
            raise RagtrailError(f"A newer sync of '{self.rules.name}' has taken over; nothing needs doing.")
        if source.access_key != self.rules.key:
            # The rules were edited meanwhile. This makes the next question apply them to what we write.
            db.execute(sa.update(sources).where(self.rules.row).values(access_key=""))

    def row(self) -> knowledge.Batch:
        return rows.one(self.catalog, knowledge.Batch, sa.select(batches).where(batches.c.id == self.id))

    def record_step(self, step: Step, counts: Counts) -> None:
        with self.catalog.write() as db:
            steps = db.execute(sa.select(batches.c.steps).where(batches.c.id == self.id)).scalar_one()
            db.execute(sa.update(batches).where(batches.c.id == self.id).values(steps=steps | {step: counts}))

    def end(self, error: str | None = None) -> None:
        """Freshness advances only on success, and counts from the listing: that is how new the documents are."""
        started = self.row().started
        with self.catalog.write() as db:
            outcome = {"state": "failed" if error else "done", "finished": now(), "error": error}
            db.execute(sa.update(batches).where(batches.c.id == self.id).values(outcome))
            freshness = {"error": error} if error else {"error": None, "last_success": started}
            db.execute(sa.update(sources).where(self.rules.row, sources.c.last_batch == self.id).values(freshness))
            details = {"source": self.rules.name, "state": outcome["state"]}
            chain.append(self.catalog.keys, db, "sync", tenant=self.tenant, user=None, subject=self.id, **details)
