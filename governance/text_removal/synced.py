"""What connectors leave beside the documents. All of it is encrypted, and the next sync brings back what may stay."""

import sqlalchemy as sa

from catalog.documents.labels import Label
from catalog.schema.knowledge import Document, documents
from catalog.schema.synced import StateItem, StoredPrincipal, principals, source_state
from catalog.store import Catalog
from governance.text_removal.contract import Edit, Edits, Expiry, Rewrite, StoredText


class Labels(StoredText):
    columns = (documents.c.label,)

    def rewrite(self, catalog: Catalog, rewrite: Rewrite) -> Edits:
        changed = set(rewrite.documents)  # their titles may hold a part of the name

        def revise(row: Document) -> Document:
            if erased := rewrite.erased:
                goes = row.id in changed or erased.occur_in(Label.of(catalog.keys, row.label).text)
            else:  # no listing will say what the stricter policy finds in it
                goes = row.state != "present"
            return row._replace(label=None) if goes else row

        yield Edit("titles", Document, (documents.c.tenant == rewrite.tenant) & documents.c.label.is_not(None), revise)

    def expire(self, catalog: Catalog, expiry: Expiry) -> Edits:
        if expiry.documents:
            labelled, going = (documents.c.tenant == expiry.tenant) & documents.c.label.is_not(None), expiry.documents
            yield Edit(None, Document, labelled, lambda row: row._replace(label=None) if row.id in going else row)


class RemotePeople(StoredText):
    """An erased person keeps their rights, which are stored under a keyed hash."""

    columns = (principals.c.name,)

    def rewrite(self, catalog: Catalog, rewrite: Rewrite) -> Edits:
        if erased := rewrite.erased:

            def revise(row: StoredPrincipal) -> StoredPrincipal:
                return row._replace(name=None) if row.name and erased.occur_in(catalog.keys.unseal(row.name)) else row

            yield Edit("remote_people", StoredPrincipal, principals.c.tenant == rewrite.tenant, revise)


class SourceState(StoredText):
    columns = (source_state.c.item,)

    def rewrite(self, catalog: Catalog, rewrite: Rewrite) -> Edits:
        if erased := rewrite.erased:

            def revise(row: StateItem) -> StateItem | None:
                return None if erased.occur_in(catalog.keys.unseal(row.item)) else row

            yield Edit(None, StateItem, source_state.c.tenant == rewrite.tenant, revise)

    def expire(self, catalog: Catalog, expiry: Expiry) -> Edits:
        """Only the connector knows which of its items tell of a document."""
        if going := set(expiry.documents):
            places = catalog.execute(sa.select(documents.c.id, documents.c.source).filter_by(tenant=expiry.tenant))
            theirs = source_state.c.source.in_({source for document, source in places if document in going})
            yield Edit(None, StateItem, (source_state.c.tenant == expiry.tenant) & theirs)
