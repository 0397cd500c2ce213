"""Recorded answers, their ratings, and the audit log."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field, GetPydanticSchema, JsonValue, PlainSerializer

from ragtrail.results import Result, Time
from ragtrail.results.questions import Passage, Status, Verification
from ragtrail.results.steps import Step

#: From best to worst. A passage stays current for as long as new versions keep it.
State = Literal["current", "superseded", "deleted", "erased"]
Verdict = Literal["good", "bad"]
#: Given as it was recorded, even by a release whose steps had other details.
StoredStep = Annotated[Step, GetPydanticSchema(lambda _, schema_of: schema_of(dict[str, JsonValue]))]
Next = Annotated[str | None, Field(description="Pass it as `before` to get the following page.")]


class Moved(Result):
    """Where the text of a deleted document is still served, as after a rename."""

    document: str
    document_id: str


class SeenPassage(Passage):
    """A passage that an answer drew on, as it was then."""

    state: State
    citation: int | None = Field(description="Its number in the answer; none if it was only retrieved.")
    moved_to: Moved | None = None


class RemovedPassage(Result):
    """One whose text has been erased or has expired."""

    document: str
    document_id: str
    version: int
    batch: str
    owner: str
    text: None = None
    state: State
    citation: int | None
    score: float


class SyncBatch(Result):
    id: str
    source: str
    trigger: str
    started: Time
    finished: Time | None


class Rating(Result):
    user: str | None
    rating: Verdict
    comment: str | None = Field(description="Only for auditors, and not where the answer is withheld.")
    time: Time


class Asked(Result):
    """Who asked what, and when."""

    id: str
    time: Time
    tenant: str
    user: str | None = Field(description="None for the operator.")
    status: Status
    agent: str
    agent_version: int | None
    question: str | None
    withheld: bool = Field(description="Its text may come from a document that you may not read, and is left out.")


class Audit(Asked):
    session: str | None
    trace: str
    answer: str | None
    verified: Verification | None = None
    steps: list[StoredStep]
    citations: list[SeenPassage | RemovedPassage]
    retrieved: list[SeenPassage | RemovedPassage]
    passages_left_out: bool = Field(description="Some that it retrieved are from documents that you may not read.")
    batches: list[SyncBatch]
    ratings: list[Rating] = Field(description="Your own, or for an auditor everybody's.")


class CitedVersion(Result):
    document: str
    version: int
    state: State


class PastAnswer(Asked):
    """In other people's answers, personal values stay pseudonyms unless you ask for `display`."""

    session: str | None
    answer: str | None
    citations: list[CitedVersion]
    out_of_date: bool


class PastAnswers(Result):
    answers: list[PastAnswer]
    next: Next


class LogRecord(Result):
    number: int
    time: Annotated[datetime, PlainSerializer(datetime.isoformat, when_used="json", return_type=str)]  # as hashed
    tenant: str
    kind: str
    user: str | None
    subject: str = Field(description="The id of what happened, such as an answer's.")
    details: dict[str, JsonValue] | None = Field(description="Ids, counts and digests; for the operator alone.")
    hash: str


class AuditLog(Result):
    records: list[LogRecord]
    next: Next


class Rated(Result):
    answer: str
    rating: Verdict


class ExportedRows(Result):
    file: str
    rows: int
