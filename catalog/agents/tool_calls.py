"""The calls of tools that write, from their wait for approval to their outcome."""

from collections.abc import Collection
from datetime import datetime, timedelta

import sqlalchemy as sa

from catalog import rows
from catalog.database import Queryable, count
from catalog.schema.agents import ToolCall, tool_calls
from catalog.schema.audit import answer_texts, answers
from catalog.schema.base import now
from ragtrail.common.text.scrubbed import ScrubbedText
from ragtrail.results.governance.review import CallState

#: Approved, with no outcome yet.
UNSETTLED = ("running", "unknown")
_WAITS, _DECISION_STANDS = timedelta(days=7), timedelta(hours=24)
_AT = tool_calls.c
_OLDEST_FIRST = sa.select(tool_calls).order_by(_AT.created)


def _is_expired() -> sa.ColumnElement[bool]:
    """Only the wait for an approval ends by itself. An unknown outcome stays until a person settles it."""
    return (_AT.state == "pending") & (_AT.created <= now() - _WAITS)


def _is_open() -> sa.ColumnElement[bool]:
    return _AT.state.in_(["pending", *UNSETTLED]) & ~_is_expired()


def find(db: sa.Connection, **columns: str | None) -> list[ToolCall]:
    return rows.fetch(db, ToolCall, _OLDEST_FIRST.filter_by(**columns))


def still_open(db: sa.Connection, **columns: str) -> list[ToolCall]:
    return rows.fetch(db, ToolCall, _OLDEST_FIRST.filter_by(**columns).where(_is_open()))


def decided(
    db: sa.Connection, tenant: str, tools: Collection[str] | None, not_for: str | None, limit: int
) -> tuple[list[ToolCall], int]:
    """The latest decided calls of these tools, or of any, and how many there are. `not_for` leaves an asker out."""
    query = sa.select(tool_calls).filter_by(tenant=tenant).where(_AT.decided.is_not(None))
    query = query if tools is None else query.where(_AT.tool.in_(tools))
    query = query if not_for is None else query.where(_AT.user.is_distinct_from(not_for))
    return rows.fetch(db, ToolCall, query.order_by(_AT.decided.desc()).limit(limit)), count(db, query.subquery())


def request(db: sa.Connection, call: ToolCall) -> ScrubbedText | None:
    """The message that led to a call. It is kept with its answer, and goes when that does."""
    at = answers.c
    query = sa.select(answer_texts.c.question).join(answers).filter_by(tenant=call.tenant, user=call.user)
    first = query.where(at.trace == call.trace, at.time >= call.created).order_by(at.time).limit(1)
    question: ScrubbedText | None = db.scalar(first)
    return question


def overdue(db: Queryable, tenant: str) -> list[ToolCall]:
    return rows.fetch(db, ToolCall, _OLDEST_FIRST.filter_by(tenant=tenant, state="running").where(_AT.due <= now()))


def standing(db: sa.Connection, digest: str, to_repeat: Collection[str]) -> ToolCall | None:
    """The latest such call that has not failed, if it is open, or was decided lately and is not to be repeated."""
    latest = sa.select(_AT.id).filter_by(digest=digest).where(_AT.state != "failed").order_by(_AT.created.desc())
    stands = _AT.state.in_(["done", "rejected"]) & (_AT.decided > now() - _DECISION_STANDS) & _AT.id.not_in(to_repeat)
    return rows.first(db, ToolCall, _OLDEST_FIRST.where(_AT.id == db.scalar(latest.limit(1)), _is_open() | stands))


def repeated_by(db: sa.Connection, call: ToolCall) -> list[tuple[ToolCall, bool]]:
    """The calls that this one may repeat, and whether each has the same arguments.

    A model may word its arguments anew each time, so any unsettled call of this asker and tool counts too.
    """
    same = (_AT.digest == call.digest) | (_AT.effect == call.effect if call.effect else sa.false())
    unsettled = (_AT.user == call.user) & _AT.state.in_(UNSETTLED)
    query = _OLDEST_FIRST.filter_by(tenant=call.tenant, tool=call.tool).add_columns(sa.case((same, True), else_=False))
    found = db.execute(query.where(_AT.id != call.id, same | unsettled, ~_is_expired()))
    return [(ToolCall._make(other), bool(is_same)) for *other, is_same in found]


def share(db: sa.Connection, call: ToolCall, names: list[str]) -> ToolCall:
    db.execute(sa.update(tool_calls).filter_by(id=call.id).values(shared=names))
    return call._replace(shared=names)


def decide(
    db: sa.Connection,
    seen: ToolCall,
    reviewer: str | None,
    state: CallState,
    result: ScrubbedText | None,
    due: datetime | None,
    reason: ScrubbedText | None,
) -> bool:
    """False if the call is no longer as it was `seen`. Only one that starts, and so is `due`, keeps its real values."""
    change = sa.update(tool_calls).filter_by(id=seen.id, state=seen.state, due=seen.due)
    change = change.values(due=due) if due else change.values(sealed=None)
    change = change.values(state=state, result=result, decided=now(), reviewer=reviewer, reason=reason)
    return db.execute(change).rowcount > 0


def set_outcome(
    db: sa.Connection, call: ToolCall, state: CallState, result: ScrubbedText, error: ScrubbedText | None
) -> None:
    """`call.due` names the attempt. Whoever settles an unknown outcome may need the real arguments."""
    change = sa.update(tool_calls).filter_by(id=call.id, due=call.due).values(state=state, result=result, error=error)
    db.execute(change if state == "unknown" else change.values(sealed=None))


def expire(db: sa.Connection) -> None:
    """Delete the calls that nobody decided in time, and their real arguments with them."""
    db.execute(sa.delete(tool_calls).where(_is_expired()))
