"""An approver's reason, a tool's own error, and the values that a reviewer has confirmed."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("tool_calls", sa.Column("reason", sa.Text()))
    op.add_column("tool_calls", sa.Column("error", sa.Text()))
    op.add_column("table_decisions", sa.Column("confirmed", sa.JSON(), nullable=False, server_default="[]"))
