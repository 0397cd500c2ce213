"""What answering reads of the verified answers, and keeps up."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.database import count
from catalog.schema.knowledge import Document
from catalog.schema.verified import VerifiedAnswer, verified_answers, verified_uses
from catalog.store import Catalog
from catalog.verified.answers import STATE, WITH_DOCUMENTS, readable
from ragtrail.common.text.scrubbed import ScrubbedText

_ANY = sa.select(sa.exists().where(verified_answers.c.tenant == sa.bindparam("tenant")))


class Known(NamedTuple):
    id: str
    question: ScrubbedText
    model: str
    vector: bytes


def exist(catalog: Catalog) -> bool:
    return any(catalog.scalar(_ANY, {"tenant": each}) for each in catalog.settings.tenant_names)


def current(catalog: Catalog, identity: Identity) -> list[Known]:
    """Those that hold and that the identity may read, newest first. Most tenants have none, and pay one lookup."""
    if not catalog.scalar(_ANY, {"tenant": identity.tenant}):
        return []
    query = (
        rows.select(Known, verified_answers).select_from(WITH_DOCUMENTS).where(readable(identity), STATE == "current")
    )
    return rows.fetch(catalog, Known, query.order_by(verified_answers.c.time.desc()))


def whole(catalog: Catalog, known: Known) -> list[VerifiedAnswer]:
    """Empty if it has been removed since."""
    return rows.find(catalog, VerifiedAnswer, id=known.id)


def document_names(catalog: Catalog, row: VerifiedAnswer) -> list[str]:
    return [each.name for each in rows.find(catalog, Document, id=row.document)]


def set_vectors(catalog: Catalog, model: str, vectors: Iterable[tuple[Known, bytes]]) -> None:
    with catalog.write() as db:
        for known, vector in vectors:
            unchanged = sa.update(verified_answers).filter_by(id=known.id, question=known.question)
            db.execute(unchanged.values(model=model, vector=vector))


def is_public(catalog: Catalog, row: VerifiedAnswer) -> bool:
    anybody = replace(Identity.operator(catalog.settings, row.tenant), user="", is_operator=False, is_in_public=True)
    return bool(count(catalog, WITH_DOCUMENTS, verified_answers.c.id == row.id, readable(anybody)))


def of_sources(db: sa.Connection, answer_ids: Sequence[str]) -> set[str]:
    """Those of some recorded answers that gave a verified answer without a document."""
    at = verified_uses.c
    return set(db.scalars(sa.select(at.answer).where(at.answer.in_(answer_ids), at.source.is_not(None))))
