"""Scrubbing what is stored again, after a source's PII policy has changed."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache

import sqlalchemy as sa

from catalog import rows
from catalog.erasures import pending_rewrites
from catalog.schema.knowledge import Document, batch_files, batches, documents, sources, versions
from governance import text_removal
from governance.text_removal import rewriting
from governance.text_removal.contract import Origin, Revision, Rewrite
from pipelines.batch import Batch
from pipelines.indexing import housekeeping
from privacy.scrubber import Scrubbed, Scrubber
from ragtrail.common.text.characters import PLACEHOLDER
from ragtrail.common.text.replacing import replacer
from retrieval.projection import Projection

_KIND = "answer rescrubbed"


@dataclass(frozen=True, slots=True)
class _Found:
    """Values that the policy covers now, and did not before."""

    pseudonyms: dict[str, str] = field(default_factory=dict)  # by spelling
    originals: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, scrubbed: Scrubbed) -> "_Found":
        return cls({text: name for name, text in scrubbed.spellings}, scrubbed.restorable)

    def add(self, other: "_Found") -> None:
        self.pseudonyms.update(other.pseudonyms)
        self.originals.update(other.originals)


def follow_policy(batch: Batch, projection: Projection) -> int:
    """It covers the text of files long gone too. Returns how many texts changed."""
    catalog, rewritten = batch.catalog, 0
    if catalog.scalar(sa.select(sa.exists().where(batch.rules.documents))):
        # The purge that it orders must wait for its end.
        with rewriting.lock(catalog), catalog.lock(pending_rewrites.LOCK):
            rewritten = _rescrub(batch)
        with catalog.write() as db:  # what interrupted batches have read, they read under the old policy
            earlier = sa.select(batches.c.id).filter_by(tenant=batch.tenant, source=batch.rules.name)
            if db.execute(sa.delete(batch_files).where(batch_files.c.batch.in_(earlier))).rowcount:
                housekeeping.order_purge(db)
        housekeeping.finish_purge(catalog, projection)
    with catalog.write() as db:
        db.execute(sa.update(sources).where(batch.rules.row).values(policy_key=batch.scrubber.key))
    return rewritten


def _rescrub(batch: Batch) -> int:
    catalog, scrubber = batch.catalog, batch.scrubber
    in_scope = versions.c.document.in_(sa.select(documents.c.id).where(batch.rules.documents))
    with catalog.read() as db:
        ids = db.scalars(sa.select(versions.c.content).distinct().where(in_scope)).all()
        named = rows.find(db, Document, batch.rules.documents, documents.c.state != "erased")
    scanned = ((name, _Found.of(scrubber.scrub(content.text))) for name, content in rewriting.load(catalog, ids))
    texts = {name: found for name, found in scanned if found.pseudonyms}
    renamed = {
        row.id: (row.name, new) for row in named if (new := rewriting.name_of(catalog, scrubber, row)) != row.name
    }
    by_document = {row.id: _Found(dict([renamed[row.id]] if row.id in renamed else [])) for row in named}
    for document, content_id in rewriting.holders(catalog, texts, in_scope):
        by_document[document].add(texts[content_id])
    rewrite = _rewrite(batch, by_document)
    if not (texts or renamed or text_removal.remove(catalog, rewrite, carry_out=False)):
        return 0
    with catalog.write() as db:
        housekeeping.order_purge(db)
    # This comes first: a run that resumes after the texts were rewritten could not tell what they had held.
    text_removal.remove(catalog, rewrite, carry_out=True)
    for content_id, content in rewriting.load(catalog, texts):
        swap = rewriting.Swap(content_id, content, scrubber.scrub(content.text), replacer(texts[content_id].pseudonyms))
        rewriting.replace(catalog, batch.tenant, swap, _KIND, in_scope)
    for document, (old, new) in renamed.items():
        rewriting.rename(catalog, batch.tenant, document, old, new, _KIND)
    return len(texts)


def _rewrite(batch: Batch, by_document: Mapping[str, _Found]) -> Rewrite:
    """These scrubbers reserve no pseudonyms, since they also run while the catalog is being written."""
    as_document = Scrubber(batch.catalog, batch.tenant, batch.scrubber.policy)
    in_correction = cache(lambda text: _Found.of(as_document.scrub(text)))
    in_typed = _finder(Scrubber(batch.catalog, batch.tenant), by_document)

    def revision(origin: Origin) -> Revision:
        found, own = _Found(), [by_document[each] for each in origin.documents if each in by_document]
        for each in (*own, *map(in_typed, origin.typed), *map(in_correction, origin.corrected if own else ())):
            found.add(each)
        # A correction is part of its document, so its readers get the values back. Nobody gets those of a question.
        originals = {**found.originals, **origin.originals} if origin.corrected else origin.originals
        return Revision(replacer(found.pseudonyms), originals)

    return Rewrite(batch.tenant, [name for name, found in by_document.items() if found.pseudonyms], revision)


def _finder(scrubber: Scrubber, by_document: Mapping[str, _Found]) -> Callable[[str], _Found]:
    """Name models are unreliable on short texts, so what was found in the documents is looked for as well."""
    known = {old: new for found in by_document.values() for old, new in found.pseudonyms.items()}
    replace_known, spellings = replacer(known), defaultdict(list)
    for old, new in known.items():
        spellings[new].append(old)

    @cache
    def find(text: str) -> _Found:
        names = {match[0] for match in PLACEHOLDER.finditer(replace_known(text))}
        found = _Found({old: name for name in names for old in spellings.get(name, ())})
        found.add(_Found.of(scrubber.scrub(text)))
        return found

    return find
