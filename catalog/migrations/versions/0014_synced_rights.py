"""Keep what connectors mirror: rights, people and groups, titles and links, and their state between syncs."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    for name in ("rights", "next_rights", "next_stamp"):
        op.add_column("documents", sa.Column(name, sa.Text(), nullable=True))
    op.add_column("documents", sa.Column("label", sa.LargeBinary(), nullable=True))
    op.add_column("sources", sa.Column("rights_key", sa.Text(), nullable=False, server_default=""))
    op.add_column("sources", sa.Column("rights_checked", sa.DateTime(), nullable=True))
    op.add_column("sources", sa.Column("rights_error", sa.Text(), nullable=True))
    own_columns: dict[str, list[sa.Column[Any]]] = {
        "access_lists": [sa.Column("conditions", sa.JSON(), nullable=False)],
        "principals": [
            sa.Column("kind", sa.Text(), nullable=False),
            sa.Column("state", sa.Text(), nullable=False),
            sa.Column("counts_as", sa.JSON(), nullable=False),
            sa.Column("name", sa.LargeBinary(), nullable=True),
        ],
        "source_state": [sa.Column("item", sa.LargeBinary(), nullable=False)],
    }
    for table, columns in own_columns.items():
        place = (sa.Column(name, sa.Text(), nullable=False) for name in ("id", "tenant", "source"))
        op.create_table(table, *place, *columns, sa.PrimaryKeyConstraint("id", name=op.f(f"pk_{table}")))
        op.create_index(op.f(f"ix_{table}_tenant_source"), table, ["tenant", "source"])
