"""The steps of a batch, in order. `governance.syncing` runs them, with what must come before and after."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from datetime import datetime

import sqlalchemy as sa

from catalog import rows
from catalog.schema import knowledge
from catalog.schema.knowledge import Counts, Step, batches, sources
from catalog.store import Catalog
from pipelines.batch import Batch, add_counts
from pipelines.steps import chunks, deduplication, listing, publishing, scrubbing
from ragtrail.common.errors import RagtrailError, UsageError, describe
from ragtrail.results.sources import BatchSummary
from retrieval.projection import Projection

Work = Callable[[Batch, Projection], Counts]

STEPS: dict[Step, Work] = {
    "files": lambda batch, _: listing.run(batch),
    "deduplicated": lambda batch, _: deduplication.run(batch),
    "scrubbed": lambda batch, _: scrubbing.run(batch),
    "chunks": lambda batch, _: chunks.run(batch),
    "indexed": publishing.run,
}


def source_lock(catalog: Catalog, source: str) -> AbstractContextManager[None]:
    """Hold this for the whole of a batch, so that a second sync of the source waits for the first."""
    return catalog.lock(f"source {source}")


def run_step(
    batch: Batch, projection: Projection, step: Step, shared: Counts | None = None, *, before: Work | None = None
) -> Counts:
    """Run and record one step. A failure ends the batch, and is raised in words that hold no document text.

    `before` is done as part of the step, and `shared` is added to its counts.
    """
    started = time.perf_counter()
    try:
        done = [work(batch, projection) for work in (before, STEPS[step]) if work]
        counts = add_counts(*done, shared or {}, {"seconds": time.perf_counter() - started})
        counts["seconds"] = round(counts["seconds"], 3)
        batch.record_step(step, counts)
        if step == "indexed":
            batch.end()
    except Exception as error:
        failure = (UsageError if isinstance(error, UsageError) else RagtrailError)(describe(error))
    else:
        return counts
    with suppress(sa.exc.SQLAlchemyError):  # a full disk cannot take the record either; the next batch writes it
        batch.end(str(failure))
    raise failure


def finished_since(catalog: Catalog, moment: datetime) -> list[knowledge.Batch]:
    """The newest batch of each source, if it ended after this moment."""
    newest = sa.select(batches).where(batches.c.id.in_(sa.select(sources.c.last_batch)))
    return rows.fetch(catalog, knowledge.Batch, newest.where(batches.c.finished > moment).order_by(batches.c.finished))


def summary(batch: knowledge.Batch) -> BatchSummary:
    total = add_counts(*batch.steps.values())
    figures = {name: count for name, count in total.items() if name != "files"}  # a summary's `files` is a list
    figures |= {"excluded": sum(total.get("excluded", {}).values()), "seconds": round(total.get("seconds", 0), 2)}
    return BatchSummary.model_validate(figures | {"id": batch.id, "source": batch.source, "error": batch.error})
