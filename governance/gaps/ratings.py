"""Bad ratings with their comments, for the people who can mend the answers."""

from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from agent.specialists.specs import MEMORY, QUOTER
from catalog import rows
from catalog.access.identity import Identity
from catalog.database import count
from catalog.documents import names
from catalog.schema.audit import answer_passages, answer_texts, answers
from catalog.schema.doors import ratings
from catalog.schema.verified import gap_questions
from catalog.store import Catalog
from catalog.verified.answers import forbidden_use
from governance.audit.visibility import Recorded
from governance.gaps import visibility
from governance.verified import marks
from privacy import vault
from ragtrail.results.owners.verified import BadRating, BadRatings
from retrieval import versions
from retrieval.model_text import embeddable

_RATED = ratings.join(gap_questions, gap_questions.c.answer == ratings.c.answer)
_WITH_TEXTS = _RATED.join(answer_texts, answer_texts.c.id == ratings.c.answer).join(
    answers, answers.c.id == ratings.c.answer
)


class Filter(NamedTuple):
    text: str | None = None
    document: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    with_comment: bool = False
    unsettled: bool = False


class _Rated(NamedTuple):
    id: str
    answer: str
    user: str
    time: datetime
    comment: str
    is_open: bool
    is_withheld: bool
    shows_comment: bool


def page(catalog: Catalog, identity: Identity, wanted: Filter, limit: int | None, offset: int) -> BadRatings:
    """Newest first."""
    computed = {"id": gap_questions.c.id, "is_open": visibility.IS_OPEN}
    computed |= {"is_withheld": _is_withheld(identity), "shows_comment": _shows_comment(identity)}
    with catalog.read() as db:
        conditions = [ratings.c.rating == "bad", *_conditions(catalog, db, identity, wanted)]
        query = rows.select(_Rated, ratings, **computed).select_from(_WITH_TEXTS).where(*conditions)
        query = query.order_by(ratings.c.time.desc(), gap_questions.c.id).limit(limit).offset(offset)
        listed = [_described(catalog, db, identity, each) for each in rows.fetch(db, _Rated, query)]
        return BadRatings(ratings=listed, total=count(db, _WITH_TEXTS, *conditions))


def _is_withheld(identity: Identity) -> sa.ColumnElement[bool]:
    """A language model may have drawn on any passage that it saw."""
    if identity.is_operator:
        return sa.false()
    return forbidden_use(identity) | ((answers.c.agent != QUOTER) & visibility.drew_on(~identity.readable()))


def _by_others(identity: Identity, user: sa.ColumnElement[str]) -> sa.ColumnElement[bool]:
    """What is missing from their own words would tell people that some forbidden document holds that value."""
    return sa.true() if identity.has("auditor") else user.is_distinct_from(identity.user)


def _shows_comment(identity: Identity) -> sa.ColumnElement[bool]:
    return ~_is_withheld(identity) & _by_others(identity, ratings.c.user)


def _conditions(
    catalog: Catalog, db: sa.Connection, identity: Identity, wanted: Filter
) -> list[sa.ColumnElement[bool]]:
    found = [visibility.visible_to(catalog.settings, identity)]
    found += [ratings.c.time >= wanted.since] if wanted.since else []
    found += [ratings.c.time < wanted.until] if wanted.until else []
    found += [ratings.c.comment != "", _shows_comment(identity)] if wanted.with_comment else []
    found += [visibility.IS_OPEN] if wanted.unsettled else []
    for word in (wanted.text or "").split():
        in_question = answer_texts.c.question.icontains(word, autoescape=True) & _by_others(identity, answers.c.user)
        found.append(in_question | (ratings.c.comment.icontains(word, autoescape=True) & _shows_comment(identity)))
    if wanted.document is not None:
        at, document = answer_passages.c, names.find(catalog.keys, db, identity, wanted.document).id
        found.append(visibility.drew_on(at.document == document, at.citation.is_not(None)))
    return found


def _may_be_private(db: sa.Connection, answer: Recorded) -> bool:
    """A model may repeat the asker's memories and what tools gave them, also in later turns of the conversation."""
    turns = answers.c.id == answer.id
    if answer.session:
        turns |= (answers.c.session == answer.session) & (answers.c.time <= answer.time)
    taken = db.scalars(sa.select(answer_texts.c.steps).join(answers).where(turns, answers.c.agent != QUOTER)).all()
    return any(
        step.get("tool", "search") != "search" or any(MEMORY in each["content"] for each in step.get("messages", ()))
        for steps in taken
        for step in steps
    )


def _described(catalog: Catalog, db: sa.Connection, identity: Identity, rated: _Rated) -> BadRating:
    query = rows.select(Recorded, answers, answer_texts, steps=sa.null(), is_forbidden=sa.false())
    answer = rows.one(db, Recorded, query.select_from(answers.join(answer_texts)).where(answers.c.id == rated.answer))
    cited, is_auditor = versions.cited_by(catalog, db, identity, answer.id), identity.has("auditor")
    # What the cited passages show is no secret to their readers, unless the asker brought it up.
    shown = {name: value for each in cited for name, value in each.shown.items() if name not in (answer.question or "")}
    told = visibility.anonymous(catalog, identity, answer, vault.restore(answer.answer or "", shown))
    mark, _ = marks.of_answer(catalog, db, identity, answer.id, for_people=True)
    return BadRating(
        id=rated.id,
        day=rated.time.date(),
        question=visibility.anonymous(catalog, identity, answer, answer.question or ""),
        status=answer.status,
        answer=None if rated.is_withheld or (not is_auditor and _may_be_private(db, answer)) else told,
        comment=embeddable(rated.comment) if rated.shows_comment else None,
        verified_question=mark.question if mark else None,
        documents=list(dict.fromkeys(each.result().display_document for each in cited)),
        settled=not rated.is_open,
        answer_id=answer.id if is_auditor else None,
        user=(rated.user or None) if is_auditor else None,
    )
