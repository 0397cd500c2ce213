"""Closing gaps, with a verified answer or without one, and telling those who asked."""

from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sa

from agent.verified import matching, serving, vectors
from agent.verified.matching import Wording
from catalog import notices, rows
from catalog.access.identity import Identity
from catalog.audit import chain
from catalog.database import in_groups
from catalog.schema.audit import Answer, answer_texts, answers
from catalog.schema.verified import VerifiedAnswer, gap_questions
from catalog.store import Catalog
from governance.gaps import grouping, visibility
from ragtrail.common.errors import NotFoundError
from ragtrail.common.text.scrubbed import ScrubbedText

_AT = gap_questions.c
_IN_ANOTHERS = "Closing a gap in another's source"
_GAPS, _WORDINGS, _UNGROUPED = 8, 24, 50  # these bound the models' work for one verified answer


class _Asked(NamedTuple):
    answer: str
    question: ScrubbedText


def questions_of(catalog: Catalog, identity: Identity, gap: str) -> list[str]:
    """The answers to the open questions of a gap that the identity may close. A question's id stands for its gap."""
    own_gap = sa.select(_AT.gap).where(_AT.id == gap).correlate(None).scalar_subquery()
    named = (_AT.gap == gap) | (_AT.id == gap) | (_AT.gap == own_gap)
    query = sa.select(_AT.answer).where(named, visibility.IS_OPEN)
    if not (found := catalog.scalars(query.where(visibility.closable_by(catalog.settings, identity))).all()):
        if catalog.scalar(query.where(visibility.visible_to(catalog.settings, identity)).limit(1)):
            identity.require("admin", _IN_ANOTHERS)
        raise NotFoundError("There is no such gap, or it has been closed; `ragtrail gaps` lists the open ones.")
    return list(found)


def dismiss(catalog: Catalog, identity: Identity, gap: str) -> int:
    """Whoever asks the same later opens it again."""
    if not visibility.owned(catalog.settings, identity):
        identity.require("admin", _IN_ANOTHERS)
    found = questions_of(catalog, identity, gap)
    with catalog.write() as db:
        for group in in_groups(found):
            db.execute(sa.update(gap_questions).where(_AT.answer.in_(group)).values(dismissed=True))
        chain.append_by(catalog.keys, db, identity, "gap dismissed", gap, questions=len(found))
    return len(found)


def answered_by(catalog: Catalog, row: VerifiedAnswer) -> list[str]:
    """The answers to the open questions that would get this verified answer now, whoever asked them."""
    grouping.catch_up(catalog, row.tenant, _UNGROUPED)
    embedder = vectors.QuestionVectors(catalog)
    if not (groups := grouping.known(catalog, row.tenant, embedder.model)):
        return []
    (vector,) = embedder.of([row.question])
    near = vectors.nearest(vectors.unpacked([each.vector for each in groups], len(vector)), vector, _GAPS)
    query = rows.select(_Asked, gap_questions, answer_texts).select_from(gap_questions.join(answer_texts))
    query = query.where(visibility.IS_OPEN).order_by(_AT.time.desc())
    asked = [
        each for number, _ in near for each in rows.fetch(catalog, _Asked, query.where(_AT.gap == groups[number].id))
    ]
    if not (wordings := list(dict.fromkeys(each.question for each in asked))[:_WORDINGS]):
        return []
    judge, least = matching.Judge(catalog, row.tenant, embedder), matching.SERVES
    served = {
        text
        for text, cosine in zip(wordings, embedder.of(wordings) @ vector, strict=True)
        if judge.best(Wording(text, {}), [serving.candidate(catalog, row, float(cosine))], least) is not None
    }
    return [each.answer for each in asked if each.question in served]


def close(catalog: Catalog, db: sa.Connection, identity: Identity, verified: str, answer_ids: Collection[str]) -> None:
    """Each asker is told once, if they may read it. Others' questions stay open for their owners.

    The askers' rights play no part in what closes, or a verified answer for one reader would show whether they asked.
    """
    closable, asked = visibility.closable_by(catalog.settings, identity), list[Answer]()
    for group in in_groups(answer_ids):
        db.execute(sa.update(gap_questions).where(_AT.answer.in_(group), closable).values(verified=verified))
        asked += rows.find(db, Answer, answers.c.id.in_(group))
    latest = {each.user: each.id for each in sorted(asked, key=lambda each: each.time)}
    notices.add(db, "answered", verified, latest.values())
