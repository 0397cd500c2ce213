"""Keeping a document out of searches and answers, while its file and its versions stay."""

import sqlalchemy as sa

from catalog.access.identity import Identity
from catalog.audit import chain
from catalog.documents import indexes, names
from catalog.schema.base import now
from catalog.schema.knowledge import Document, documents, versions
from catalog.store import Catalog
from governance.documents import listing
from governance.impact import judging
from pipelines.indexing import rebuilding
from pipelines.sync import source_lock
from pipelines.tables import updating
from ragtrail.common.errors import ForbiddenError, UsageError
from ragtrail.results.owners.documents import ManagedDocument


def set_retired(catalog: Catalog, identity: Identity, name: str, *, retired: bool) -> ManagedDocument:
    """Doing it twice changes nothing."""
    document = _find(catalog, identity, name)
    if retired:
        with catalog.write() as db:
            _record(catalog, db, identity, document.id, retired=True)
    else:
        _bring_back(catalog, identity, document)
    judging.follow_document(catalog, document.id)
    updating.update(catalog, document.source)
    with catalog.read() as db:
        if (found := listing.described(catalog, db, identity, document.id).get(document.id)) is None:
            raise UsageError("That document has just left its source.")
        return found


def _find(catalog: Catalog, identity: Identity, name: str) -> Document:
    with catalog.read() as db:
        document = names.find(catalog.keys, db, identity, name)
    if document.source not in listing.managed_sources(catalog, identity):
        raise ForbiddenError("Retiring a document is for its owner and the admins.")
    if document.state != "present" or not (document.version or document.problem):
        raise UsageError("That document is not in its source now.")
    return document


def _bring_back(catalog: Catalog, identity: Identity, document: Document) -> None:
    """The index may have been rebuilt with another model meanwhile, and without this document."""
    newest = sa.select(versions.c.content).select_from(indexes.NEWEST).where(documents.c.id == document.id)
    with source_lock(catalog, document.source), rebuilding.prepared(catalog, catalog.scalars(newest).all()) as (db, _):
        _record(catalog, db, identity, document.id, retired=False)


def _record(catalog: Catalog, db: sa.Connection, identity: Identity, document: str, *, retired: bool) -> None:
    change = sa.update(documents).filter_by(id=document).where(documents.c.retired.is_(None) == retired)
    if db.execute(change.values(retired=now() if retired else None)).rowcount:
        indexes.enqueue(db, [document])
        kind = "document retired" if retired else "document reinstated"
        chain.append_by(catalog.keys, db, identity, kind, "document", document=document)
