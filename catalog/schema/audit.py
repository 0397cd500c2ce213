"""Answers, and the hash chain that covers them."""

from datetime import datetime
from typing import Annotated, NamedTuple

import sqlalchemy as sa
from pydantic import JsonValue

from catalog.schema.base import Big, Indexed, Key, child_of, column, table
from ragtrail.common.text.scrubbed import ScrubbedText
from ragtrail.results.questions import Status
from ragtrail.results.steps import Step


class AuditRecord(NamedTuple):
    number: Annotated[Key[Big], column(autoincrement=False)]
    time: datetime
    tenant: str
    kind: str
    user: str | None  # none for the operator; a keyed digest once their history is erased
    subject: Indexed[str]  # the id of what happened, such as an answer's
    details: dict[str, JsonValue]  # ids, counts and salted digests; never text
    hash: str


audit_log = table("audit_log", AuditRecord)


class Answer(NamedTuple):
    id: Key[str]
    tenant: str
    user: str | None
    time: datetime
    status: Status
    agent: str
    agent_version: int | None
    session: Indexed[str | None]
    trace: str


answers = table("answers", Answer, sa.Index(None, "tenant", "time"), sa.Index(None, "tenant", "user", "time"))


class AnswerText(NamedTuple):
    """Apart from `answers`, so that erasure and retention can remove the text and leave the record."""

    id: Annotated[Key[str], column(child_of("answers.id"))]
    salt: str
    question: ScrubbedText
    answer: ScrubbedText
    steps: list[Step]
    typed: bytes | None  # encrypted: the asker's spelling of values that only the vault recognised


answer_texts = table("answer_texts", AnswerText)


class Referral(NamedTuple):
    """A question that waits for a person. It has no text of its own, and goes when its answer's text does."""

    id: Key[str]
    answer: Annotated[str, column(child_of("answer_texts.id"), index=True)]
    source: str | None  # that of the best passage found


referrals = table("referrals", Referral)


class AnswerPassage(NamedTuple):
    answer: Annotated[Key[str], column(child_of("answers.id"))]
    rank: Key[int]
    citation: int | None  # its number in the answer; none if it was only retrieved
    document: str
    version: int
    start: int
    end: int
    score: float


_CITED = sa.text("citation IS NOT NULL")
answer_passages = table(
    "answer_passages",
    AnswerPassage,
    sa.Index(None, "document", "version"),
    sa.Index(None, "document", "answer", sqlite_where=_CITED, postgresql_where=_CITED),
)
