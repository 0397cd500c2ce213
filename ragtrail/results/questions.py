"""Passages, hits and answers."""

from typing import Literal

from pydantic import Field

from ragtrail.results import Result, Time

Status = Literal["answered", "refused", "needs_human", "failed"]


class Origin(Result):
    """One version of one document."""

    document: str = Field(description="SOURCE/PATH, scrubbed.")
    document_id: str = Field(description="Unlike a name, it stays unique after an erasure. SOURCE/#ID names it.")
    display_document: str
    title: str = Field(description="The heading that stands over the whole document, or else its file's name.")
    source: str
    version: int
    batch: str
    owner: str
    modified: Time
    stale: bool = Field(description="The source holds something newer, or has not synced as it should.")
    url: str | None


class Passage(Origin):
    heading: str
    display_heading: str
    context: str = Field(description="A repeated table header.")
    page: int | None
    start: int
    end: int
    text: str = Field(description="The indexed text of that version from `start` to `end`.")
    display: str = Field(description="The same for people, with values restored as far as is allowed.")
    score: float


class Hits(Result):
    hits: list[Passage]
    took_ms: float


class Tokens(Result):
    """Of all the calls of the language model that an answer took."""

    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


class Verification(Result):
    """An owner wrote the answer, or last confirmed it."""

    id: str
    by: str | None = Field(description="None for the operator.")
    time: Time
    question: str | None = Field(description="The one that it was written for; none in an audit once it has changed.")


class Answer(Result):
    id: str
    status: Status
    answer: str = Field(description="Its `[n]` marks count into `citations`.")
    citations: list[Passage]
    closest: list[Passage] = Field(description="The best passages that it does not cite. They may not answer.")
    confidence: float | None = Field(description="The chance that the best quotation answers; null if none was tried.")
    verified: Verification | None = None
    session: str | None
    agent: str
    trace: str
    fallback: str | None = Field(description="Why it is quoted although a language model is set.")
    approval: str | None = Field(description="The tool call that it waits for.")
    referral: str | None = Field(description="The id under which the question waits for a person in review.")
    usage: Tokens
    nothing_indexed: bool = Field(description="It was refused because no sync has finished yet.")


class GroupReply(Result):
    """What may be said before a group: an answer, the id of a call that waits for review, or neither."""

    answer: Answer | None = None
    approval: str | None = None
