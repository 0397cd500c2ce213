"""Keeping the readers of stored documents in step with the settings."""

from collections.abc import Collection
from dataclasses import asdict, replace

import sqlalchemy as sa

from catalog import rows
from catalog.access import holds
from catalog.access.holds import Standing
from catalog.access.rules import Readers, Rules
from catalog.access.synced.lists import is_restricted
from catalog.audit import chain
from catalog.database import insert_new
from catalog.documents import indexes
from catalog.documents.names import ERASED
from catalog.keys import Keys
from catalog.schema.knowledge import Document, batches, documents, facts, sources, versions

#: Ends a source's `access_key` while its rules have only been allowed to take readers away.
UNCHECKED = " narrowed"


def apply_rules(keys: Keys, db: sa.Connection, rules: Rules, listed: Collection[str] | None = None) -> None:
    """Set every document's readers and owner. A sync passes the paths that it has `listed` and checked.

    Without a listing, a rule that matches nothing may be misspelt, so readers are then only taken away. And until a
    source has been synced from a new location, its documents are the old one's: they count as moved.
    """
    stored = rows.find(db, Document, rules.documents, documents.c.state != "erased")
    paths = {row.id: keys.unseal(row.path) for row in stored}
    is_checked = listed is not None or not rules.idle([paths[row.id] for row in stored if row.state == "present"])
    location = _location(keys, rules)
    insert_new(db, facts, [location])
    relocated = db.scalar(sa.select(facts.c.value).where(facts.c.name == location["name"])) != location["value"]
    for row in stored:
        is_there = row.state == "present" and (listed is None or paths[row.id] in listed or ERASED in paths[row.id])
        limit = row.readers if relocated else None
        assign(db, rules, row, paths[row.id], is_there=is_there, may_widen=is_checked, limit=limit)
    _narrow_former_names(db, rules)
    db.execute(sa.update(sources).where(rules.row).values(access_key=rules.key + ("" if is_checked else UNCHECKED)))


def assign(
    db: sa.Connection,
    rules: Rules,
    document: Document,
    path: str,
    *,
    is_there: bool = True,
    may_widen: bool = True,
    limit: Readers | None = None,
) -> None:
    """Bring one document in line with the rules. `limit` is the readers of a place that its text left or went to."""
    old, grant = Standing.of(document), rules.grant(path, document.own_readers)
    if not old.granted_by and old.readers == grant.readers:  # stored by release 0.1.0
        old = replace(old, granted_by=grant.by)
    if ERASED in path:  # with a name erased from it, a path may miss the rule that protects it
        ceiling = old.ceiling if limit is None else rules.narrower(limit, old.readers)
        lists = [each for each in (old.readers, grant.readers, ceiling) if each is not None]
        new = replace(old, ceiling=ceiling, readers=rules.narrowest(lists))
    else:
        new = (holds.follow if is_there else holds.freeze)(rules, old, grant, limit)
    if not may_widen:
        new = replace(new, readers=rules.narrower(old.readers, new.readers))
    if (new, rules.source.owner) != (Standing.of(document), document.owner):
        change = sa.update(documents).where(documents.c.id == document.id)
        db.execute(change.values(**asdict(new), owner=rules.source.owner))
        if document.version and (new.readers, rules.source.owner) != (old.readers, document.owner):
            indexes.enqueue(db, [document.id], tags_only=True)


def held(keys: Keys, db: sa.Connection, rules: Rules) -> list[Document]:
    """The documents that have fewer readers than the settings give them, until the operator accepts that."""
    stored = _with_ceiling(db, rules)
    return [row for row in stored if row.readers != rules.grant(keys.unseal(row.path), row.own_readers).readers]


def accept(keys: Keys, db: sa.Connection, rules: Rules) -> int:
    """End a source's holds, and return how many documents gain by that."""
    gaining = [row.id for row in held(keys, db, rules)]
    for row in _with_ceiling(db, rules):
        path = keys.unseal(row.path)
        lifted = {"ceiling": None, "awaits": None, "granted_by": rules.grant(path, row.own_readers).by}
        change = sa.update(documents).where(documents.c.id == row.id).values(lifted)
        assign(db, rules, rows.one(db, Document, change.returning(documents)), path)
    chain.append(keys, db, "accept", tenant=rules.source.tenant, user=None, subject=rules.name, documents=gaining)
    return len(gaining)


def after_publishing(keys: Keys, db: sa.Connection, rules: Rules) -> None:
    """The source's documents are now those of its present location, under their present names."""
    location = _location(keys, rules)
    db.execute(sa.update(facts).where(facts.c.name == location["name"]).values(location))
    _narrow_former_names(db, rules)


def _with_ceiling(db: sa.Connection, rules: Rules) -> list[Document]:
    limited = (rules.documents, documents.c.state == "present", documents.c.ceiling.is_not(None))
    return rows.fetch(db, Document, sa.select(documents).where(*limited).order_by(documents.c.name))


def _location(keys: Keys, rules: Rules) -> dict[str, str]:
    """A row of `facts`. It holds a digest, since a location may have a password in it."""
    name = f"location {rules.source.tenant} {rules.name}"
    return {"name": name, "value": keys.digest("location", rules.source.location)}


def _narrow_former_names(db: sa.Connection, rules: Rules) -> None:
    """A move leaves a deleted document with the same text. It must admit nobody whom the new place does not."""
    later, place = versions.alias(), documents.alias()
    # Another source may notice the text before its own notices the loss. It was a copy if a sync has since seen both.
    saw_both = sa.exists().where(
        *(batches.c.tenant == documents.c.tenant, batches.c.source == documents.c.source, batches.c.state == "done"),
        *(batches.c.started > later.c.created, batches.c.finished < versions.c.ended),
    )
    elsewhere = (place.c.source != documents.c.source) & (later.c.created > versions.c.created) & ~saw_both
    same_text = indexes.NEWEST.join(later, later.c.content == versions.c.content)
    moves = same_text.join(place, place.c.id == later.c.document)
    query = sa.select(documents.c.id, documents.c.readers, place.c.readers, place.c.rights).select_from(moves)
    query = query.where(documents.c.tenant == rules.source.tenant, documents.c.state == "deleted")
    query = query.where(documents.c.rights.is_(None))  # one with rights is closed when it is deleted
    query = query.where((later.c.created >= versions.c.ended) | elsewhere)
    query = query.where((documents.c.source == rules.name) | (place.c.source == rules.name))
    # Again until nothing changes, since a file may have moved more than once.
    while too_wide := [
        {"which": document, "readers": readers, "ceiling": readers, "awaits": None}
        for document, old, new, rights in db.execute(query)
        if set(readers := rules.narrower(() if is_restricted(rights) else new, old)) != set(old)
    ]:
        db.execute(sa.update(documents).where(documents.c.id == sa.bindparam("which")), too_wide)
