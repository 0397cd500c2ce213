"""Statements of two documents that disagree, and what their owners have decided. No words are kept here."""

from datetime import datetime
from typing import Annotated, NamedTuple

import sqlalchemy as sa

from catalog.schema.base import Indexed, Key, child_of, column, table
from ragtrail.results.governance.conflicts import ConflictState, Difference


class Comparison(NamedTuple):
    """How far a document has been compared with the others."""

    document: Annotated[Key[str], column(child_of("documents.id"))]
    content: str | None  # the text whose passages have been; none if none has
    due: Indexed[bool]  # it has changed since


comparisons = table("comparisons", Comparison)


class SpotCheck(NamedTuple):
    """A passage that an answer compared while documents were waiting. Any change of a document voids all of these."""

    document: Annotated[Key[str], column(child_of("documents.id"))]
    version: Key[int]
    start: Key[int]
    end: Key[int]
    is_clear: bool


spot_checks = table("spot_checks", SpotCheck)


class Conflict(NamedTuple):
    id: Key[str]
    tenant: str
    difference: Difference
    state: ConflictState
    changed: datetime  # when it was found, or last decided


conflicts = table("conflicts", Conflict, sa.Index(None, "tenant", "state", "changed"))


class Side(NamedTuple):
    conflict: Annotated[Key[str], column(child_of("conflicts.id"))]
    number: Key[int]  # 1 or 2
    document: Annotated[str, column(child_of("documents.id"))]
    statement: str  # a keyed hash of its words, by which it is found again after an edit
    start: int | None  # none once its document no longer has it; stale while the document's comparison is due
    end: int | None
    superseded: bool = False


sides = table("conflict_sides", Side, sa.Index(None, "document", "statement"))
