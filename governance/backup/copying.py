"""Copying a whole catalog from one database into another, of either kind."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import sqlalchemy as sa

from catalog.database import count
from catalog.schema import metadata
from catalog.store import Catalog
from pipelines.sync import source_lock
from ragtrail.common import progress

_ROWS_AT_ONCE = 500


def copy(source: sa.Connection, target: sa.Connection) -> dict[str, int]:
    """Replace all that `target` holds, within its transaction, and count the rows of each table."""
    for table in reversed(metadata.sorted_tables):
        target.execute(sa.delete(table))
    counts = counts_in(source)
    with progress.task("Copying the catalog", sum(counts.values())) as advance:
        for table in metadata.sorted_tables:
            rows = source.execute(sa.select(table).execution_options(yield_per=_ROWS_AT_ONCE))
            insert = sa.insert(sa.table(table.name, *map(_column, table.c)))
            for group in rows.partitions():
                target.execute(insert, [row._asdict() for row in group])
                advance(len(group))
            if target.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
                counter = sa.func.pg_get_serial_sequence(table.name, serial.name)
                target.execute(sa.select(sa.func.setval(counter, sa.func.max(serial))))
    return counts


def counts_in(db: sa.Connection) -> dict[str, int]:
    return {table.name: count(db, table) for table in metadata.sorted_tables}


def _column(column: sa.Column[Any]) -> sa.ColumnClause[Any]:
    """An empty JSON column must stay NULL, and not turn into JSON's own null."""
    is_optional_json = isinstance(column.type, sa.JSON) and column.nullable
    return sa.column(column.name, sa.JSON(none_as_null=True) if is_optional_json else column.type)


@contextmanager
def no_syncs(catalog: Catalog) -> Iterator[None]:
    """Wait for running syncs, and hold new ones back."""
    with ExitStack() as locks:
        for source in sorted(catalog.settings.sources):
            locks.enter_context(source_lock(catalog, source))
        yield
