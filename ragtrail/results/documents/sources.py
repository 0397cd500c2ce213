"""Sources and their batches, and the scrubber and models that a sync uses."""

from typing import Literal

from pydantic import Field, JsonValue

from ragtrail.results import Result
from ragtrail.results.documents.tables import TableRun

Outcome = Literal["added", "changed", "deleted", "unchanged", "failed", "excluded"]


class AddedSource(Result):
    """As written to ragtrail.yaml."""

    name: str
    location: str
    tenant: str | None = None
    owner: str
    readers: list[str] | None = None
    options: dict[str, JsonValue] | None = None
    has_rights: bool | None = Field(default=None, description="Whether the source itself says who may read.")


class PlannedFile(Result):
    path: str = Field(description="As in the source, and so not scrubbed.")
    outcome: Outcome
    reason: str | None = None


class BatchSummary(Result):
    """One sync of one source. The counts are of files, unless they say otherwise."""

    id: str | None = Field(description="None in a dry run.")
    source: str
    added: int = 0
    changed: int = 0
    deleted: int = 0
    unchanged: int = 0
    failed: int = 0
    partly_read: int = Field(default=0, description="Of those that were read; `status` says what was left out.")
    chunks_embedded: int = 0
    duplicates: int = 0
    held: int = Field(default=0, description="They keep their former readers until `accept`.")
    excluded: int = 0
    seconds: float = 0
    error: str | None = Field(default=None, description="Why the batch, or one of its tables, failed.")
    tables: list[TableRun] = Field(default=[], description="Those that draw on this source.")
    files: list[PlannedFile] = Field(default=[], description="In a dry run, each file that is not unchanged.")


class SyncFailure(Result):
    source: str
    message: str
    wrong_settings: bool = Field(default=False, description="Trying again will not help until they are corrected.")


class Synced(Result):
    batches: list[BatchSummary]
    failures: list[SyncFailure] = Field(description="Every source that failed, whether or not it has a batch.")
    warnings: list[str]


class RefreshedSource(Result):
    source: str
    changed: int = Field(description="Served documents with new conditions. A change within a group is not counted.")
    error: str | None


class Refreshed(Result):
    sources: list[RefreshedSource]


class Accepted(Result):
    source: str
    accepted: int = Field(description="How many documents gained readers.")


class Finding(Result):
    """Offsets are in the text that was given."""

    start: int
    end: int
    type: str


class ScrubPreview(Result):
    text: str
    findings: list[Finding]


class ReadyModel(Result):
    model: str
    task: str
    folder: str


class ReadyModels(Result):
    models: list[ReadyModel]
