"""Reading a query's rows as named tuples: those of `catalog.schema`, or a module's own for a join."""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar

import sqlalchemy as sa

from catalog.database import Parameters, Queryable
from catalog.schema.base import TABLES

R = TypeVar("R", bound=NamedTuple)
Query = sa.Select[*tuple[Any, ...]]


def select(kind: type[R], *tables: sa.FromClause, **computed: sa.ColumnElement[Any]) -> Query:
    """A column for each field: one that is `computed`, or else that of the first table which has its name."""
    columns = {name: each for table in reversed(tables) for name, each in table.c.items()}
    columns |= {name: each.label(name) for name, each in computed.items()}
    return sa.select(*(columns[name] for name in kind._fields))


def find(db: Queryable, kind: type[R], *conditions: sa.ColumnElement[bool], **equal: object) -> list[R]:
    """Whole rows of the kind's own table."""
    return fetch(db, kind, sa.select(TABLES[kind]).where(*conditions).filter_by(**equal))


def stream(db: Queryable, kind: type[R], query: sa.Executable, parameters: Parameters = None) -> Iterator[R]:
    """The query must give a column of each field's name, and may give others."""
    return map(kind._make, db.execute(query, parameters).columns(*kind._fields))


def fetch(db: Queryable, kind: type[R], query: sa.Executable, parameters: Parameters = None) -> list[R]:
    return list(stream(db, kind, query, parameters))


def first(db: Queryable, kind: type[R], query: sa.Executable, parameters: Parameters = None) -> R | None:
    row = db.execute(query, parameters).columns(*kind._fields).first()
    return None if row is None else kind._make(row)


def one(db: Queryable, kind: type[R], query: sa.Executable, parameters: Parameters = None) -> R:
    return kind._make(db.execute(query, parameters).columns(*kind._fields).one())
