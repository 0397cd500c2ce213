"""Where a document or an answer came from, and what became of it."""

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.documents import indexes, names
from catalog.schema.audit import answer_passages, answers
from catalog.schema.knowledge import Source, chunks, contents, documents, sources, versions
from catalog.store import Catalog
from governance.audit import fates
from governance.audit.answers import audit, sync_batches
from governance.impact.answers import visible_to
from ragtrail.results.governance import lineage as results


def of_document(catalog: Catalog, identity: Identity, name: str) -> results.DocumentLineage:
    """Its source, and each version with the batch that made it and the answers that cited it."""
    with catalog.read() as db:
        identity = identity.with_retired_sources(db)
        document, index = names.find(catalog.keys, db, identity, name), indexes.active(db)
        return results.DocumentLineage(
            document=document.name,
            tenant=document.tenant,
            document_id=document.id,
            state=document.state,
            moved_to=fates.renamed_to(db, identity, document.id) if document.state == "deleted" else None,
            version=document.version,
            owner=document.owner,
            problem=document.problem,
            retired=document.retired,
            readers=list(document.readers) if identity.has("auditor") else None,
            has_rights=document.rights is not None,
            source=_source(catalog, db, identity, document.source),
            index=results.TracedIndex.model_validate(index) if index else None,
            versions=_versions(db, identity, document.id, index.chunking if index else None),
        )


def _versions(
    db: sa.Connection, identity: Identity, document: str, chunking: str | None
) -> list[results.TracedVersion]:
    at = answer_passages.c
    cut = sa.select(sa.func.count()).where(chunks.c.content == versions.c.content, chunks.c.chunking == chunking)
    cited = sa.select(sa.func.count(at.answer.distinct())).join(answers)
    cited = cited.join(documents, documents.c.id == at.document).where(visible_to(identity))
    cited = cited.where(at.document == document, at.version == versions.c.number, at.citation.is_not(None))
    counts = (cut.scalar_subquery().label("chunks"), cited.scalar_subquery().label("answers"))
    query = sa.select(versions, contents.c.format, contents.c.pii, *counts).outerjoin(contents)
    found = db.execute(query.where(versions.c.document == document).order_by(versions.c.number.desc())).all()
    made_by = sync_batches(db, {row.batch for row in found})
    return [
        results.TracedVersion.model_validate(
            dict(row._asdict(), batch=made_by[row.batch], version=row.number, stored=bool(row.content))
        )
        for row in found
    ]


def _source(catalog: Catalog, db: sa.Connection, identity: Identity, name: str) -> results.TracedSource:
    stored = rows.one(db, Source, sa.select(sources).filter_by(tenant=identity.tenant, name=name))
    owner = settings.owner if (settings := catalog.settings.sources.get(name)) else None
    return results.TracedSource(name=name, system=stored.system, owner=owner, last_sync=stored.last_success)


def of_answer(catalog: Catalog, identity: Identity, answer_id: str) -> results.AnswerLineage:
    """Each citation that the viewer may read, with its version, batch and source."""
    record = audit(catalog, identity, answer_id)
    with catalog.read() as db:
        origins = {name: _source(catalog, db, identity, name) for name in {each.source for each in record.batches}}
    made_by = {each.id: {"batch": each, "source": origins[each.source]} for each in record.batches}
    citations = [results.TracedCitation.model_validate(dict(each) | made_by[each.batch]) for each in record.citations]
    return results.AnswerLineage.model_validate(dict(record, citations=citations))
