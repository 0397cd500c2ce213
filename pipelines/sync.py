"""The steps of a batch, in order. `governance.syncing` runs them, with what must come before and after."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import datetime

import sqlalchemy as sa

from catalog import rows
from catalog.schema import knowledge
from catalog.schema.knowledge import Counts, Step, batches, sources
from catalog.store import Catalog
from pipelines.batch import Batch, add_counts
from pipelines.steps import chunks, deduplication, listing, publishing, scrubbing
from ragtrail.results.documents.sources import BatchSummary
from retrieval.projection import Projection

STEPS: dict[Step, Callable[[Batch, Projection], Counts]] = {
    "files": lambda batch, _: listing.run(batch),
    "deduplicated": lambda batch, _: deduplication.run(batch),
    "scrubbed": lambda batch, _: scrubbing.run(batch),
    "chunks": lambda batch, _: chunks.run(batch),
    "indexed": publishing.run,
}


def source_lock(catalog: Catalog, source: str) -> AbstractContextManager[None]:
    """Hold this for the whole of a batch, so that a second sync of the source waits for the first."""
    return catalog.lock(f"source {source}")


def is_running(catalog: Catalog) -> bool:
    """A killed sync leaves its batch running, but not its lock."""
    begun = catalog.scalars(sa.select(batches.c.source).distinct().filter_by(state="running"))
    return any(catalog.is_locked(f"source {source}") for source in begun)


def finished_since(catalog: Catalog, moment: datetime) -> list[knowledge.Batch]:
    """The newest batch of each source, if it ended after this moment."""
    newest = sa.select(batches).where(batches.c.id.in_(sa.select(sources.c.last_batch)))
    return rows.fetch(catalog, knowledge.Batch, newest.where(batches.c.finished > moment).order_by(batches.c.finished))


def summary(batch: knowledge.Batch) -> BatchSummary:
    total = add_counts(*batch.steps.values())
    figures = {name: count for name, count in total.items() if name != "files"}  # a summary's `files` is a list
    figures |= {"excluded": sum(total.get("excluded", {}).values()), "seconds": round(total.get("seconds", 0), 2)}
    return BatchSummary.model_validate(figures | {"id": batch.id, "source": batch.source, "error": batch.error})
