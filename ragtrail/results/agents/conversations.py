"""Sessions and memories."""

from pydantic import Field

from ragtrail.results import Result, Time
from ragtrail.results.governance.audit import Audit


class SessionSummary(Result):
    id: str
    agent: str
    turns: int
    title: str | None = Field(description="Its first question.")
    created: Time
    used: Time
    expired: bool


class Sessions(Result):
    sessions: list[SessionSummary]


class Session(Result):
    id: str
    turns: list[Audit]
    expired: bool = Field(description="It can be read, but takes no more questions.")


class SessionEnded(Result):
    ended: str


class SessionRestored(Result):
    restored: str


class Memory(Result):
    id: str
    agent: str
    session: str | None
    time: Time
    text: str | None = Field(description="None if it was drawn from a document that is forbidden or gone now.")


class Memories(Result):
    memories: list[Memory]


class MemoriesDeleted(Result):
    deleted: int
