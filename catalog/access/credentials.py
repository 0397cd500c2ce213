"""Keys, sign-in links and browser sign-ins. Only a keyed hash of each token is stored."""

import secrets
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.audit import chain
from catalog.erasures import revocations
from catalog.erasures.screening import screen
from catalog.schema.base import now
from catalog.schema.doors import Credential, SignOn, credentials
from catalog.store import Catalog
from ragtrail.common.errors import NotFoundError
from ragtrail.common.text.characters import printable
from ragtrail.results.serving.people import CredentialKind as Kind

_ALIVE = credentials.c.expires.is_(None) | (credentials.c.expires > sa.bindparam("now", callable_=now))
_FIND = sa.select(credentials).where(credentials.c.digest == sa.bindparam("digest"), _ALIVE)
_VALID = sa.select(sa.exists().where(credentials.c.id == sa.bindparam("id"), _ALIVE))


@dataclass(frozen=True, slots=True)
class Issued:
    id: str
    token: str = field(repr=False)
    expires: datetime | None


def issue(
    catalog: Catalog,
    kind: Kind,
    tenant: str | None,
    user: str | None,
    *,
    lasts: timedelta | None = None,
    label: str = "",
    parent: str | None = None,
    by: Identity | None = None,
    sign_on: SignOn | None = None,
) -> Issued:
    """Without a user, the credential is the operator's; without a tenant, they choose one after signing in."""
    issued = Issued(f"k{secrets.token_hex(6)}", f"rt_{secrets.token_urlsafe(32)}", now() + lasts if lasts else None)
    row = {"id": issued.id, "digest": _digest(catalog, issued.token), "kind": kind, "tenant": tenant, "user": user}
    with catalog.write() as db:
        label = screen(catalog.keys, db, tenant).clean(printable(label)) if tenant else printable(label)
        row |= {"label": label, "parent": parent}
        db.execute(sa.delete(credentials).where(credentials.c.expires <= now()))
        db.execute(sa.insert(credentials), {**row, "sign_on": sign_on, "created": now(), "expires": issued.expires})
        if tenant:
            chain.append(catalog.keys, db, "grant", tenant=tenant, user=user, subject=issued.id, credential=kind)
        if by:
            chain.append_by(catalog.keys, db, by, "link made", issued.id)
    return issued


def find(catalog: Catalog, token: str, *kinds: Kind) -> Credential | None:
    row = rows.first(catalog, Credential, _FIND, {"digest": _digest(catalog, token)})
    return row if row and row.kind in kinds else None


def is_valid(catalog: Catalog, credential: str) -> bool:
    return bool(catalog.scalar(_VALID, {"id": credential}))


def sign_in(catalog: Catalog, token: str) -> Issued | None:
    """Trade a link, which works once, or a key for a browser's cookie. The cookie ends with its key."""
    if (held := find(catalog, token, "link", "key")) is None:
        return None
    if held.kind == "link" and not _end(catalog, credentials.c.id == held.id, event="sign-in"):
        return None
    lasts = catalog.settings.server.sign_in_lasts
    lasts = min(lasts, held.expires - now()) if held.kind == "key" and held.expires else lasts
    return issue(catalog, "cookie", held.tenant, held.user, lasts=lasts, parent=held.id if held.kind == "key" else None)


def sign_out(catalog: Catalog, cookie: str) -> int:
    return _end(catalog, (credentials.c.digest == _digest(catalog, cookie)) & (credentials.c.kind == "cookie"))


def choose_tenant(catalog: Catalog, credential: str, tenant: str) -> None:
    """Only a browser that the operator's link signed in can move between tenants. A key is for one."""
    own = (credentials.c.id == credential) & (credentials.c.kind == "cookie") & credentials.c.user.is_(None)
    with catalog.write() as db:
        db.execute(sa.update(credentials).where(own, credentials.c.parent.is_(None)).values(tenant=tenant))


def listing(catalog: Catalog, tenant: str | None = None, user: str | None = None) -> list[Credential]:
    query = sa.select(credentials).where(_held_by(tenant, user), _ALIVE).order_by(credentials.c.created)
    return rows.fetch(catalog, Credential, query)


def revoke(catalog: Catalog, id_or_token: str, tenant: str | None = None, user: str | None = None) -> int:
    """End one credential. A leaked token can stand in for its id."""
    named = (credentials.c.id == printable(id_or_token)) | (credentials.c.digest == _digest(catalog, id_or_token))
    if not (ended := _end(catalog, named & _held_by(tenant, user))):
        raise NotFoundError("There is no such key; `ragtrail key list` shows the ids.")
    return ended


def end_user(catalog: Catalog, tenant: str, user: str) -> int:
    """End a user's keys, links and sign-ins, and return how many there were."""
    return _end(catalog, (credentials.c.tenant == tenant) & (credentials.c.user == user))


def _end(catalog: Catalog, which: sa.ColumnElement[bool], event: str = "revoke") -> int:
    with catalog.write() as db:
        ended = rows.fetch(db, Credential, sa.delete(credentials).where(which).returning(credentials))
        for row in ended:
            if row.tenant:
                chain.append(catalog.keys, db, event, tenant=row.tenant, user=row.user, subject=row.id)
    revocations.note(catalog, [row.id for row in ended])
    return len(ended)


def _held_by(tenant: str | None, user: str | None) -> sa.ColumnElement[bool]:
    """Neither need be in the settings, so that a key can be ended whatever state those are in."""
    in_tenant = (credentials.c.tenant == tenant) | credentials.c.tenant.is_(None) if tenant else sa.true()
    return in_tenant if user is None else in_tenant & (credentials.c.user == user)


def _digest(catalog: Catalog, token: str) -> str:
    return catalog.keys.digest("credential", token, size=32)
