"""What waits for a person: questions, tool calls, and records of tables."""

from typing import Literal

from pydantic import Field

from ragtrail.results import Result, Time
from ragtrail.results.documents.tables import RecordDecision, WaitingRecord

Action = Literal["accept", "approve", "correct", "drop", "reject", "done", "failed", "retry", "close", "undo"]
CallState = Literal["pending", "rejected", "running", "unknown", "done", "failed"]
#: Those of a declared tool, by name.
CallArguments = dict[str, str | int | float | bool]


class Repeat(Result):
    """Another call that one may repeat. Which it is, is told only to someone who may see all its arguments."""

    state: CallState
    same_arguments: bool
    id: str | None = None
    user: str | None = None
    time: Time | None = None


class ReviewedCall(Result):
    """A call of a tool that writes, as one approver may know it."""

    id: str
    kind: Literal["tool_call"] = "tool_call"
    tool: str
    agent: str
    user: str | None
    state: CallState
    result: str | None
    trace: str
    time: Time
    arguments: CallArguments
    withheld: list[str] = Field(description="The arguments that may come from a document that the caller may not read.")
    repeats: list[Repeat]
    may_retry: bool
    purpose: str = Field(description="The tool's.")
    request: str | None = Field(description="The asker's message, scrubbed. Null once its answer's text has gone.")
    error: str | None = Field(description="What the tool itself said of a failure, scrubbed.")
    decided: Time | None
    reviewer: str | None = Field(description="Null for the operator, and for a user who has been erased.")
    reason: str | None = Field(description="The reviewer's, scrubbed.")


class ReferredQuestion(Result):
    """A question that an agent has handed to a person."""

    id: str
    kind: Literal["question"] = "question"
    state: Literal["waiting", "closed"]
    question: str = Field(description="Scrubbed.")
    answer: str = Field(description="The id of the answer that handed it on.")
    user: str | None = Field(description="Who asked.")
    assignee: str | None = Field(description="Who is to take it on. Without one, that is for an admin.")
    agent: str
    time: Time


class ReviewItems(Result):
    items: list[ReviewedCall | ReferredQuestion | WaitingRecord]
    total: int = Field(description="How many wait, whatever the limit.")
    for_you: int = Field(description="How many of them the caller may decide.")


class Decisions(Result):
    decisions: list[ReviewedCall | RecordDecision] = Field(description="The latest first.")
    total: int
