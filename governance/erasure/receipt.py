"""How far an erasure reaches, and what of that its requester is told."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.database import in_groups
from catalog.schema.erasure import Erasure
from catalog.schema.knowledge import Document, documents
from ragtrail.results.governance.upkeep import Erased, ErasureKind, Leftover, Receipt


@dataclass(frozen=True, slots=True)
class Extent:
    documents: Sequence[tuple[Document, Erased]] = ()
    counts: Mapping[str, int] = field(default_factory=dict)  # of each other kind of stored text
    with_files_left: Sequence[Document] = ()  # of those that uploads have replaced


class Left(NamedTuple):
    copies: Sequence[Document] = ()  # documents that have the same text, and keep it
    similar: Sequence[Document] = ()
    partly_named: Sequence[Document] = ()
    in_settings: bool = False


def describe(
    identity: Identity,
    kind: ErasureKind,
    left: Left,
    former_tenants: list[str],
    extent: Extent,
    record: Erasure | None = None,
    *,
    files_rewritten: bool | None = None,
) -> Receipt:
    """An administrator erases from the whole tenant, but is told only of what they may see."""

    def names(found: Iterable[Document]) -> list[str]:
        return sorted(row.name for row in found if identity.may_read(row))

    others = dict(extent.counts)
    answers = others.pop("answers", 0)
    # A count for any words at all would tell an auditor what the answers that are withheld from them say.
    may_count = identity.is_operator if kind == "subject" else identity.has("auditor")
    return Receipt(
        id=record.id if record else None,
        time=record.time if record else None,
        erased=record is not None,
        files_rewritten=files_rewritten,
        kind=kind,
        tenant=identity.tenant,
        former_tenants=former_tenants,
        documents=sorted((each for row, each in extent.documents if identity.may_read(row)), key=lambda e: e.document),
        answers=answers if may_count else None,
        derived=others if identity.is_operator else {},
        copies=names(left.copies),
        leftovers=[
            *(Leftover(document=name, reason="similar text") for name in names(left.similar)),
            *(Leftover(document=name, reason="part of the name") for name in names(left.partly_named)),
            *(Leftover(document=name, reason="replaced file") for name in names(extent.with_files_left)),
        ],
        in_settings=left.in_settings and identity.is_operator,
    )


def documents_with(db: sa.Connection, ids: Iterable[str]) -> list[Document]:
    return [row for group in in_groups(ids) for row in rows.find(db, Document, documents.c.id.in_(group))]
