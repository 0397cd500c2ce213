"""Keeping a verified answer with its document when the file is renamed."""

import sqlalchemy as sa

from catalog import rows
from catalog.audit import chain
from catalog.documents import indexes
from catalog.schema.knowledge import Version, batches, documents, versions
from catalog.schema.verified import VerifiedAnswer, verified_answers
from catalog.store import Catalog
from catalog.verified.answers import UNCHANGED, WITH_DOCUMENTS

_LEFT_BEHIND = sa.select(verified_answers).select_from(WITH_DOCUMENTS).where(documents.c.state == "deleted", UNCHANGED)


def follow(catalog: Catalog) -> None:
    """Only to the source's one file with the same bytes that came as the old one went, or later: not to a copy."""
    for row in rows.fetch(catalog, VerifiedAnswer, _LEFT_BEHIND):
        with catalog.write() as db:
            last = sa.select(versions).select_from(indexes.NEWEST).where(documents.c.id == row.document)
            if len(found := _successors(db, row, rows.one(db, Version, last))) == 1:
                moved = {"document": found[0].document, "version": found[0].number}
                db.execute(sa.update(verified_answers).filter_by(id=row.id, time=row.time).values(moved))
                kind = "verified answer moved"
                chain.append(catalog.keys, db, kind, tenant=row.tenant, user=None, subject=row.id, **moved)


def _successors(db: sa.Connection, row: VerifiedAnswer, last: Version) -> list[Version]:
    query = sa.select(versions).select_from(indexes.NEWEST.join(batches, batches.c.id == versions.c.batch))
    query = query.where(documents.c.tenant == row.tenant, documents.c.source == row.source, indexes.SERVED)
    same = (documents.c.file_hash == last.file_hash, versions.c.file_hash == last.file_hash)
    return rows.fetch(db, Version, query.where(*same, batches.c.finished >= last.ended)) if last.ended else []
