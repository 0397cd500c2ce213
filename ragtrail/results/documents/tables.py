"""Tables: their rows, their runs, and the records that wait for review."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Literal

from pydantic import Field

from ragtrail.results import Result, Time
from ragtrail.results.questions import Passage

Value = str | int | float | bool | None
Job = Literal["reader", "cleaner"]  # the extractor is stored and shown as `reader`
HandoffState = Literal["ready", "done", "stopped"]
RecordState = Literal["row", "returned", "review", "dropped"]
RecordAction = Literal["accept", "correct", "drop"]

_ORIGIN = ("document", "version", "batch", "handoff", "corrected")


class DeclaredTable(Result):
    name: str
    fields: list[str]
    key: list[str]
    description: str


class DeclaredTables(Result):
    tables: list[DeclaredTable]


class Reviewer(Result):
    user: str | None = Field(description="Null for the operator, and for a user who has been erased.")


class RowValues(Result):
    values: dict[str, Value] = Field(description="With pseudonyms.")
    display: dict[str, Value] = Field(description="The same for people, with values restored as far as is allowed.")
    document: str
    version: int
    outdated: bool = Field(description="The document has a newer version, which the table has not taken in.")
    corrected: list[str] = Field(description="The fields that a reviewer has set.")
    confirmed: list[str] = Field(description="The fields that a reviewer found right as they are written.")
    written: dict[str, str] = Field(description="What the document writes; in a list of rows, only for corrected ones.")
    reviewed: Reviewer | None


class TableRow(RowValues):
    batch: str
    handoff: str
    start: int = Field(description="Where the record lies in the text of that version.")
    end: int


class TableRows(Result):
    table: str
    fields: list[str]
    types: dict[str, str] = Field(description="Each field's declared type.")
    rows: list[TableRow]
    total: int = Field(description="How many rows pass the filters, whatever the limit.")
    review: int = Field(description="How many records wait for review.")

    @property
    def columns(self) -> list[str]:
        """Those of an export."""
        return [*self.fields, *(f"_{name}" for name in _ORIGIN)]

    def flat(self) -> Iterator[dict[str, object]]:
        """The rows for an export, each with its origin."""
        for row in self.rows:
            values: dict[str, object] = dict(row.display)
            for name, value in row.display.items():
                if self.types[name] == "date" and isinstance(value, str):
                    with suppress(ValueError):  # not yet read again as a date
                        values[name] = date.fromisoformat(value)
            origin = (row.document, row.version, row.batch, row.handoff, ", ".join(row.corrected) or None)
            yield values | {f"_{name}": each for name, each in zip(_ORIGIN, origin, strict=True)}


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


class Side(TableRow):
    """A record that can be decided."""

    id: str
    passage: Passage


class WaitingRecord(Side):
    """A record with a fault, or the newest of several that have one key and disagree."""

    kind: Literal["record", "conflict"]
    table: str
    faults: dict[str, str]
    rivals: list[Side] = Field(
        description="The records with this key that say otherwise. Each can be chosen by its id."
    )
    allies: list[Side] = Field(description="In a conflict, the other records that say the same as this one.")
    may_decide: bool
    may_keep: list[str] = Field(description="The faulty fields whose written value could be right, and can be kept.")


class DecidedRecord(Result):
    id: str
    kind: Literal["record"] = "record"
    table: str
    action: RecordAction | Literal["undo"]
    state: RecordState
    takes_out: list[TableRow] = Field(default=[], description="The rows that leave the table, and wait for review.")
    dry_run: bool = False


class RecordDecision(Side):
    """A decision that holds, with its record as it has left it. `undo` takes its id."""

    kind: Literal["record"] = "record"
    table: str
    key: list[str] = Field(description="The fields that name the record.")
    action: RecordAction | Literal["prefer"] = Field(description="`prefer` is the choice of one side of a conflict.")
    emptied: list[str] = Field(description="The faulty fields that accepting has left empty.")
    decided: Time
    reviewer: str | None = Field(description="Null for the operator, and for a user who has been erased.")


class RowBatch(Result):
    id: str
    source: str
    trigger: str
    started: Time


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
