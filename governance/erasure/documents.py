"""Erasing a document: every version, its name, and the text of the answers that drew on it."""

import sqlalchemy as sa

from catalog.access.identity import Identity
from catalog.database import count
from catalog.documents import indexes, names
from catalog.erasures import records
from catalog.schema.erasure import DocumentMarks
from catalog.schema.knowledge import Document, batch_files, contents, documents, versions
from catalog.store import Catalog
from governance import text_removal
from governance.erasure import replaced_files
from governance.erasure.receipt import Extent, documents_with
from governance.text_removal.contract import ErasedDocuments
from governance.text_removal.tables import TableDecisions, TableRecords
from ragtrail.results.governance.upkeep import Erased


def marks(catalog: Catalog, identity: Identity, name: str) -> DocumentMarks:
    with catalog.read() as db:
        ids = _with_former_names(catalog, db, identity, names.find(catalog.keys, db, identity, name))
        hashed = (sa.select(table.c.file_hash).where(table.c.document.in_(ids)) for table in (versions, batch_files))
        files = db.scalars(sa.union(*hashed, sa.select(documents.c.file_hash).where(documents.c.id.in_(ids))))
        blank = names.blank_files(db, versions.c.document.in_(ids))
        return {"documents": ids, "files": sorted(set(filter(None, files)) - blank)}


def _with_former_names(catalog: Catalog, db: sa.Connection, identity: Identity, document: Document) -> list[str]:
    """Renaming a file or its source leaves behind a document whose last text is the new one's first."""
    configured = catalog.settings.sources
    left = (documents.c.source == document.source) & (documents.c.state == "deleted")
    left |= (documents.c.source != document.source) & documents.c.source.not_in(configured)
    ids, first = [document.id], versions.alias()
    while True:
        began = sa.select(first.c.content).join(contents).where(first.c.document.in_(ids), first.c.number == 1)
        former = sa.select(documents.c.id).select_from(indexes.NEWEST).where(identity.readable(), left)
        former = former.where(versions.c.content.in_(began.where(contents.c.text != "")), documents.c.id.not_in(ids))
        if not (found := db.scalars(former).all()):
            return ids
        ids += found


def reach(catalog: Catalog, tenant: str, marks: DocumentMarks, carry_out: bool) -> Extent:
    with catalog.read() as db:
        rows, with_text = documents_with(db, marks["documents"]), versions.c.content.is_not(None)
        counted = [(row, count(db, versions, versions.c.document == row.id, with_text)) for row in rows]
    erased = ErasedDocuments(tenant, {row.id: row.name for row in rows})
    counts = text_removal.remove(catalog, erased, carry_out=carry_out)  # first, while the names are still known
    files = replaced_files.erase_documents(catalog, rows, carry_out=carry_out)
    if carry_out:
        with catalog.write() as db:
            records.leave_tombstones(catalog.keys, db, list(erased.names))
        # A table run may have stored records of them meanwhile. From here on it cannot.
        text_removal.remove(catalog, erased, carry_out=True, kinds=[TableRecords(), TableDecisions()])
    listed = [(row, Erased(document=row.name, versions=number)) for row, number in counted]
    return Extent(listed, {**counts, **files.counts}, files.left)
