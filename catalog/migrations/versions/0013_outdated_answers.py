"""Keep which answers are out of date, and which documents their owners have retired."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("documents", sa.Column("retired", sa.DateTime(), nullable=True))
    op.create_table(
        "outdated_answers",
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("document", sa.Text(), nullable=False),
        sa.Column("change", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("since", sa.DateTime(), nullable=False),
        sa.Column("time", sa.DateTime(), nullable=False),
        sa.Column("read", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["answer"], ["answers.id"], name=op.f("fk_outdated_answers_answer"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["document"], ["documents.id"], name=op.f("fk_outdated_answers_document"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("answer", "document", name=op.f("pk_outdated_answers")),
    )
    op.create_index(op.f("ix_outdated_answers_document_change"), "outdated_answers", ["document", "change"])
    cited = sa.text("citation IS NOT NULL")
    op.create_index(
        op.f("ix_answer_passages_document_answer"),
        "answer_passages",
        ["document", "answer"],
        sqlite_where=cited,
        postgresql_where=cited,
    )
