"""Step one: list the source, and find what may have changed without reading anything."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial
from posixpath import basename
from typing import NamedTuple

import sqlalchemy as sa

from catalog import rows
from catalog.access.readers import apply_rules, assign
from catalog.access.rules import Rules
from catalog.database import in_groups, insert_new
from catalog.documents import tenancy
from catalog.documents.names import ERASED, document_id
from catalog.erasures import records
from catalog.schema.base import Readers, now
from catalog.schema.knowledge import Counts, Document, DocumentState, batch_files, documents, sources
from catalog.store import Catalog
from pipelines import parsers
from pipelines.batch import Batch
from pipelines.sources import Entry, Source
from pipelines.sources.nesting import folders, own_entries
from pipelines.sources.opening import has_connector, has_rights
from pipelines.sources.selection import Selection
from pipelines.steps import exclusions
from privacy.scrubber import Scrubber
from ragtrail.common import progress
from ragtrail.common.errors import RagtrailError


class Known(NamedTuple):
    """As much of a document as a listing needs."""

    id: str
    name: str
    state: DocumentState
    stamp: str
    version: int | None
    problem: str | None
    outdated: bool
    own_readers: Readers | None
    ceiling: Readers | None


@dataclass(frozen=True, slots=True)
class Listed:
    entry: Entry
    document: str
    stamp: str
    known: Known | None

    @property
    def is_unchanged(self) -> bool:
        return bool(self.stamp and self.known and self.known.state == "present" and self.known.stamp == self.stamp)


@dataclass(slots=True)
class Listing:
    files: list[Listed] = field(default_factory=list)
    gone: list[Known] = field(default_factory=list)
    excluded: list[tuple[str, str]] = field(default_factory=list)  # paths and reasons
    gaps: dict[str, str] = field(default_factory=dict)  # the folders that were not listed in full, and why
    nameable: dict[str, Entry] = field(default_factory=dict)  # those of the excluded whose paths may be kept, by id
    unlisted: list[str] = field(default_factory=list)  # the paths of the documents that lie in a gap

    @property
    def shortfall(self) -> str | None:
        return shortfall(self.gaps.values())


def shortfall(reasons: Iterable[str]) -> str | None:
    causes = "; ".join(list(dict.fromkeys(reasons))[:3])
    return f"Not everything could be listed ({causes}). Nothing that was missed is deleted." if causes else None


def lock(catalog: Catalog, source: str) -> AbstractContextManager[None]:
    """Hold this from listing a source until its rights are stored, so that older ones never replace newer ones."""
    return catalog.lock(f"listing {source}")


def survey(catalog: Catalog, rules: Rules, source: Source, *, check_rules: bool = True) -> Listing:
    """Compare the source with the catalog. This changes nothing."""
    keys, settings, listing = catalog.keys, rules.source, Listing()
    with catalog.read() as db:
        known = {row.id: row for row in rows.stream(db, Known, rows.select(Known, documents).where(rules.documents))}
        erased = records.of_documents(db, settings.tenant, "documents")
        if not known:
            _refuse_to_undo_erasures(db, rules)
    erased |= {row.id for row in known.values() if row.state == "erased"}
    handling = Scrubber(catalog, settings.tenant, settings.pii).key + repr(settings.limits)
    identify = partial(document_id, keys, settings.tenant, rules.name)
    present = {row.id for row in known.values() if row.state == "present"}
    for entry in own_entries(catalog, rules, source, lambda path: identify(path) in present):
        identity = identify(entry.path)
        if entry.is_gap:
            listing.gaps[entry.path] = entry.excluded or "no reason given"
        elif entry.excluded or identity in erased:
            listing.excluded.append((entry.path, entry.excluded or "erased"))
            if not (entry.is_secret or identity in erased or (settings.sql and settings.sql.readers)):
                listing.nameable[identity] = entry
        else:
            size = entry.size or None if entry.handle else entry.size  # a connector gives 0 where it does not know
            stamp = entry.stamp and keys.digest(
                "stamp", entry.stamp, parsers.recipe(entry.path, size), handling, size=8
            )
            listing.files.append(Listed(entry, identity, stamp, known.pop(identity, None)))
    listing.gone = [row for row in known.values() if row.state == "present"]
    _keep_hidden_members(catalog, rules, listing)
    _keep_unlisted(catalog, rules, listing)
    if check_rules:
        _refuse_idle_rules(rules, listing)
    return listing


def _keep_unlisted(catalog: Catalog, rules: Rules, listing: Listing) -> None:
    if not listing.gaps:
        return
    paths, missing, listing.gone = _paths(catalog, rules), listing.gone, []
    for row in missing:
        if ERASED in (path := paths[row.id]) or not listing.gaps.keys().isdisjoint(["", *folders(path)]):
            listing.unlisted.append(path)
        else:
            listing.gone.append(row)


def _paths(catalog: Catalog, rules: Rules) -> dict[str, str]:
    stored = catalog.execute(sa.select(documents.c.id, documents.c.path).where(rules.documents))
    return {document: catalog.keys.unseal(path) for document, path in stored}


def _keep_hidden_members(catalog: Catalog, rules: Rules, listing: Listing) -> None:
    """An archive that cannot be opened deletes nothing: its members are listed as unreadable, and served as stale."""
    closed = {each.entry.path: each for each in listing.files if each.entry.hides_members}
    if not (closed and listing.gone):
        return
    paths = _paths(catalog, rules)
    selection, missing, listing.gone = Selection(rules.source), listing.gone, []
    for row in missing:
        path = paths[row.id]
        archive = next(filter(None, map(closed.get, folders(path))), None)
        if archive is None or selection.against_patterns(path):
            listing.gone.append(row)
        elif ERASED not in path:
            outer = archive.entry
            member = Entry(path, "", 0, None, outer.readers, link=outer.link, rights=outer.rights)
            listing.files.append(Listed(member, row.id, archive.stamp, row))


def _refuse_to_undo_erasures(db: sa.Connection, rules: Rules) -> None:
    """An erasure is known only by digests that are keyed with its tenant's name, so it cannot follow a source."""
    for tenant in tenancy.former(db, rules.source.tenant, [rules.name]):
        if records.marks(db, tenant, "document") or records.marks(db, tenant, "subject"):
            raise RagtrailError(
                f"Source '{rules.name}' was in tenant '{tenant}', whose erasures do not hold in another; "
                f"keep it in a tenant of that name, or rename the source to read all its files afresh."
            )


