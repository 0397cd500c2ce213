"""Keep verified answers and gaps. The questions that were refused, referred or rated bad so far become gaps."""

import secrets
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    _create(
        "verified_answers",
        *_texts("id", "tenant", "source"),
        *_texts("document", nullable=True),
        sa.Column("version", sa.Integer(), nullable=True),
        *_texts("user", nullable=True),
        sa.Column("time", sa.DateTime(), nullable=False),
        *_texts("question", "answer"),
        sa.Column("originals", sa.LargeBinary(), nullable=True),
        *_texts("model"),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        key=["id"],
        indexed=["tenant", "document"],
    )
    _create(
        "verified_passages",
        *_texts("verified", "key"),
        _link("verified_passages", "verified", "verified_answers"),
        key=["verified", "key"],
        indexed=[],
    )
    _create(
        "verified_uses",
        *_texts("answer", "verified", "tenant"),
        *_texts("source", "user", nullable=True),
        sa.Column("time", sa.DateTime(), nullable=False),
        _link("verified_uses", "answer", "answer_texts"),
        key=["answer"],
        indexed=["verified"],
    )
    _create(
        "gaps",
        *_texts("id", "tenant", "answer", "model"),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        _link("gaps", "answer", "answer_texts"),
        key=["id"],
        indexed=["tenant", "answer"],
    )
    questions = _create(
        "gap_questions",
        *_texts("answer", "id", "tenant"),
        sa.Column("time", sa.DateTime(), nullable=False),
        sa.Column("unanswered", sa.Boolean(), nullable=False),
        *_texts("gap", "verified", nullable=True),
        sa.Column("dismissed", sa.Boolean(), nullable=False),
        _link("gap_questions", "answer", "answer_texts"),
        _link("gap_questions", "gap", "gaps", "SET NULL"),
        _link("gap_questions", "verified", "verified_answers", "SET NULL"),
        sa.UniqueConstraint("id", name=op.f("uq_gap_questions_id")),
        key=["answer"],
        indexed=["gap", "verified"],
    )
    _note_earlier(questions)


def _note_earlier(questions: sa.Table) -> None:
    unanswered = "(status = 'refused' OR id IN (SELECT answer FROM referrals))"
    query = sa.text(
        f"SELECT id AS answer, tenant, time, {unanswered} AS unanswered FROM answers "
        f"WHERE id IN (SELECT id FROM answer_texts) "
        f"AND ({unanswered} OR id IN (SELECT answer FROM ratings WHERE rating = 'bad'))"
    ).columns(time=sa.DateTime(), unanswered=sa.Boolean())
    found = op.get_bind().execute(query).mappings().all()
    op.bulk_insert(questions, [{**each, "id": f"u{secrets.token_hex(6)}", "dismissed": False} for each in found])


def _create(name: str, *parts: sa.Column[Any] | sa.Constraint, key: list[str], indexed: list[str]) -> sa.Table:
    table = op.create_table(name, *parts, sa.PrimaryKeyConstraint(*key, name=op.f(f"pk_{name}")))
    for column in indexed:
        op.create_index(op.f(f"ix_{name}_{column}"), name, [column])
    return table


def _texts(*names: str, nullable: bool = False) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text(), nullable=nullable) for name in names]


def _link(table: str, column: str, parent: str, on_delete: str = "CASCADE") -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [f"{parent}.id"], name=op.f(f"fk_{table}_{column}"), ondelete=on_delete)
