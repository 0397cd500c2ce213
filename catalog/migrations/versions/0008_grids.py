"""Keep where a text's records lie, and the exact values of their cells."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("contents", sa.Column("grids", sa.LargeBinary(), nullable=True))
