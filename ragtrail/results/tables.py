"""Tables: their rows, their runs, and the records that wait for review."""

from typing import Literal

from pydantic import Field

from ragtrail.results import Result, Time
from ragtrail.results.questions import Passage

Value = str | int | float | bool | None
Job = Literal["reader", "cleaner"]  # the extractor is stored and shown as `reader`
HandoffState = Literal["ready", "done", "stopped"]
RecordState = Literal["row", "returned", "review", "dropped"]
RecordAction = Literal["accept", "correct", "drop"]


class DeclaredTable(Result):
    name: str
    fields: list[str]
    key: list[str]
    description: str


class DeclaredTables(Result):
    tables: list[DeclaredTable]


class RowValues(Result):
    values: dict[str, Value] = Field(description="With pseudonyms.")
    display: dict[str, Value] = Field(description="The same for people, with values restored as far as is allowed.")
    document: str
    version: int
    outdated: bool = Field(description="The document has a newer version, which the table has not taken in.")
    corrected: list[str] = Field(description="The fields that a reviewer has set.")


class TableRow(RowValues):
    batch: str
    handoff: str


class TableRows(Result):
    table: str
    fields: list[str]
    types: dict[str, str] = Field(description="Each field's declared type.")
    rows: list[TableRow]
    review: int = Field(description="How many records wait for review.")


class ExportedFile(Result):
    name: str
    content: str = Field(description="The file's bytes in Base64.")
    rows: int


class ExportedTable(Result):
    table: str
    file: str
    exported: int
    review: int


class Signature(Result):
    """The agent that did a piece of work."""

    agent: Job
    version: int


class Handoff(Result):
    """What anyone who may read one of its documents may know of a hand-off."""

    id: str
    batch: str
    attempt: int
    state: HandoffState
    reader: Signature = Field(description="The extractor.")
    cleaner: Signature | None
    created: Time
    finished: Time | None


class CountedHandoff(Handoff):
    """The counts from `rows` on are the cleaner's, and 0 until it has worked."""

    new: bool = Field(description="This run cleaned it.")
    documents: int
    deleted: int
    by_model: int
    records: int
    other_records: int
    fields: dict[str, int] = Field(description="How many records have each field.")
    rows: int = 0
    returned: int = 0
    review: int = 0
    dropped: int = 0
    superseded: int = 0
    faults: dict[str, int] = Field(default={}, description="How many records failed on each field.")


class TableRun(Result):
    """A table after a run. One that failed before it could count has only `table` and `error`; its `rows` is null."""

    table: str
    handoffs: list[CountedHandoff] = Field(default=[])
    rows: int | None = None
    review: int | None = None
    prose_waiting: int | None = Field(default=None, description="Documents that a language model has yet to read.")
    needs_model: bool = False
    without_records: list[str] = Field(default=[], description="The documents in which no record was found.")
    error: str | None = None


class Extracted(Result):
    """What the extractor's step tells Dagster."""

    handoffs: list[str]
    prose_waiting: int | None


class Cleaned(Extracted):
    """What the cleaner's step tells Dagster."""

    rows: int | None
    review: int | None


class WaitingRecord(TableRow):
    """A record with a fault, or the newest of several that have one key and disagree."""

    id: str
    kind: Literal["record", "conflict"]
    table: str
    faults: dict[str, str]
    written: dict[str, str] = Field(description="The values as the document writes them.")
    passage: Passage
    rivals: list[TableRow]
    may_decide: bool


class DecidedRecord(Result):
    id: str
    kind: Literal["record"] = "record"
    table: str
    action: RecordAction
    state: RecordState


class RowBatch(Result):
    id: str
    source: str
    trigger: str
    started: Time


class Reviewer(Result):
    user: str | None = Field(description="Null for the operator, and for a user who has been erased.")


class RowLineage(RowValues):
    kind: Literal["row"] = "row"
    table: str
    key: str
    source: str
    handoff: Handoff
    batch: RowBatch
    passage: Passage
    cells: dict[str, Passage]
    record: str
    reviewed: Reviewer | None
