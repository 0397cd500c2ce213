"""Sources, batches, documents, their versions and what is derived from them."""

from datetime import datetime
from typing import Annotated, Literal, NamedTuple

import sqlalchemy as sa
from typing_extensions import TypedDict

from catalog.schema.base import Big, Indexed, Key, Readers, Serial, child_of, column, table
from ragtrail.common.text.scrubbed import ScrubbedText


class Fact(NamedTuple):
    name: Key[str]
    value: str


facts = table("facts", Fact)


class Source(NamedTuple):
    tenant: Key[str]
    name: Key[str]
    system: Annotated[str, column(default="")]
    access_key: Annotated[str, column(default="")]  # a digest of the rules that the documents' readers reflect
    policy_key: Annotated[str, column(default="")]  # a digest of the PII policy that all stored text has passed
    place: str | None  # a keyed hash of where it lay at its last sync
    last_batch: str | None  # the only batch that may publish
    last_attempt: datetime | None
    last_success: datetime | None
    error: str | None
    rights_key: Annotated[str, column(server_default="")] = ""  # a digest of its own rights; empty if it has none
    rights_checked: datetime | None = None
    rights_error: str | None = None


sources = table("sources", Source)


Step = Literal["files", "deduplicated", "scrubbed", "chunks", "indexed"]
Trigger = Literal["command", "dagster", "kafka"]  # the API counts as a command


class Counts(TypedDict, total=False):
    """What one step of a batch did. These reach Dagster's history, so they hold no text or name of a document."""

    rescrubbed: int  # from here on, the step "files"
    files: int
    to_read: int
    excluded: dict[str, int]  # by reason
    gaps: dict[str, int]  # parts that could not be listed, by reason
    hashed: int  # "deduplicated"
    duplicates: int
    read: int  # "scrubbed"
    unreadable: int
    values: dict[str, int]  # of personal data, by type
    shares: int  # done by workers
    chunks: int  # "chunks"
    added: int  # "indexed"
    changed: int
    deleted: int
    chunks_embedded: int
    partly_read: int
    held: int
    unchanged: int  # both "files" and "indexed"
    failed: int
    seconds: float  # every step


class Batch(NamedTuple):
    id: Key[str]
    tenant: str
    source: str
    trigger: Trigger
    state: Literal["running", "done", "failed"]
    started: datetime
    finished: datetime | None
    steps: Annotated[dict[Step, Counts], column(default={})]  # the finished ones, in order
    error: str | None


batches = table("batches", Batch, sa.Index(None, "tenant", "source", "started"))


DocumentState = Literal["present", "deleted", "erased"]


class Document(NamedTuple):
    id: Key[str]  # a keyed hash of tenant, source and real path
    tenant: str
    source: str
    path: bytes  # encrypted
    name: ScrubbedText  # SOURCE/PATH
    state: DocumentState
    version: int | None  # the newest; none until the file has been read once
    owner: str
    readers: Readers
    own_readers: Readers | None  # from a row's readers column
    granted_by: Annotated[str, column(server_default="")] = ""  # these three are explained in catalog.access.holds
    ceiling: Readers | None = None
    awaits: str | None = None
    stamp: Annotated[str, column(default="")] = ""  # the listing entry, parser and policy at the last finished read
    file_hash: Indexed[str | None] = None
    outdated: Annotated[bool, column(default=False)] = False  # the source holds something newer than `version`
    problem: str | None = None
    retired: datetime | None = None  # since when its owner has kept it out of answers

    rights: str | None = None  # the access list that a reader must meet as well, if its source has rights
    next_rights: str | None = None  # wider ones, which wait for the version with the next stamp
    next_stamp: str | None = None
    label: bytes | None = None  # encrypted: the title and link that its source gives it


documents = table("documents", Document, sa.Index(None, "tenant", "source"), sa.Index(None, "name"))


class ExcludedFile(NamedTuple):
    """A file or folder that its source's last sync left out."""

    id: Key[str]  # that which it would have as a document
    tenant: str
    source: str
    path: bytes  # encrypted
    reason: str


excluded_files = table("excluded_files", ExcludedFile, sa.Index(None, "tenant", "source"))


class BatchFile(NamedTuple):
    """The work list of a batch, which is how its steps pass files to one another."""

    batch: Annotated[Key[str], column(child_of("batches.id"))]
    document: Key[str]
    gone: Annotated[bool, column(default=False)]
    stamp: Annotated[str, column(default="")]
    size: Annotated[Big, column(default=0)]
    modified: datetime | None
    file_hash: str | None
    reading: str | None
    problem: str | None


