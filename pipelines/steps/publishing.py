"""Step five: embed, and move each document to its new version in one transaction."""

from collections.abc import Mapping, Sequence
from typing import Literal

import sqlalchemy as sa

from catalog import rows
from catalog.access import readers
from catalog.access.rules import SYNCED
from catalog.audit import chain
from catalog.database import in_groups
from catalog.documents import indexes
from catalog.schema import knowledge
from catalog.schema.base import now
from catalog.schema.knowledge import Counts, batch_files, chunks, documents, readings, sources, versions
from pipelines.batch import Batch, WorkFile
from pipelines.indexing import contents, housekeeping, rebuilding
from pipelines.sources.location import place
from pipelines.sources.nesting import place_digest
from pipelines.steps.chunks import contents_of
from ragtrail.common import progress
from retrieval.projection import Projection

Outcome = Literal["added", "changed", "unchanged", "failed"]

_WITH_WARNING = sa.select(readings.c.id).where(readings.c.warning.is_not(None))


def run(batch: Batch, projection: Projection) -> Counts:
    if batch.count(~batch_files.c.gone):
        from pipelines.steps import moves

        moves.hold(batch)
    counts = Counts(added=0, changed=0, deleted=_delete(batch), unchanged=0, failed=0)
    counts["chunks_embedded"] = rebuilding.follow_settings(batch.catalog, projection)
    with progress.task("Embedding", _chunks_to_embed(batch)) as advance:
        for group in batch.files(~batch_files.c.gone):
            with rebuilding.prepared(batch.catalog, contents_of(batch, group), advance) as (db, embedded):
                batch.claim(db)
                counts["chunks_embedded"] += embedded
                for outcome in _publish(batch, db, group):
                    counts[outcome] += 1
    counts["partly_read"] = batch.count(batch_files.c.reading.in_(_WITH_WARNING))
    counts["held"] = _conclude(batch)
    rebuilding.settle(batch.catalog, projection)
    housekeeping.after(batch)
    return counts


def _conclude(batch: Batch) -> int:
    """Record where the source now lies, and return how many of its documents are held."""
    with batch.catalog.write() as db:
        batch.claim(db)
        readers.after_publishing(batch.catalog.keys, db, batch.rules)
        where = place(batch.rules.source, batch.catalog.home)
        db.execute(sa.update(sources).where(batch.rules.row).values(place=where and place_digest(batch.catalog, where)))
        return len(readers.held(batch.catalog.keys, db, batch.rules))


def _chunks_to_embed(batch: Batch) -> int:
    recipe = contents.wanted_recipe(batch.catalog.settings)
    read = sa.select(readings.c.content).join(batch_files, batch_files.c.reading == readings.c.id).where(batch.mine)
    count = sa.select(sa.func.count(chunks.c.vector.distinct()))
    return batch.catalog.scalar(count.where(chunks.c.content.in_(read), contents.unembedded(recipe))) or 0


def _delete(batch: Batch) -> int:
    with batch.catalog.write() as db:
        batch.claim(db)
        change = sa.update(documents).where(batch.gone, documents.c.state == "present")
        change = change.values(state="deleted", problem=None).returning(documents.c.id, documents.c.version)
        served = {document: version for document, version in db.execute(change) if version}
        indexes.enqueue(db, list(served))
        for group in in_groups(served):
            _end_versions(db, group)
            _audit(batch, db, "versions ended", {document: served[document] for document in group})
    return len(served)


def _audit(batch: Batch, db: sa.Connection, kind: str, numbers: Mapping[str, object]) -> None:
    """`numbers` are the versions', by their documents' ids."""
    if numbers:
        details = {"source": batch.rules.name, "batch": batch.id, "versions": numbers}
        chain.append(batch.catalog.keys, db, kind, tenant=batch.tenant, user=None, subject="documents", **details)


def _end_versions(db: sa.Connection, ids: Sequence[str]) -> None:
    db.execute(sa.update(versions).where(versions.c.document.in_(ids), versions.c.ended.is_(None)).values(ended=now()))


def _publish(batch: Batch, db: sa.Connection, files: Sequence[WorkFile]) -> list[Outcome]:
    ids = [file.document for file in files]
    # Read inside the transaction, so that a document erased a moment ago is not brought back.
    known = {row.id: row for row in rows.find(db, knowledge.Document, documents.c.id.in_(ids))}
    newest = sa.select(versions).select_from(indexes.NEWEST).where(documents.c.id.in_(ids))
    current = {row.document: row for row in rows.stream(db, knowledge.Version, newest)}
    wanted = sa.select(readings).where(readings.c.id.in_([file.reading for file in files]))
    read: dict[str | None, knowledge.Reading] = {row.id: row for row in rows.stream(db, knowledge.Reading, wanted)}
    outcomes, published, retagged = {}, {}, []
    for file in files:
        if (document := known[file.document]).state != "erased":
            outcome, change = _outcome(batch, db, file, document, current.get(document.id), read.get(file.reading))
            if outcome != "failed" and (rights := _rights(document, file)) != document.rights:
                change = {**change, "rights": rights}
                retagged += [document.id] * (outcome == "unchanged")
            db.execute(sa.update(documents).where(documents.c.id == document.id), change)
            outcomes[document.id] = outcome
            if outcome in {"added", "changed"}:
                published[document.id] = change["version"]
    _audit(batch, db, "versions published", published)
    indexes.enqueue(db, list(published))
    indexes.enqueue(db, retagged, tags_only=True)
    return list(outcomes.values())


def _rights(document: knowledge.Document, file: WorkFile) -> str | None:
    """Wider rights have waited for the version with which they were listed."""
    if document.own_readers != SYNCED:
        return None
    return document.next_rights if document.next_stamp == file.stamp else document.rights


def _outcome(
    batch: Batch,
    db: sa.Connection,
    file: WorkFile,
    document: knowledge.Document,
    version: knowledge.Version | None,
    reading: knowledge.Reading | None,
) -> tuple[Outcome, Mapping[str, object]]:
    served = version if document.state == "present" else None
    if reading is None:
        problem = file.problem or "it changed while it was being read; the next sync tries again"
        failure = {"problem": problem, "stamp": file.stamp if file.problem else "", "outdated": served is not None}
        # A deleted document that returns unreadable must not bring its old text back into search.
        return "failed", failure | {"state": "present", "version": served and served.number}
    change = {"stamp": file.stamp, "file_hash": file.file_hash, "outdated": False, "problem": reading.warning}
    keys = batch.catalog.keys
    same_link = served and (served.url and keys.unseal(served.url)) == (reading.url and keys.unseal(reading.url))
    if served and same_link and served.content == reading.content and reading.modified in {None, served.modified}:
        return "unchanged", change
    last = db.scalar(sa.select(sa.func.max(versions.c.number)).where(versions.c.document == document.id)) or 0
    file_hash, modified = file.file_hash, file.modified or now()
    if served and document.file_hash == file.file_hash:  # only read anew, so it stands for the same edition
        file_hash, modified = served.file_hash, served.modified
    times = (now(), None, reading.modified or modified)  # created, ended and modified
    new = knowledge.Version(document.id, last + 1, reading.content, batch.id, *times, file_hash, reading.url)
    if last:
        _end_versions(db, [document.id])
    db.execute(sa.insert(versions), new._asdict())
    return "changed" if served else "added", change | {"state": "present", "version": last + 1}
