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
_KEPT = sessions.c.ended.is_(None)


class Listed(NamedTuple):
    id: str
    agent: str
    created: datetime
    used: datetime
    expired: bool
    turns: int
    first: str | None  # the answer's id; the next two are of that turn
    question: str | None
    typed: bytes | None


def start(catalog: Catalog, identity: Identity, agent: str) -> str:
    session = Session(f"s{secrets.token_hex(12)}", identity.tenant, identity.user, agent, now(), now())
    with catalog.write() as db:
        insert(db, session)
    return session.id


def resume(catalog: Catalog, identity: Identity, session: str, agent: str | None) -> str:
    """Keep a session alive and return its agent."""
    with catalog.write() as db:
        row = _find(db, identity, session, _KEPT, _alive(catalog))
        if agent not in {None, row.agent}:
            raise NotFoundError("That session is with another agent; start a new one (--new-session).")
        db.execute(sa.update(sessions).filter_by(id=row.id).values(used=now()))
    return row.agent


def end(catalog: Catalog, identity: Identity, session: str) -> None:
    with catalog.write() as db:
        db.execute(sa.update(sessions).filter_by(id=_find(db, identity, session, _KEPT).id).values(ended=now()))


def restore(catalog: Catalog, identity: Identity, session: str) -> None:
    with catalog.write() as db:
        db.execute(sa.update(sessions).filter_by(id=_find(db, identity, session).id).values(ended=None))


def listed(catalog: Catalog, identity: Identity, *, with_expired: bool = False) -> list[Listed]:
    """The identity's own sessions, latest first."""
    latest = sa.select(sessions).where(_own(identity), _KEPT, sa.true() if with_expired else _alive(catalog))
    some = latest.add_columns((~_alive(catalog)).label("expired")).order_by(sessions.c.used.desc())
    at = some.limit(_MOST_LISTED).subquery()
    own = answers.c.session == at.c.id
    first = sa.select(answers.c.id).where(own).order_by(answers.c.time).limit(1).correlate(at).scalar_subquery()
    count = sa.select(sa.func.count()).where(own).correlate(at).scalar_subquery()
    query = rows.select(Listed, at, answer_texts, turns=count, first=answer_texts.c.id)
    query = query.select_from(at.outerjoin(answer_texts, answer_texts.c.id == first))
    return rows.fetch(catalog, Listed, query.order_by(at.c.used.desc()))


def answer_ids(catalog: Catalog, identity: Identity, session: str) -> list[str]:
    """Of the latest answers, oldest first. An expired session can still be read."""
    with catalog.read() as db:
        query = sa.select(answers.c.id).filter_by(session=_find(db, identity, session, _KEPT).id)
        return list(db.scalars(query.order_by(answers.c.time.desc()).limit(_MOST_LISTED)))[::-1]


def has_expired(catalog: Catalog, session: str) -> bool:
    return not catalog.scalar(sa.select(_alive(catalog)).where(sessions.c.id == printable(session)))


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


def _find(db: sa.Connection, identity: Identity, session: str, *conditions: sa.ColumnElement[bool]) -> Session:
    """Someone else's session looks like a missing one."""
    query = sa.select(sessions).where(sessions.c.id == printable(session), _own(identity), *conditions)
    if row := rows.first(db, Session, query):
        return row
    raise NotFoundError("There is no such session, or it has expired; start a new one (--new-session).")
