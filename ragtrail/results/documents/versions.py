"""A document's versions, their differences, and the answers that a change has put out of date."""

from typing import Annotated, Literal

from pydantic import Field

from ragtrail.results import Result, Time
from ragtrail.results.governance.audit import Moved, State
from ragtrail.results.questions import Origin

EditKind = Literal["same", "removed", "added"]
#: What has become of the words that an answer told, from worst to least. docs/owners.md explains each.
Reason = Literal["changed", "superseded", "removed", "deleted", "retired", "reworded", "aside", "unknown"]
Verdict = Literal["wrong", "old"]
WRONG: tuple[Reason, ...] = ("changed", "superseded")


def verdict_of(reason: Reason) -> Verdict:
    return "wrong" if reason in WRONG else "old"


class Highlight(Result):
    """Where a passage lies in `display`: in characters, and in the UTF-16 units that JavaScript counts."""

    start: int
    start_utf16: int
    end: int
    end_utf16: int


class Document(Origin):
    text: str = Field(description="The text as indexed.")
    display: str = Field(description="The same for people, with values restored as far as is allowed.")
    highlight: Highlight | None = None
    state: State = Field(description="That of the passage from `start` to `end`, or else of the whole version.")
    newest: int = Field(description="The document's latest version.")
    moved_to: Moved | None


class Edit(Result):
    kind: EditKind
    text: str


class ChangedLines(Result):
    line: int
    heading: str
    edits: list[Edit]


class Difference(Result):
    document: str
    from_: Annotated[int, Field(alias="from")]
    to: int
    changes: list[ChangedLines]


class ChangedPassage(Result):
    document: str
    owner: str
    state: State
    verdict: Verdict
    reason: Reason
    from_: Annotated[int, Field(alias="from")]
    to: int | None
    time: Time | None
    heading: str | None = None
    edits: list[Edit] | None = None
    answers: list[str] = Field(description="The ids of those that cite it, newest first.")


class AffectedAnswer(Result):
    id: str
    state: State = Field(description="That of its worst citation.")
    out_of_date: bool
    verdict: Verdict | None = Field(description="None while all that it told still stands.")
    reason: Reason | None
    user: str | None
    time: Time
    question: str | None
    told: str | None = Field(description="The sentences that it told and that have changed, as the document had them.")
    outdated_words: list[str] = Field(description="What it repeats that the document no longer says.")


class Asker(Result):
    user: str | None
    answers: int


class Impact(Result):
    cited_by: int
    out_of_date: int
    askers: list[Asker]
    changes: list[ChangedPassage]
    answers: list[AffectedAnswer]


class DocumentImpact(Impact):
    document: str
    version: int | None
    state: str = Field(description="present, deleted or erased.")


class RecentImpact(Impact):
    since: Time | None
