"""Noting the questions that got no good answer. They are grouped later, so asking does not wait for that."""

import secrets
from datetime import datetime

import sqlalchemy as sa

from catalog.database import insert_new
from catalog.schema.doors import ratings
from catalog.schema.verified import GapQuestion, gap_questions


def note(db: sa.Connection, tenant: str, answer: str, asked: datetime, *, unanswered: bool) -> None:
    question = GapQuestion(answer, f"u{secrets.token_hex(6)}", tenant, asked, unanswered)
    insert_new(db, gap_questions, [question._asdict()])


def follow_ratings(db: sa.Connection, tenant: str, answer: str, asked: datetime) -> None:
    """An answered question counts for as long as somebody rates it bad."""
    if db.scalar(sa.select(sa.exists().where(ratings.c.answer == answer, ratings.c.rating == "bad"))):
        note(db, tenant, answer, asked, unanswered=False)
    else:
        db.execute(sa.delete(gap_questions).filter_by(answer=answer, unanswered=False))
