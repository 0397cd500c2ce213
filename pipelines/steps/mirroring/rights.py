"""Storing a listing's rights, with the people and groups behind them, in one transaction."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

import sqlalchemy as sa

from catalog import rows
from catalog.access.rules import Rules
from catalog.access.synced.lists import Lists
from catalog.database import in_groups, insert_new
from catalog.documents import indexes
from catalog.erasures import records
from catalog.keys import Keys
from catalog.schema.knowledge import DocumentState, documents, sources
from catalog.schema.synced import StoredPrincipal, access_lists, principals
from catalog.store import Catalog
from pipelines.sources.connecting import directory as directories
from pipelines.sources.connecting.contract import ConnectorWithRights
from pipelines.sources.connecting.directory import Directory
from pipelines.steps.listing import Listed


class Mirrored(NamedTuple):
    rights: dict[str, str]  # as listed, by document
    changed: int


class _Held(NamedTuple):
    id: str
    state: DocumentState
    version: int | None
    stamp: str
    outdated: bool
    rights: str | None
    next_rights: str | None
    next_stamp: str | None


def mirror(
    catalog: Catalog, rules: Rules, connector: ConnectorWithRights[Any], files: Sequence[Listed], started: datetime
) -> Mirrored:
    """A document that is not among the files has unknown rights: it may have been hidden from us."""
    seen = {each.document: each for each in files}
    distinct = {each.entry.rights or () for each in seen.values()}
    directory = directories.read(connector, set().union(*(each.principals for one in distinct for each in one)))
    with catalog.write() as db:
        lists = Lists(catalog.keys, db, rules.source.tenant, rules.name)
        stored, add = set(lists.conditions), cache(lists.add)
        listed = {document: add(each.entry.rights) for document, each in seen.items()}
        changed, in_use = _assign(db, rules, lists, listed, seen)
        in_use = (in_use | {*listed.values(), lists.public}) & lists.conditions.keys()
        insert_new(db, access_lists, [lists.row(id)._asdict() for id in in_use - stored])
        _delete(db, access_lists, stored - in_use)
        people = _store_directory(catalog.keys, db, lists, directory)
        key = catalog.keys.digest("rights key", *sorted(in_use), people)
        db.execute(
            sa.update(sources).where(rules.row).values(rights_key=key, rights_checked=started, rights_error=None)
        )
    return Mirrored(listed, changed)


def _assign(
    db: sa.Connection, rules: Rules, lists: Lists, listed: Mapping[str, str], seen: Mapping[str, Listed]
) -> tuple[int, set[str]]:
    """Returns how many documents have other rights now, and the lists that documents have."""
    changes, retagged, in_use = [], [], set()
    for row in rows.fetch(db, _Held, rows.select(_Held, documents).where(rules.documents)):
        new = row._replace(rights=listed.get(row.id, lists.unknown), next_rights=None, next_stamp=None)
        if row.id in seen and not _serves(row, stamp := seen[row.id].stamp):
            # What was cut from a page before it was opened up is still in the version that we serve.
            narrowed = lists.both(row.rights or lists.unknown, listed[row.id])
            new = new._replace(rights=narrowed, next_rights=new.rights, next_stamp=stamp)
        in_use.add(str(new.rights))
        if new != row:
            changes.append({"which": row.id, **{name: getattr(new, name) for name in _Held._fields[-3:]}})
        if new.rights != row.rights and row.version and row.state == "present":
            retagged.append(row.id)
    if changes:
        db.execute(sa.update(documents).where(documents.c.id == sa.bindparam("which")), changes)
    indexes.enqueue(db, retagged, tags_only=True)
    return len(retagged), in_use


def _serves(row: _Held, stamp: str) -> bool:
    return row.version is None or (row.state == "present" and not row.outdated and bool(stamp) and row.stamp == stamp)


def _store_directory(keys: Keys, db: sa.Connection, lists: Lists, directory: Directory) -> str:
    """Returns a digest of it."""
    erased = records.subjects(keys, db, lists.tenant)
    stored = {row.id: row for row in rows.find(db, StoredPrincipal, tenant=lists.tenant, source=lists.source)}
    new, facts = [], []
    for row, name in _rows(lists, directory):
        name = None if name is None or erased.occur_in(name) else name
        old = stored.get(row.id)
        if old and (old._replace(name=None), old.name and keys.unseal(old.name)) == (row, name):
            del stored[row.id]
        else:
            new.append(row._replace(name=None if name is None else keys.seal(name))._asdict())
        facts.append(" ".join([row.id, row.state, *row.counts_as]))
    _delete(db, principals, set(stored))
    insert_new(db, principals, new)
    return keys.digest("directory", *sorted(facts))


def _rows(lists: Lists, directory: Directory) -> Iterator[tuple[StoredPrincipal, str | None]]:
    for each in directory.names.keys() | directory.counts_as.keys():
        counts_as = sorted(map(lists.digest, directory.counts_as.get(each, ())))
        row = StoredPrincipal(lists.digest(each), lists.tenant, lists.source, each.kind, "named", counts_as, None)
        if each in directory.inactive:
            row = row._replace(state="inactive")
        elif each in directory.unreadable:
            row = row._replace(state="unreadable")
        elif each not in directory.names:
            row = row._replace(state="alias")
        yield row, directory.names.get(each)


def _delete(db: sa.Connection, table: sa.Table, ids: set[str]) -> None:
    for group in in_groups(ids):
        db.execute(sa.delete(table).where(table.c.id.in_(group)))
