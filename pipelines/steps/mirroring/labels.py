"""Storing a listing's titles and links. They can change while the content does not."""

import re
from collections.abc import Mapping

import sqlalchemy as sa

from catalog.database import in_groups
from catalog.documents.labels import Label
from catalog.documents.names import ERASED
from catalog.erasures import records
from catalog.schema.knowledge import documents
from pipelines.batch import Batch
from pipelines.sources import Entry
from pipelines.steps.scrubbing import types_in_link
from ragtrail.common.text.characters import printable

_LONGEST_TITLE = 300


def mirror(batch: Batch, entries: Mapping[str, Entry]) -> None:
    """`entries` is by document."""
    keys, named = batch.catalog.keys, (documents.c.state != "erased") & ~documents.c.name.contains(ERASED)
    stored = batch.catalog.execute(sa.select(documents.c.id, documents.c.label).where(batch.rules.documents, named))
    old = {document: Label.of(keys, sealed) for document, sealed in stored if document in entries}
    given = {document: _given(batch, entries[document]) for document in old}
    for group in in_groups(document for document, label in given.items() if label[:3] != old[document][:3]):
        labels = {document: _examined(batch, given[document]) for document in group}
        with batch.catalog.write() as db:
            erased = records.subjects(keys, db, batch.tenant)
            changes = [
                {"which": document, "label": None if erased.occur_in(label.text) else label.sealed(keys)}
                for document, label in labels.items()
            ]
            db.execute(sa.update(documents).where(documents.c.id == sa.bindparam("which"), named), changes)


def _given(batch: Batch, entry: Entry) -> Label:
    title = " ".join(printable(entry.title or "").split())[:_LONGEST_TITLE] or None
    link = entry.link if re.fullmatch(r"(?i)https?://[^\x00-\x1f\x7f]+", entry.link or "") else None
    return Label(title, link and link.replace(" ", "%20"), batch.scrubber.key) if title or link else Label()


def _examined(batch: Batch, label: Label) -> Label:
    scrubber = batch.scrubber
    found = scrubber.detector.find_file_name(label.title, scrubber.policy) if label.title else []
    in_link = types_in_link(scrubber, label.link) if label.link else []
    return label._replace(in_title=sorted({each.type for each in found}), in_link=in_link)
