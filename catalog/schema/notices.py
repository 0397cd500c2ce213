"""What askers have to be told about their answers."""

from datetime import datetime
from typing import Annotated, NamedTuple

import sqlalchemy as sa

from catalog.schema.base import Indexed, Key, child_of, column, table
from ragtrail.results.notices import NoticeKind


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


answer_channels = table("answer_channels", AnswerChannel)
