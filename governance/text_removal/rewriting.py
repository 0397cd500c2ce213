"""Taking text out of stored versions and the answers that drew on them, as a stricter policy or an erasure requires."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import NamedTuple

import sqlalchemy as sa

from catalog import rows
from catalog.audit import answers
from catalog.database import in_groups
from catalog.documents import indexes
from catalog.erasures.screening import Change
from catalog.schema import knowledge
from catalog.schema.audit import answer_passages
from catalog.schema.knowledge import Document, contents, documents, readings, vault, versions
from catalog.store import Catalog
from catalog.tables import former_records
from pipelines.indexing import rebuilding
from pipelines.indexing.contents import Content
from privacy.scrubber import Scrubbed, Scrubber
from ragtrail.common import progress
from ragtrail.common.text.replacing import replacer
from ragtrail.common.text.scrubbed import ScrubbedText


class Swap(NamedTuple):
    old_id: str
    old: Content
    changed: Scrubbed
    in_answers: Change  # for those that were recorded after the other stored text had been seen to


def lock(catalog: Catalog) -> AbstractContextManager[None]:
    """One rewrite at a time: else one could store a copy of a text that the other has just been through."""
    return catalog.lock("rewriting")


def name_of(catalog: Catalog, scrubber: Scrubber, document: Document, path: str | None = None) -> ScrubbedText:
    path = catalog.keys.unseal(document.path) if path is None else path
    return scrubber.document_name(document.source, path)


def holders(catalog: Catalog, content_ids: Iterable[str], *among: sa.ColumnElement[bool]) -> list[tuple[str, str]]:
    """The document and the text of each version that has one of these texts."""
    query = sa.select(versions.c.document, versions.c.content).where(*among)
    with catalog.read() as db:
        found = (db.execute(query.where(versions.c.content.in_(group))) for group in in_groups(content_ids))
        return [(document, content) for group in found for document, content in group]


def load(catalog: Catalog, ids: Collection[str]) -> Iterator[tuple[str, Content]]:
    """Those of the texts that still exist. No transaction is open while the caller has one."""
    with progress.task("Going through stored text", len(ids)) as advance:
        for group in in_groups(ids, 50):
            with catalog.read() as db:
                found = rows.fetch(db, knowledge.Content, sa.select(contents).where(contents.c.id.in_(group)))
                kept: dict[str, dict[str, str | None]] = {row.id: {} for row in found}
                for content, pseudonym, value in db.execute(sa.select(vault).where(vault.c.content.in_(group))):
                    kept[content][pseudonym] = value and catalog.keys.unseal(value)
            yield from ((row.id, Content.stored(catalog.keys, row, kept[row.id])) for row in found)
            advance(len(group))


def replace(catalog: Catalog, tenant: str, swap: Swap, kind: str, scope: sa.ColumnElement[bool] | None = None) -> None:
    """Put the changed text in place of the old, in the versions in `scope` or else everywhere, and in their answers.

    The old text stays in the database until `housekeeping.purge`.
    """
    old_id, changed, new = swap.old_id, swap.changed, swap.old.changed(swap.changed)
    row = new.row(catalog.keys, tenant)
    while True:
        with catalog.write() as db:
            new.store(catalog.keys, db, row)
        with rebuilding.prepared(catalog, [row.id]) as (db, _):
            if not db.scalar(sa.select(sa.exists().where(contents.c.id == row.id))):
                continue  # a sync has swept it away as unused
            if scope is None:
                db.execute(sa.update(readings).where(readings.c.content == old_id).values(content=row.id))
            holding = sa.update(versions).where(versions.c.content == old_id, sa.true() if scope is None else scope)
            holding = holding.values(content=row.id).returning(versions.c.document, versions.c.number)
            swapped = db.execute(holding).all()
            former_records.text_rewritten(catalog.keys, db, swapped, changed.text, changed.shift)
            indexes.enqueue(db, list({document for document, _ in swapped}))
            seen = {answer for document, number in swapped for answer in _shift_passages(db, document, number, changed)}
            answers.rewrite(catalog.keys, db, tenant, seen, swap.in_answers, kind)
            return


def _shift_passages(db: sa.Connection, document: str, version: int, changed: Scrubbed) -> list[str]:
    at = answer_passages.c
    seen = db.execute(sa.select(answer_passages).filter_by(document=document, version=version)).all()
    moves = [
        {"which": row.answer, "place": row.rank, "start": changed.shift(row.start), "end": changed.shift(row.end)}
        for row in seen
    ]
    if moves:
        row = (at.answer == sa.bindparam("which")) & (at.rank == sa.bindparam("place"))
        db.execute(sa.update(answer_passages).where(row), moves)
    return [row.answer for row in seen]


def rename(
    catalog: Catalog, tenant: str, document: str, old: str, new: ScrubbedText, kind: str, path: str | None = None
) -> None:
    """Change the name under which a document is shown, in recorded answers too; and perhaps its real path."""
    values = {"name": new} | ({} if path is None else {"path": catalog.keys.seal(path)})
    with catalog.write() as db:
        db.execute(sa.update(documents).where(documents.c.id == document).values(values))
        indexes.enqueue(db, [document])
        seen = db.scalars(sa.select(answer_passages.c.answer).distinct().filter_by(document=document)).all()
        answers.rewrite(catalog.keys, db, tenant, seen, replacer({old: new}), kind)
