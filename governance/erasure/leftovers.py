"""What an erasure leaves alone although its requester may want it gone. Only a person can tell."""

from collections.abc import Sequence

import sqlalchemy as sa

from catalog.erasures.mentions import Mentions, marks_of, sieve
from catalog.schema.erasure import Marks
from catalog.schema.knowledge import Document, chunks, contents, documents, versions
from catalog.store import Catalog
from governance.erasure import subjects
from governance.erasure.receipt import Left, documents_with
from governance.text_removal import rewriting
from pipelines.indexing import erased_people
from pipelines.indexing.contents import Content
from privacy import vault
from ragtrail.common.text.characters import printable
from retrieval.likeness import NEAR, likeness

#: The share of word pairs from which a document that has gone may be an earlier draft. Unrelated texts share far less.
_DRAFT = 0.2


def of(catalog: Catalog, tenant: str, marks: Marks, subject: Sequence[str]) -> Left:
    if "spellings" not in marks:
        return _of_documents(catalog, tenant, marks["documents"]) if "documents" in marks else Left()
    names, mentions = [printable(value).strip() for value in subject], Mentions(catalog.keys, tenant, [marks])
    in_settings = any(mentions.find(catalog.settings_text().decode(errors="replace")))
    return Left(partly_named=_partly_named(catalog, tenant, names, mentions), in_settings=in_settings)


def _of_documents(catalog: Catalog, tenant: str, ids: Sequence[str]) -> Left:
    """A file that was renamed and edited at once is a new document, and its predecessor is known only by its text."""
    theirs = sa.select(versions.c.content).where(versions.c.document.in_(ids))
    others = sa.select(documents.c.id).select_from(documents.join(versions).join(contents))
    others = others.where(documents.c.tenant == tenant, documents.c.id.not_in(ids))
    gone = (documents.c.state == "deleted") | documents.c.source.not_in(catalog.settings.sources)
    passages = sa.select(chunks.c.key).where(chunks.c.content.in_(theirs))
    sharing = versions.c.content.in_(sa.select(chunks.c.content).where(chunks.c.key.in_(passages)))
    with catalog.read() as db:
        copies = set(db.scalars(others.where(versions.c.content.in_(theirs))))
        sketches = db.scalars(sa.select(contents.c.sketch).where(contents.c.id.in_(theirs))).all()
        similar = set(db.scalars(others.where(gone, sharing)))
        compared = others.add_columns(gone, contents.c.sketch)
        for document, is_gone, sketch in db.execute(compared.execution_options(yield_per=1000)):
            if any(likeness(sketch, each) >= (_DRAFT if is_gone else NEAR) for each in sketches):
                similar.add(document)
        return Left(copies=documents_with(db, copies), similar=documents_with(db, similar - copies))


def _partly_named(catalog: Catalog, tenant: str, names: Sequence[str], whole: Mentions) -> list[Document]:
    """A surname on its own may be someone else's, so it stays in a text that lacks the whole name."""
    from privacy.detection.names.chinese import familiar_surnames, surnames_of

    parts, surnames = erased_people.parts_of(names), surnames_of(names)
    if not (parts or surnames):
        return []
    partial, either = (
        Mentions(catalog.keys, tenant, [marks_of(catalog.keys, tenant, each, parts)]) for each in ((), surnames)
    )
    may_mention = sieve(parts | surnames)
    suspects = subjects.suspects(catalog, tenant, either, may_mention).texts
    reached = subjects.parts_by_document(catalog, whole, suspects)

    def is_in_text(content: Content) -> bool:
        left = content.changed(erased_people.of(content, whole).changed)
        restored = vault.restore(left.text, {name: value for name, value in left.originals.items() if value})
        return erased_people.holds_a_part(left, parts, partial) or not surnames.isdisjoint(familiar_surnames(restored))

    def is_in_name(row: Document) -> bool:
        path = catalog.keys.unseal(row.path)
        return may_mention(path) and partial.occur_in(subjects.erased_path(path, whole, reached.get(row.id, set())))

    texts = [name for name, content in rewriting.load(catalog, suspects) if is_in_text(content)]
    found = {document for document, _ in rewriting.holders(catalog, texts)}
    return [row for row in subjects.named_documents(catalog, tenant) if row.id in found or is_in_name(row)]