batch_files = table("batch_files", BatchFile, sa.Index(None, "batch", "reading"))


class Content(NamedTuple):
    id: Key[str]  # a keyed hash of the tenant and everything here, so equal documents share one row
    tenant: str
    format: str
    pages: list[int]  # the offset at which each begins
    pii: dict[str, int]  # counts by type
    sketch: bytes  # MinHash
    text: ScrubbedText  # this and the next come last, because SQLite reads a row from its start
    grids: bytes | None  # encrypted, since they hold the cells' exact values


contents = table("contents", Content)


class Reading(NamedTuple):
    """What a file's bytes gave under one parser version and PII policy."""

    id: Key[str]
    content: Annotated[str, column(child_of("contents.id"), index=True)]
    modified: datetime | None
    url: bytes | None  # encrypted
    warning: str | None


readings = table("readings", Reading)


class Version(NamedTuple):
    document: Annotated[Key[str], column(child_of("documents.id"))]
    number: Key[int]
    content: Annotated[str | None, column(sa.ForeignKey("contents.id"), index=True)]  # none once the text is removed
    batch: Indexed[str]
    created: datetime
    ended: Indexed[datetime | None]  # when it was replaced, or its file deleted
    modified: datetime
    file_hash: str | None
    url: bytes | None  # encrypted


versions = table("versions", Version)


class Chunk(NamedTuple):
    content: Annotated[Key[str], column(child_of("contents.id"))]
    chunking: Key[str]
    start: Key[int]
    end: int
    key: str  # a keyed hash of heading, context and text: what an edit elsewhere leaves the same
    vector: Indexed[str]  # a keyed hash of the tenant and the text to embed
    heading: ScrubbedText
    context: ScrubbedText
    page: int | None
    text: ScrubbedText


chunks = table("chunks", Chunk, sa.Index(None, "key", "content", "chunking"))


class Vector(NamedTuple):
    key: Key[str]
    model: Key[str]
    vector: bytes


vectors = table("vectors", Vector)


class ModelWeights(NamedTuple):
    """Which weights made the stored vectors."""

    model: Key[str]  # as `models.embedder` names it
    weights: str  # a commit on the hub, or a hash of a folder's files


model_weights = table("model_weights", ModelWeights)


class Index(NamedTuple):
    id: Key[str]
    active: bool
    model: str
    chunking: str
    chunk_tokens: int
    dimensions: int
    server: str | None  # the `storage.qdrant` setting that it was built for
    built_points: Annotated[int, column(default=0)]
    later_points: Annotated[int, column(default=0)]


indexes = table("indexes", Index)


class QueueEntry(NamedTuple):
    number: Key[Serial]
    index: Annotated[str, column(child_of("indexes.id"))]  # type: ignore[assignment]
    document: str
    tags_only: bool


index_queue = table("index_queue", QueueEntry, sa.Index(None, "index", "number"), sqlite_autoincrement=True)


class TermTally(NamedTuple):
    """An index whose keyword terms are counted here. `retrieval.index.term_counts` explains these three tables."""

    index: Annotated[Key[str], column(child_of("indexes.id"))]  # type: ignore[assignment]
    revision: Big  # changes whenever the counts do
    uncounted: list[str]  # the points that are being written


term_tallies = table("term_tallies", TermTally)


class Audience(NamedTuple):
    index: Annotated[Key[str], column(child_of("indexes.id"))]  # type: ignore[assignment]
    number: Key[Big]
    tags: str  # tenant, source and readers, as JSON
    points: int


audiences = table("audiences", Audience)


class TermCount(NamedTuple):
    index: Annotated[Key[str], column(child_of("indexes.id"))]  # type: ignore[assignment]
    audience: Key[Big]
    term: Key[Big]  # a keyed hash
    points: int


term_counts = table("term_counts", TermCount, sqlite_with_rowid=False)


class Pseudonym(NamedTuple):
    digest: Key[str]  # a keyed hash of tenant, type and value
    tenant: str
    pseudonym: str


pseudonyms = table("pseudonyms", Pseudonym, sa.UniqueConstraint("pseudonym", "tenant"))


class VaultEntry(NamedTuple):
    """Each document's own spelling of a value, so that restoring one passage draws on no other document."""

    content: Annotated[Key[str], column(child_of("contents.id"))]
    pseudonym: Indexed[Key[str]]
    value: bytes | None  # encrypted; none for cards and secrets


vault = table("vault", VaultEntry)
