"""Adding notices for askers, and taking them back."""

import secrets
from collections.abc import Iterable

import sqlalchemy as sa

from catalog import rows
from catalog.database import in_groups, insert_new
from catalog.schema.agents import ToolCall
from catalog.schema.audit import answer_texts, answers
from catalog.schema.base import now
from catalog.schema.notices import Notice, answer_channels, notices
from ragtrail.results.governance.review import CallState
from ragtrail.results.owners.notices import NoticeKind

#: What an asker hears of a tool call that has reached each state.
CALL_KINDS: dict[CallState, NoticeKind] = {
    "done": "approved",
    "rejected": "rejected",
    "failed": "failed",
    "unknown": "unconfirmed",
}


def add(db: sa.Connection, kind: NoticeKind, subject: str, answer_ids: Iterable[str]) -> None:
    """Tell the askers of these answers, in the caller's write transaction. One answer gets one notice of a subject.

    Whether an asker may know of the subject is checked each time that the notice is read or sent.
    """
    joined = answers.join(answer_texts).outerjoin(answer_channels)
    asked = sa.select(answers.c.id, answer_channels.c.channel).select_from(joined).where(answers.c.user.is_not(None))
    moment = now()
    for group in in_groups(answer_ids):
        new = [
            Notice(f"n{secrets.token_hex(6)}", answer, kind, subject, moment, None, channel, due=channel and moment)
            for answer, channel in db.execute(asked.where(answers.c.id.in_(group)))
        ]
        insert_new(db, notices, [each._asdict() for each in new])


def add_for_call(db: sa.Connection, call: ToolCall, state: CallState) -> None:
    """Tell a call's asker of its new state. That it has started is no news, since its outcome follows."""
    if kind := CALL_KINDS.get(state):
        asked = sa.select(answers.c.id).filter_by(tenant=call.tenant, user=call.user, trace=call.trace)
        add(db, kind, call.id, db.scalars(asked).all())


def withdraw(db: sa.Connection, kind: NoticeKind, subject: str, answer_ids: Iterable[str] | None = None) -> list[str]:
    """Take back a subject's notices, or only those of some answers. Returns the answers whose askers had heard."""
    removal = sa.delete(notices).filter_by(kind=kind, subject=subject).returning(notices)
    scopes = [sa.true()] if answer_ids is None else [notices.c.answer.in_(group) for group in in_groups(answer_ids)]
    removed = [each for scope in scopes for each in rows.fetch(db, Notice, removal.where(scope))]
    return [each.answer for each in removed if each.seen or each.attempts]
