"""Step four: cut the new texts into chunks."""

from collections.abc import Sequence

import sqlalchemy as sa

from catalog.schema.knowledge import Counts, batch_files, readings
from pipelines.batch import Batch, WorkFile
from pipelines.indexing import contents
from ragtrail.common import progress

READ = batch_files.c.reading.is_not(None)


def run(batch: Batch, *share: sa.ColumnElement[bool]) -> Counts:
    recipe, made = contents.wanted_recipe(batch.catalog.settings), 0
    with progress.task("Chunking", batch.count(READ, *share)) as advance:
        for group in batch.files(READ, *share):
            made += contents.chunk(batch.catalog, recipe, contents_of(batch, group))
            advance(len(group))
    return {"chunks": made}


def contents_of(batch: Batch, files: Sequence[WorkFile]) -> set[str]:
    read = readings.c.id.in_([each.reading for each in files])
    return set(batch.catalog.scalars(sa.select(readings.c.content).where(read)))
