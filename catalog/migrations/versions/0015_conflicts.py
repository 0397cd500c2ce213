"""Keep the conflicts between documents. Every document that is there already has yet to be compared."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "comparisons",
        sa.Column("document", sa.Text(), nullable=False),
        sa.Column("content", sa.Text(), nullable=True),
        sa.Column("due", sa.Boolean(), nullable=False),
        _child_of("comparisons", "document", "documents.id"),
        sa.PrimaryKeyConstraint("document", name=op.f("pk_comparisons")),
    )
    op.create_index(op.f("ix_comparisons_due"), "comparisons", ["due"])
    op.execute("INSERT INTO comparisons (document, due) SELECT id, TRUE FROM documents WHERE state = 'present'")
    op.create_table(
        "conflicts",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("id", "tenant", "difference", "state")),
        sa.Column("changed", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_conflicts")),
    )
    op.create_index(op.f("ix_conflicts_tenant_state_changed"), "conflicts", ["tenant", "state", "changed"])
    op.create_table(
        "conflict_sides",
        sa.Column("conflict", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("document", sa.Text(), nullable=False),
        sa.Column("statement", sa.Text(), nullable=False),
        sa.Column("start", sa.Integer(), nullable=True),
        sa.Column("end", sa.Integer(), nullable=True),
        sa.Column("superseded", sa.Boolean(), nullable=False),
        _child_of("conflict_sides", "conflict", "conflicts.id"),
        _child_of("conflict_sides", "document", "documents.id"),
        sa.PrimaryKeyConstraint("conflict", "number", name=op.f("pk_conflict_sides")),
    )
    op.create_index(op.f("ix_conflict_sides_document_statement"), "conflict_sides", ["document", "statement"])


def _child_of(table: str, column: str, parent: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [parent], name=op.f(f"fk_{table}_{column}"), ondelete="CASCADE")
