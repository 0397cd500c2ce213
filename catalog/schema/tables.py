"""Hand-offs, the tables' rows, and records under review."""

from datetime import datetime
from typing import Annotated, Any, Literal, NamedTuple, TypedDict

import sqlalchemy as sa

from catalog.schema.base import Indexed, Key, child_of, column, table
from ragtrail.common.text.scrubbed import ScrubbedText
from ragtrail.results.documents.tables import HandoffState, Job, RecordState, Value

Action = Literal["correct", "accept", "drop", "prefer"]  # prefer only settles a conflict
Corrected = ScrubbedText | int | float | bool | None


class Cell(NamedTuple):
    """A value as its document writes it, and where."""

    text: str
    start: int
    end: int
    exact: bool = False  # the format marks it as a number, so its point is a decimal point
    unit: str = ""  # from the column's header
    value: str = ""  # the number or date that the file stores, where the text shows it in another way


class Record(NamedTuple):
    position: int
    id: str
    start: int
    end: int
    cells: dict[str, Cell]
    faults: dict[str, str]  # what the extractor itself could not settle


class _Cells(sa.TypeDecorator[dict[str, Cell]]):
    impl = sa.JSON
    cache_ok = True

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> dict[str, Cell]:
        return {name: Cell(*cell) for name, cell in (value or {}).items()}


class _Records(sa.TypeDecorator[list[Record]]):
    impl = sa.JSON
    cache_ok = True

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> list[Record]:
        records = map(Record._make, value)
        return [each._replace(cells={name: Cell(*cell) for name, cell in each.cells.items()}) for each in records]


class Signature(TypedDict):
    agent: Job
    version: int


class Summary(TypedDict):
    documents: int
    deleted: int
    by_model: int
    records: int
    other_records: int
    fields: dict[str, int]


class Outcome(TypedDict):
    rows: int
    returned: int
    review: int
    dropped: int
    superseded: int
    faults: dict[str, int]


class Handoff(NamedTuple):
    """The only way by which work passes from the extractor to the cleaner. It holds counts and no text."""

    id: Key[str]
    tenant: str
    table: str
    batch: str
    declaration: str  # a digest of the table's settings, as the extractor saw them
    attempt: int  # 1, or more for records that the cleaner sent back
    state: HandoffState
    created: datetime
    reader: Signature  # the extractor
    summary: Summary
    finished: datetime | None = None
    cleaner: Signature | None = None
    outcome: Outcome | None = None


handoffs = table("handoffs", Handoff, sa.Index(None, "table", "state"))


class HandoffDocument(NamedTuple):
    """What a hand-off says of one document. It stays while it is the latest word, and so tells what has been read."""

    handoff: Annotated[Key[str], column(child_of("handoffs.id"))]
    document: Annotated[Key[str], column(child_of("documents.id"), index=True)]
    version: int | None  # none where the document has gone
    content: str | None
    by_model: bool
    records: Annotated[list[Record], column(type_=_Records)]
    wordings: Annotated[list[str], column(server_default="[]")]  # each record's `wording`


handoff_documents = table("handoff_documents", HandoffDocument)


class TableRecord(NamedTuple):
    """Every document keeps its own records, so which one stands for a key is settled for each person when they look."""

    document: Annotated[Key[str], column(child_of("documents.id"))]
    table: Key[str]
    position: Key[int]
    id: str  # a keyed hash of what the record says, which an edit elsewhere leaves the same
    version: int
    content: str
    handoff: str
    state: RecordState
    key: str | None  # a keyed hash
    digest: str  # of the values
    start: int
    end: int
    data: dict[str, Value]  # the values, normalised
    cells: Annotated[dict[str, Cell], column(type_=_Cells)]  # the values as written, and where
    faults: dict[str, str]
    wording: Annotated[str, column(server_default="")]  # a digest of the text from start to end


table_records = table("table_records", TableRecord, sa.Index(None, "table", "key"))


class TableDecision(NamedTuple):
    record: Key[str]
    table: str
    document: Annotated[str, column(child_of("documents.id"), index=True)]
    action: Action
    corrections: dict[str, Corrected]
    originals: bytes  # encrypted: what the corrections' pseudonyms stand for
    beats: list[str]  # the digests of the rival records that the reviewer saw
    user: str | None
    time: datetime
    currencies: Annotated[dict[str, list[str]], column(server_default="{}")]  # what each corrected sign may mean
    confirmed: Annotated[list[str], column(server_default="[]")]  # the corrections that only keep what is written


table_decisions = table("table_decisions", TableDecision)


class FormerRecord(NamedTuple):
    """The trace of a record that a decision rests on and that has gone, by which its successor is found. No text."""

    record: Key[str]
    table: Indexed[str]
    document: Annotated[str, column(child_of("documents.id"), index=True)]
    version: int
    file_hash: str | None
    position: int
    start: int
    end: int
    wording: str  # a keyed hash
    digest: str  # of the values
    cells: dict[str, str]  # a keyed hash of each


former_records = table("former_records", FormerRecord)
