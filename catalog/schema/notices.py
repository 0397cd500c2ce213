"""Answers that are out of date, and what askers and the webhook have to be told."""

from datetime import datetime
from typing import Annotated, NamedTuple

import sqlalchemy as sa

from catalog.schema.base import Indexed, Key, child_of, column, table
from ragtrail.results.documents.versions import Reason
from ragtrail.results.owners.notices import NoticeKind

#: Begins a `change` that is no digest of the sentences, because those were rewritten or are gone.
UNCOMPARED = "-"


class OutdatedAnswer(NamedTuple):
    """An answer that told something from a document which that no longer says."""

    answer: Annotated[Key[str], column(child_of("answers.id"))]
    document: Annotated[Key[str], column(child_of("documents.id"))]
    change: str  # a short keyed hash of the reason, and of the old and new sentences
    reason: Reason
    since: datetime  # the first change that put it out of date
    time: datetime  # the latest
    read: datetime | None = None  # by the owner


outdated_answers = table("outdated_answers", OutdatedAnswer, sa.Index(None, "document", "change"))


class Notice(NamedTuple):
    """It has no text of its own, so rights apply when it is read. It goes when its answer's text does."""

    id: Key[str]
    answer: Annotated[str, column(child_of("answer_texts.id"))]
    kind: NoticeKind
    subject: str  # the id of what it tells of, such as a tool call
    created: datetime
    seen: datetime | None = None
    channel: str | None = None  # the rest is about sending it there
    attempts: int = 0
    due: Indexed[datetime | None] = None  # when to try next; none once it is sent or given up
    problem: str | None = None  # why the last try failed


notices = table("notices", Notice, sa.UniqueConstraint("answer", "kind", "subject"))


class AnswerChannel(NamedTuple):
    """The chat platform on which a question was asked."""

    answer: Annotated[Key[str], column(child_of("answer_texts.id"))]
    channel: str
    chat: Indexed[str | None] = None  # a keyed hash of the asker and the chat, group or thread


answer_channels = table("answer_channels", AnswerChannel)


class Alert(NamedTuple):
    """What the webhook has been told, or is still to be told."""

    key: Key[str]  # a keyed hash, since a caller's key may name a user
    tenant: str
    kind: str
    message: str | None  # none once it is delivered or given up
    created: datetime
    attempts: Annotated[int, column(default=0)]
    due: Indexed[datetime | None]  # when to try next
    problem: str | None  # why the last try failed


alerts = table("alerts", Alert)
