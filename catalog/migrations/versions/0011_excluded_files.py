"""Keep the names of excluded files, and ended sessions so that they can be restored."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("sessions", sa.Column("ended", sa.DateTime(), nullable=True))
    op.create_table(
        "excluded_files",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("tenant", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("path", sa.LargeBinary(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_excluded_files")),
    )
    op.create_index(op.f("ix_excluded_files_tenant_source"), "excluded_files", ["tenant", "source"])
