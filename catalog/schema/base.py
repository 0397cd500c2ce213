"""Declaring a table by the typed row that it holds."""

from datetime import UTC, datetime
from itertools import starmap
from types import NoneType
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, get_args, get_origin

import sqlalchemy as sa

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
    }
)


def now() -> datetime:
    return datetime.now(UTC)


class Moment(sa.TypeDecorator[datetime]):
    """A time in UTC, on databases with and without time zones."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class ReaderList(sa.TypeDecorator[tuple[str, ...]]):
    """Readers, each between line feeds, so that SQL can test for one whole name."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: tuple[str, ...] | None, dialect: sa.Dialect) -> str | None:
        return None if value is None else "\n" + "".join(f"{reader}\n" for reader in value if "\n" not in reader)

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> tuple[str, ...] | None:
        return None if value is None else tuple(value.split("\n")[1:-1])


class _Options(NamedTuple):
    constraints: tuple[sa.ForeignKey, ...]
    named: dict[str, Any]


def column(*constraints: sa.ForeignKey, **options: Any) -> _Options:
    """For `Annotated`: what `sa.Column` takes."""
    return _Options(constraints, options)


def child_of(column: str) -> sa.ForeignKey:
    return sa.ForeignKey(column, ondelete="CASCADE")


T = TypeVar("T")
Key = Annotated[T, column(primary_key=True)]
Indexed = Annotated[T, column(index=True)]
Big = Annotated[int, column(type_=sa.BigInteger)]
#: A counter that SQLite and PostgreSQL both fill in.
Serial = Annotated[int, column(type_=sa.BigInteger().with_variant(sa.Integer, "sqlite"))]
Readers = tuple[str, ...]

_TYPES: dict[object, Any] = {str: sa.Text, int: sa.Integer, bool: sa.Boolean, float: sa.Double, bytes: sa.LargeBinary}
_TYPES |= {datetime: Moment, Readers: ReaderList, Literal: sa.Text}
#: The table of each kind of row.
TABLES: dict[type, sa.Table] = {}


def table(name: str, row: type, *constraints: sa.Index | sa.Constraint, **options: Any) -> sa.Table:
    """The table whose rows are this named tuple. A list, a mapping or a TypedDict is stored as JSON."""
    TABLES[row] = sa.Table(name, metadata, *starmap(_column, row.__annotations__.items()), *constraints, **options)
    return TABLES[row]


def _column(name: str, kind: Any) -> sa.Column[Any]:
    constraints: list[sa.ForeignKey] = []
    options: dict[str, Any] = {"nullable": False}
    while True:
        if get_origin(kind) is Annotated:
            kind, *more = get_args(kind)
            for each in more:
                constraints += each.constraints
                options |= each.named
        elif NoneType in get_args(kind):
            kind, options["nullable"] = get_args(kind)[0], True
        else:
            stored = _TYPES.get(getattr(kind, "__supertype__", kind)) or _TYPES.get(get_origin(kind), sa.JSON)
            return sa.Column(name, options.pop("type_", stored), *constraints, **options)
