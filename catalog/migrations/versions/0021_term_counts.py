"""Keep the keyword statistics of an index on a Qdrant server."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    _create("term_tallies", [], _column("revision", sa.BigInteger()), _column("uncounted", sa.JSON()))
    _create("audiences", ["number"], _column("tags", sa.Text()), _column("points", sa.Integer()))
    _create("term_counts", ["audience", "term"], _column("points", sa.Integer()))


def _column(name: str, kind: sa.types.TypeEngine[Any]) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _create(table: str, keys: list[str], *columns: sa.Column[Any]) -> None:
    op.create_table(
        table,
        _column("index", sa.Text()),
        *(_column(name, sa.BigInteger()) for name in keys),
        *columns,
        sa.ForeignKeyConstraint(["index"], ["indexes.id"], name=op.f(f"fk_{table}_index"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("index", *keys, name=op.f(f"pk_{table}")),
        sqlite_with_rowid=table != "term_counts",
    )
