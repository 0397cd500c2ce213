"""Conversations. A session stores no text: its turns are the recorded answers that name it."""

import secrets
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.database import Queryable, insert
from catalog.schema.agents import Session, sessions
from catalog.schema.audit import AnswerPassage, AnswerText, answer_passages, answer_texts, answers
from catalog.schema.base import now
from catalog.store import Catalog
from ragtrail.common.errors import NotFoundError
from ragtrail.common.text.characters import printable

_MOST_LISTED = 100


class Listed(NamedTuple):
    id: str
    agent: str
    created: datetime
    used: datetime
    turns: int
    first: str | None  # the answer's id; the next two are of that turn
    question: str | None
    typed: bytes | None


def start(catalog: Catalog, identity: Identity, agent: str) -> str:
    session = Session(f"s{secrets.token_hex(12)}", identity.tenant, identity.user, agent, now(), now())
    with catalog.write() as db:
        db.execute(sa.delete(sessions).where(_own(identity), ~_alive(catalog)))
        insert(db, session)
    return session.id


def resume(catalog: Catalog, identity: Identity, session: str, agent: str | None) -> str:
    """Keep a session alive and return its agent."""
    with catalog.write() as db:
        row = _find(catalog, db, identity, session)
        if agent not in {None, row.agent}:
            raise NotFoundError("That session is with another agent; start a new one (--new-session).")
        db.execute(sa.update(sessions).filter_by(id=row.id).values(used=now()))
    return row.agent


def end(catalog: Catalog, identity: Identity, session: str) -> None:
    with catalog.write() as db:
        db.execute(sa.delete(sessions).filter_by(id=_find(catalog, db, identity, session).id))


def listed(catalog: Catalog, identity: Identity) -> list[Listed]:
    """The identity's own live sessions, latest first."""
    own = answers.c.session == sessions.c.id
    first = sa.select(answers.c.id).where(own).order_by(answers.c.time).limit(1).correlate(sessions).scalar_subquery()
    count = sa.select(sa.func.count()).where(own).correlate(sessions).scalar_subquery()
    query = rows.select(Listed, sessions, answer_texts, turns=count, first=answer_texts.c.id).where(
        _own(identity), _alive(catalog)
    )
    query = query.select_from(sessions.outerjoin(answer_texts, answer_texts.c.id == first))
    return rows.fetch(catalog, Listed, query.order_by(sessions.c.used.desc()).limit(_MOST_LISTED))


def answer_ids(catalog: Catalog, identity: Identity, session: str) -> list[str]:
    """Of the latest answers, oldest first."""
    with catalog.read() as db:
        query = sa.select(answers.c.id).filter_by(session=_find(catalog, db, identity, session).id)
        return list(db.scalars(query.order_by(answers.c.time.desc()).limit(_MOST_LISTED)))[::-1]


def texts(db: Queryable, session: str, most: int, *, before: str | None = None) -> list[AnswerText]:
    """Of the latest turns that still have theirs, oldest first. `before` is an answer's id."""
    query = sa.select(answer_texts).join(answers).where(answers.c.session == session, answer_texts.c.question != "")
    if before:
        query = query.where(answers.c.time < sa.select(answers.c.time).filter_by(id=before).scalar_subquery())
    return rows.fetch(db, AnswerText, query.order_by(answers.c.time.desc()).limit(most))[::-1]


def passages(db: sa.Connection, answer_ids: list[str]) -> list[AnswerPassage]:
    return rows.find(db, AnswerPassage, answer_passages.c.answer.in_(answer_ids))


def _alive(catalog: Catalog) -> sa.ColumnElement[bool]:
    return sessions.c.used > now() - catalog.settings.limits.session_expiry


def _own(identity: Identity) -> sa.ColumnElement[bool]:
    return (sessions.c.tenant == identity.tenant) & (sessions.c.user == identity.user)


def _find(catalog: Catalog, db: sa.Connection, identity: Identity, session: str) -> Session:
    """Someone else's session looks like a missing one."""
    query = sa.select(sessions).where(sessions.c.id == printable(session), _own(identity), _alive(catalog))
    if row := rows.first(db, Session, query):
        return row
    raise NotFoundError("There is no such session, or it has expired; start a new one (--new-session).")
