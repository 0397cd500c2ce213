"""A model now judges conflicts, so every document is compared again. Decisions stay."""

from alembic import op

revision = "0022"
down_revision = "0021"


def upgrade() -> None:
    op.execute("UPDATE conflicts SET difference = 'other' WHERE difference = 'role'")
    op.execute("UPDATE comparisons SET content = NULL, due = TRUE")
    op.execute("DELETE FROM spot_checks")
