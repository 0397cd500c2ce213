"""Telling how a source's own rights stand, and why someone may or may not read a document."""

from collections.abc import Iterator

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.access.rules import OWNER, RIGHTS, ROW, SOURCE, Rules
from catalog.access.synced import mapping
from catalog.access.synced.lists import UNKNOWN, Lists, digest
from catalog.database import count, in_groups
from catalog.documents import names
from catalog.documents.names import ERASED
from catalog.keys import Keys
from catalog.schema.knowledge import Document, Source, documents, sources
from catalog.schema.synced import StoredPrincipal, principals
from catalog.store import Catalog
from ragtrail.results.documents.access import AccessCheck, AccessExplanation
from ragtrail.results.documents.status import RightsStatus

Held = dict[str, StoredPrincipal]

_SETTINGS = {ROW: "the row's readers", SOURCE: "the source's `readers`", OWNER: "the source's owner alone"}


def status(catalog: Catalog, db: sa.Connection, source: Source) -> RightsStatus:
    stored = rows.find(db, StoredPrincipal, tenant=source.tenant, source=source.name)
    unknown = (documents.c.tenant == source.tenant, documents.c.rights == source.name + UNKNOWN)
    return RightsStatus(
        checked=source.rights_checked,
        is_trusted=mapping.is_trusted(catalog.settings, source),
        error=source.rights_error,
        unknown=count(db, documents, *unknown, documents.c.state == "present"),
        unmapped=sorted(_name(catalog.keys, each) for each in _unmapped(catalog, source, stored)),
        unreadable_groups=sorted(_name(catalog.keys, each) for each in stored if each.state == "unreadable"),
    )


def _unmapped(catalog: Catalog, source: Source, stored: list[StoredPrincipal]) -> list[StoredPrincipal]:
    """Where anybody may sign in under their address, having one is enough."""
    settings, tenant, name = catalog.settings, source.tenant, source.name
    users = settings.tenant(tenant).users
    own = {each for user in users for each in mapping.own_principals(settings, tenant, name, user)}
    mapped = {digest(catalog.keys, tenant, name, each) for each in own}
    if (ways := settings.admitting(tenant)) and all(way.names_addresses for way in ways):
        mapped |= {each.id for each in stored if each.kind == "mail"}
    mapped |= {account for each in stored if each.id in mapped for account in each.counts_as}
    return [
        each for each in stored if each.kind in {"user", "mail"} and each.state == "named" and each.id not in mapped
    ]


def _name(keys: Keys, principal: StoredPrincipal) -> str:
    return keys.unseal(principal.name) if principal.name else ERASED


def explain(catalog: Catalog, viewer: Identity, name: str, person: Identity) -> AccessExplanation:
    """The viewer must be able to read the document. Only an auditor is told who else may."""
    with catalog.read() as db:
        document = names.find(catalog.keys, db, viewer, name)
        checks, notes = list(_local(catalog, document, person, viewer)), list[str]()
        if document.rights is not None:
            own = mapping.own_principals(catalog.settings, document.tenant, document.source, str(person.user))
            lists = Lists(catalog.keys, db, document.tenant, document.source)
            held = mapping.reached(db, map(lists.digest, own))
            checks += [*_known(catalog, db, document, lists), *_synced(catalog, db, document, lists, held, viewer)]
            notes += _notes(document, held) if not person.may_read(document) else ()
    return AccessExplanation(
        document=document.name, user=str(person.user), may_read=person.may_read(document), checks=checks, notes=notes
    )


def _local(catalog: Catalog, document: Document, person: Identity, viewer: Identity) -> Iterator[AccessCheck]:
    rules = Rules(catalog.settings, document.source)
    grant = rules.grant(catalog.keys.unseal(document.path), document.own_readers)
    if grant.by == RIGHTS and document.readers == grant.readers:
        return
    through = [each for each in person.principals if each in document.readers]
    what = _SETTINGS.get(grant.by) or f"the source's rule {rules.number(grant.by)}"
    if document.readers != grant.readers:
        what = f"its former readers, kept until `ragtrail accept {document.source}`"
        what = what if document.state == "present" else "its readers when it was deleted"
    admits = list(document.readers) if viewer.has("auditor") else None
    yield AccessCheck(what=what, is_met=bool(through), through=through, admits=admits)


def _known(catalog: Catalog, db: sa.Connection, document: Document, lists: Lists) -> Iterator[AccessCheck]:
    source = rows.one(db, Source, sa.select(sources).filter_by(tenant=document.tenant, name=document.source))
    yield AccessCheck(what="the source has told its rights", is_met=document.rights in lists.conditions)
    yield AccessCheck(what="they are within `rights.trusted_for`", is_met=mapping.is_trusted(catalog.settings, source))


def _synced(
    catalog: Catalog, db: sa.Connection, document: Document, lists: Lists, held: Held, viewer: Identity
) -> Iterator[AccessCheck]:
    if document.rights == lists.public:
        yield AccessCheck(what="it is public at the source", is_met=True)
    for what, admitted in lists.row(document.rights).conditions if document.rights in lists.conditions else ():
        through = sorted(_name(catalog.keys, held[each]) for each in admitted if each in held)
        admits = _described(catalog.keys, db, admitted) if viewer.has("auditor") else None
        yield AccessCheck(what=what, is_met=bool(through), through=through, admits=admits)


def _notes(document: Document, held: Held) -> Iterator[str]:
    if document.next_rights not in {None, document.rights}:
        yield "Its content has changed too, so its former conditions also hold until the next sync."
    if not any(each.kind in {"user", "mail"} for each in held.values()):
        yield "The source's rights name no account or address of this user; check their `email` or `accounts`."


def _described(keys: Keys, db: sa.Connection, ids: list[str]) -> list[str]:
    """People are only counted."""
    found = [row for group in in_groups(ids) for row in rows.find(db, StoredPrincipal, principals.c.id.in_(group))]
    groups = sorted(f"{each.kind} {_name(keys, each)}" for each in found if each.kind in {"group", "domain"})
    people = len(ids) - len(groups)
    return groups + [f"{people} {'person' if people == 1 else 'people'} by name"] * bool(people)
