"""Passages that state different things about the same matter."""

from typing import Literal

from pydantic import Field

from ragtrail.results import Result, Time
from ragtrail.results.questions import Passage

Difference = Literal["figure", "opposite", "other"]
ConflictState = Literal["open", "superseded", "dismissed"]


class ConflictingPassage(Passage):
    side: int = Field(description="1 or 2.")
    statement: str = Field(description="The sentence of `display` that conflicts.")
    statement_start: int = Field(description="Where it lies in the indexed text, like `start`.")
    statement_end: int
    superseded: bool
    may_decide: bool = Field(description="The caller owns its document, or is an admin.")


class Conflict(Result):
    id: str
    difference: Difference = Field(description="Another amount or time; yes against no; or anything else.")
    state: ConflictState
    changed: Time = Field(description="When it was found, or last decided.")
    passages: list[ConflictingPassage] = Field(description="Two, unless the one that superseded the other is gone.")


class Conflicts(Result):
    conflicts: list[Conflict]
    total: int
    uncompared: int = Field(description="How many of the caller's documents have yet to be compared.")


class DecidedConflict(Result):
    id: str
    state: ConflictState
