"""The answers that cited a document, with what it takes to judge them."""

from collections.abc import Sequence
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

import sqlalchemy as sa

from catalog.schema.agents import Place
from catalog.schema.audit import answer_passages, answer_texts, answers

_AT = answer_passages.c


class Citing(NamedTuple):
    id: str
    user: str | None
    time: datetime
    question: str | None
    answer: str | None
    places: tuple[Place, ...]  # in that document


def of_document(db: sa.Connection, document: str, *conditions: sa.ColumnElement[bool]) -> list[Citing]:
    """Newest first."""
    asked = (*answers.c["id", "user", "time"], *answer_texts.c["question", "answer"])
    query = sa.select(*asked, _AT.version, _AT.start, _AT.end)
    query = query.select_from(answer_passages.join(answers).outerjoin(answer_texts))
    query = query.where(_AT.document == document, _AT.citation.is_not(None), *conditions)
    found = db.execute(query.order_by(answers.c.time.desc(), answers.c.id, _AT.citation))
    return [
        Citing._make([*answer, tuple(Place(document, *row[-3:]) for row in group)])
        for answer, group in groupby(found, key=lambda row: row[:-3])
    ]


def with_ids(db: sa.Connection, document: str, ids: Sequence[str]) -> list[Citing]:
    return of_document(db, document, _AT.answer.in_(ids))
