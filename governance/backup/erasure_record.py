"""Which erasures and revocations a restored catalog must repeat, and whose record it goes on with."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

import sqlalchemy as sa

from catalog import facts, rows
from catalog.access import leavers
from catalog.audit import chain
from catalog.database import in_groups
from catalog.erasures import catalog_location, record_folder, records, revocations
from catalog.erasures.record_folder import PLACE, RECORD, Record
from catalog.keys import Keys
from catalog.schema.audit import audit_log
from catalog.schema.doors import credentials, suspensions
from catalog.schema.erasure import Erasure, erasures
from catalog.store import Catalog
from ragtrail.common.errors import RagtrailError

_LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Inheritance:
    record: Record
    place: str
    erasures: Sequence[Erasure]
    revoked: Mapping[str, datetime]
    passed_over: int  # erasures that were made in copies of the knowledge base

    def apply(self, db: sa.Connection) -> None:
        """In the transaction that restores the catalog, so that none is ever open without them."""
        record_folder.take_in(db, self.erasures)
        facts.put(db, RECORD, self.record.name)
        facts.put(db, PLACE, self.place)


def require_record(backup: sa.Connection) -> None:
    """Without it, nothing says what was erased after the backup was made."""
    record = Record.named_in(facts.read(backup))
    if not any(record.folder.glob("*.*")):
        fault = "is missing"
    elif set(backup.scalars(sa.select(erasures.c.id))) - record.ids():
        fault = "is older than the backup"
    else:
        return
    raise RagtrailError(
        f"Nothing was restored: the record of erasures, {record.folder}, {fault}, so whatever was erased after the "
        "backup would come back. Copy `erasures/` from beside the key file of the original machine. If it is lost, "
        "add --without-erasure-record, and then erase again whatever was erased since."
    )


def is_own(catalog: Catalog, about: Mapping[str, str]) -> bool:
    """Whether a backup is of this very knowledge base, whose catalog then knows every erasure made since.

    One from release 0.1.0 does not say which copy it is of.
    """
    if about["id"] != catalog.id:
        return False
    return record_folder.reconcile(catalog).record == Record.named_in(about) or PLACE not in about


def is_complete(about: Mapping[str, str]) -> bool:
    """Release 0.1.0 noted no revocations, and the machines that share a database each note only their own."""
    return PLACE in about and not about[PLACE].startswith(catalog_location.POSTGRESQL)


def of(catalog: Catalog, about: Mapping[str, str]) -> Inheritance:
    """Those of the knowledge base that the backup came from, and those of the one that it replaces."""
    saved = Record.named_in(about)
    with catalog.read() as db:
        here = catalog_location.of(catalog, db)
    if about["id"] == catalog.id:
        own = record_folder.reconcile(catalog).record
        found, others = rows.find(catalog, Erasure), [] if is_own(catalog, about) else [saved]
    else:
        before = [each for each in record_folder.kept_at(catalog.keys, here) if each.name.startswith(about["id"])]
        own = _free(catalog, before, saved, about.get(PLACE)) or Record.new(about["id"])
        found, others = [], [saved, *before]
    found += [erasure for record in others for erasure in record.erasures()]
    family = {path.stem for path in record_folder.root().glob(f"{about['id']}*/e*.json")}
    passed_over = len(family - {each.id for each in found})
    return Inheritance(own, here, found, revocations.noted_in([own, *others]), passed_over)


def _free(catalog: Catalog, before: Sequence[Record], saved: Record, saved_in: str | None) -> Record | None:
    """A catalog that is restored while its original lives on is a copy."""
    candidates = [*((record, None) for record in before), (saved, saved_in)]
    with catalog.read() as db:
        return next((each for each, place in candidates if not each.is_used_elsewhere(catalog, db, place)), None)


@contextmanager
def still_revoked(
    keys: Keys, db: sa.Connection, noted: Mapping[str, datetime], *, is_same_catalog: bool
) -> Iterator[None]:
    """Replace the catalog inside this. If the backup is its own, it knows of revocations that were never noted."""
    valid, closed = set(db.scalars(sa.select(credentials.c.id))), leavers.closings(db) if is_same_catalog else {}
    yield
    restored = db.scalars(sa.select(credentials.c.id)).all()
    for group in in_groups(each for each in restored if each in noted or (is_same_catalog and each not in valid)):
        db.execute(sa.delete(credentials).where(credentials.c.id.in_(group)))
    for closings in (noted, closed):
        _close_again(keys, db, closings)


def _close_again(keys: Keys, db: sa.Connection, closings: Mapping[str, datetime]) -> None:
    """A namesake must not inherit the account. An overdue suspension closes it at first use."""
    known = leavers.closings(db)
    named = sa.select(audit_log.c.tenant, audit_log.c.user).distinct().where(audit_log.c.user.is_not(None))
    for tenant, user in db.execute(named).all():
        account = leavers.account(keys, tenant, user)
        closed = closings.get(account, _LONG_AGO)
        if closed > known.get(account, _LONG_AGO) and not _is_erased_since(keys, db, tenant, user, closed):
            db.execute(sa.delete(suspensions).filter_by(tenant=tenant, user=user))
            db.execute(sa.insert(suspensions).values(tenant=tenant, user=user, since=_LONG_AGO))


def _is_erased_since(keys: Keys, db: sa.Connection, tenant: str, user: str, moment: datetime) -> bool:
    """Then nothing is left to inherit, and closing the account again would write the name back into the log."""
    erased = {(each["user"], each["until"]) for each in records.marks(db, tenant, "user") if "user" in each}
    name = chain.anonymous(keys, tenant, user)
    return any(whose == name and datetime.fromisoformat(until) >= moment for whose, until in erased)
