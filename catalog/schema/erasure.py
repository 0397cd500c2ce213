"""What has been erased, so that it stays erased, and what retention counts from."""

from datetime import datetime
from typing import NamedTuple, TypedDict, final

from catalog.schema.base import Key, table
from ragtrail.results.governance.upkeep import ErasureKind


@final
class DocumentMarks(TypedDict):
    documents: list[str]  # their ids
    files: list[str]  # the hashes of their versions' files


@final
class SubjectMarks(TypedDict):
    """`catalog.erasures.mentions` explains these."""

    spellings: list[str]
    capitalised: list[str]
    openings: list[str]
    lengths: list[int]


@final
class UserMarks(TypedDict):
    user: str
    until: str  # a time


#: Keyed digests by which to recognise what was erased; never the thing itself.
Marks = DocumentMarks | SubjectMarks | UserMarks


class Erasure(NamedTuple):
    id: Key[str]
    tenant: str
    kind: ErasureKind
    time: datetime
    marks: Marks
    finished: datetime | None


erasures = table("erasures", Erasure)


class RemovedSource(NamedTuple):
    """Sources that are stored but not in ragtrail.yaml, and when a sync first found that."""

    tenant: Key[str]
    name: Key[str]
    since: datetime


removed_sources = table("removed_sources", RemovedSource)
