"""Where a document or an answer came from."""

from typing import Literal

from pydantic import Field, JsonValue

from ragtrail.results import Result, Time
from ragtrail.results.governance.audit import Asked, Moved, State, SyncBatch


class TracedSource(Result):
    name: str
    system: str
    owner: str | None = Field(description="None once the source has left ragtrail.yaml.")
    last_sync: Time | None


class TracedIndex(Result):
    model: str
    chunk_tokens: int


class TracedVersion(Result):
    version: int
    modified: Time
    created: Time
    ended: Time | None
    stored: bool = Field(description="Its text has been neither erased nor expired.")
    format: str | None
    pii: dict[str, int] | None
    chunks: int
    answers: int = Field(description="How many cite it, of those that you may see.")
    batch: SyncBatch


class DocumentLineage(Result):
    kind: Literal["document"] = "document"
    document: str
    tenant: str
    document_id: str
    state: str = Field(description="present, deleted or erased.")
    moved_to: Moved | None
    version: int | None
    owner: str
    problem: str | None
    retired: Time | None = Field(description="Since when its owner has kept it out of answers.")
    readers: list[str] | None = Field(description="Only for auditors.")
    has_rights: bool = Field(description="Whether a reader also needs the rights that the source gives.")
    source: TracedSource
    index: TracedIndex | None
    versions: list[TracedVersion] = Field(description="Newest first.")


class TracedCitation(Result):
    citation: int | None
    document: str
    version: int
    state: State
    owner: str
    heading: str | None = None
    page: int | None = None
    batch: SyncBatch
    source: TracedSource


class AnswerLineage(Asked):
    kind: Literal["answer"] = "answer"
    citations: list[TracedCitation]


class OpenLineage(Result):
    events: list[dict[str, JsonValue]] = Field(description="OpenLineage run events.")


class ExportedEvents(Result):
    file: str
    events: int