def _refuse_idle_rules(rules: Rules, listing: Listing) -> None:
    paths = [each.entry.path for each in listing.files] + listing.unlisted
    paths += [path for path, reason in listing.excluded if reason == "erased"]
    closed = [basename(each.entry.path).casefold() for each in listing.files if each.entry.hides_members]
    for rule in rules.idle(paths):
        if any(archive in rule.path.casefold() for archive in closed):  # nothing in it can be read either
            continue
        raise RagtrailError(
            f"Rule {rules.source.rules.index(rule) + 1} of source '{rules.name}' matches no file, so what it "
            "protects may have moved; correct its path, or mark it `optional: true`."
        )


def run(batch: Batch) -> Counts:
    with progress.task(f"Listing {batch.rules.name}"), lock(batch.catalog, batch.rules.name):
        started, listing, rights = now(), survey(batch.catalog, batch.rules, batch.source), {}
        if is_mirrored := has_connector(batch.rules.source):
            from pipelines.steps import mirroring
            from pipelines.steps.mirroring import labels

            rights = mirroring.store(batch.catalog, batch.rules, batch.source, listing, started).rights
        _apply_access(batch, listing.files)
        exclusions.keep(batch, listing.nameable)
        for group in in_groups(each for each in listing.files if not each.is_unchanged):
            _add_work(batch, group, rights)
        if is_mirrored:
            labels.mirror(batch, {each.document: each.entry for each in listing.files})
        with batch.catalog.write() as db:
            for gone in in_groups({"batch": batch.id, "document": row.id, "gone": True} for row in listing.gone):
                db.execute(sa.insert(batch_files), gone)
    unchanged = [each.known for each in listing.files if each.is_unchanged and each.known]
    unreadable = sum(bool(row.problem) and (not row.version or row.outdated) for row in unchanged)
    counts: Counts = {
        "files": len(listing.files),
        "to_read": len(listing.files) - len(unchanged),
        "unchanged": len(unchanged) - unreadable,
        "failed": unreadable,
        "excluded": dict(Counter(reason for _, reason in listing.excluded)),
    }
    if listing.gaps:
        counts["gaps"] = dict(Counter(listing.gaps.values()))
    return counts


def _apply_access(batch: Batch, files: Sequence[Listed]) -> None:
    """Changed readers take effect now, whatever becomes of the rest of the batch."""
    with batch.catalog.write() as db:
        batch.claim(db)
        former_rights = {} if has_rights(batch.rules.source) else {"rights_key": ""}
        db.execute(sa.update(sources).where(batch.rules.row).values(system=batch.source.system, **former_rights))
        if db.scalar(sa.select(sources.c.access_key).where(batch.rules.row)) != batch.rules.key:
            apply_rules(batch.catalog.keys, db, batch.rules, {each.entry.path for each in files})
        for each in files:
            if each.known and _needs_its_listing(each.known, each.entry):
                change = sa.update(documents).where(documents.c.id == each.document).returning(documents)
                row = rows.one(db, Document, change.values(own_readers=each.entry.readers))
                assign(db, batch.rules, row, each.entry.path, is_there=row.state == "present")


def _needs_its_listing(known: Known, entry: Entry) -> bool:
    """Only the source knows the whole of a path from which a name was erased, so only now can its rule be found."""
    is_limited = known.state == "deleted" or known.ceiling is not None
    return bool(is_limited or known.own_readers != entry.readers or ERASED in known.name)


def _add_work(batch: Batch, files: Sequence[Listed], rights: Mapping[str, str]) -> None:
    while True:
        erased = records.subjects(batch.catalog.keys, batch.catalog, batch.tenant)
        unknown = (each for each in files if not each.known)
        new = [_new_document(batch, each, erased.erase(each.entry.path, any_case=True)) for each in unknown]
        with batch.catalog.write() as db:
            batch.claim(db)
            if records.still_all(db, batch.tenant, erased):
                insert_new(db, documents, [each._replace(rights=rights.get(each.id))._asdict() for each in new])
                gone = records.of_documents(db, batch.tenant, "documents")
                insert_new(db, batch_files, [_work(batch, each) for each in files if each.document not in gone])
                return


def _new_document(batch: Batch, file: Listed, path: str) -> Document:
    rules, own = batch.rules, file.entry.readers
    grant, name = rules.grant(file.entry.path, own), batch.scrubber.document_name(rules.name, path)
    place = (file.document, batch.tenant, rules.name, batch.catalog.keys.seal(path))
    return Document(*place, name, "present", None, rules.source.owner, grant.readers, own, grant.by)


def _work(batch: Batch, file: Listed) -> dict[str, object]:
    described = {"stamp": file.stamp, "size": file.entry.size, "modified": file.entry.modified}
    return {"batch": batch.id, "document": file.document, **described}
