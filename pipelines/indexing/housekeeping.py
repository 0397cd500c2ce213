"""Removing what nothing refers to any more."""

from typing import NamedTuple

import sqlalchemy as sa

from catalog.database import PATIENCE, in_groups
from catalog.documents import indexes
from catalog.erasures import pending_rewrites
from catalog.schema.knowledge import batch_files, batches, chunks, contents, readings, vectors, versions
from catalog.store import Catalog
from pipelines.batch import Batch
from pipelines.indexing import rebuilding
from pipelines.orchestration.instance import named_history
from ragtrail.common import progress
from retrieval.projection import Projection


def after(batch: Batch) -> None:
    """A finished batch has done the work of all earlier ones, so their work lists and leftovers can go."""
    earlier = sa.select(batches.c.id).filter_by(tenant=batch.tenant, source=batch.rules.name)
    earlier = earlier.where((batches.c.state != "running") | (batches.c.id == batch.id))
    with batch.catalog.write() as db:
        cleared = sa.delete(batch_files).where(batch_files.c.batch.in_(earlier))
        read = set(db.scalars(cleared.returning(batch_files.c.reading)))
        unused = sa.select(readings.c.content).where(~sa.exists().where(versions.c.content == readings.c.content))
        if any(any(db.scalars(unused.where(readings.c.id.in_(group)))) for group in in_groups(read)):
            sweep(db)


def sweep(db: sa.Connection) -> None:
    """Delete the texts that no version or batch uses, with their chunks and vectors."""
    in_work = sa.select(readings.c.content).join(batch_files, batch_files.c.reading == readings.c.id)
    in_use = sa.exists().where(versions.c.content == contents.c.id)
    db.execute(sa.delete(contents).where(~in_use, contents.c.id.not_in(in_work)))
    db.execute(sa.delete(vectors).where(~sa.exists().where(chunks.c.vector == vectors.c.key)))


def purge(catalog: Catalog, projection: Projection) -> bool:
    """Leave no trace of removed text in the database's or the index's files, and return whether that is done."""
    with catalog.write() as db:
        order_purge(db)
    return finish_purge(catalog, projection).files_rewritten


def order_purge(db: sa.Connection) -> None:
    """From this transaction on, whoever finds the files not yet rewritten rewrites them."""
    sweep(db)
    pending_rewrites.add(db, pending_rewrites.REBUILD)


class Purge(NamedTuple):
    files_rewritten: bool = True
    chunks_embedded: int = 0


def finish_purge(catalog: Catalog, projection: Projection, patience: float = PATIENCE) -> Purge:
    """Do what is due. Whoever keeps reading the old rows for `patience` seconds leaves the catalog's files due."""
    if not pending_rewrites.due(catalog):
        return Purge()
    with catalog.lock(pending_rewrites.LOCK):
        named_history.clear(catalog)
        embedded = _rebuild_index(catalog, projection)
        return Purge(_compact(catalog, patience), embedded)


def _rebuild_index(catalog: Catalog, projection: Projection) -> int:
    if not (token := pending_rewrites.due(catalog).get(pending_rewrites.REBUILD)):
        return 0
    with catalog.write() as db:
        sweep(db)
        is_needed = indexes.active(db) or db.scalar(sa.select(sa.exists().where(indexes.SERVED)))
    embedded = rebuilding.rebuild(catalog, projection) if is_needed else 0
    with catalog.write() as db:
        pending_rewrites.tick_off(db, pending_rewrites.REBUILD, token)
        pending_rewrites.add(db, pending_rewrites.COMPACT)
    return embedded


def _compact(catalog: Catalog, patience: float) -> bool:
    if not (token := pending_rewrites.due(catalog).get(pending_rewrites.COMPACT)):
        return True
    with progress.task("Compacting the catalog"):
        if not catalog.purge(compact=True, patience=patience):
            return False
    with catalog.write() as db:
        pending_rewrites.tick_off(db, pending_rewrites.COMPACT, token)
    return True
