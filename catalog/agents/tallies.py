"""Each day's counts of tokens and calls, and the tokens that are reserved. A scope is a tenant, a group or a user."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.database import insert_new
from catalog.schema.agents import Tally, reservations, tallies
from catalog.schema.audit import answers
from catalog.schema.base import now


def add(db: sa.Connection, tenant: str, scopes: Collection[str], amounts: Mapping[str, int]) -> None:
    for name, amount in amounts.items():
        place = {"tenant": tenant, "name": name, "day": f"{now():%Y-%m-%d}"}
        insert_new(db, tallies, [place | {"scope": scope, "amount": 0} for scope in scopes])
        change = sa.update(tallies).filter_by(**place).where(tallies.c.scope.in_(scopes))
        db.execute(change.values(amount=tallies.c.amount + amount))


def spent(db: sa.Connection, tenant: str, scopes: Collection[str] | None) -> dict[str, int]:
    """This month's tokens of these scopes, or of all. One that has used none is left out."""
    at = tallies.c
    totals = sa.select(at.scope, sa.func.sum(at.amount)).filter_by(tenant=tenant, name="tokens")
    totals = totals.where(at.day >= f"{now():%Y-%m}-01", sa.true() if scopes is None else at.scope.in_(scopes))
    return {scope: int(total) for scope, total in db.execute(totals.group_by(at.scope).order_by(at.scope))}


def by_day(db: sa.Connection, identity: Identity, scope: str, since: datetime) -> dict[str, Counter[str]]:
    """The tallies of the identity's own scope or its tenant's, with the questions in all and by status."""
    days: dict[str, Counter[str]] = defaultdict(Counter)
    date = sa.func.date(answers.c.time)
    asked = sa.select(date, answers.c.status, sa.func.count()).where(answers.c.tenant == identity.tenant)
    asked = asked.where(identity.own(answers.c.user, answers.c.time)) if scope.startswith("user:") else asked
    for day, status, count in db.execute(asked.where(answers.c.time >= since).group_by(date, answers.c.status)):
        days[str(day)].update({"questions": count, status: count})
    counted = sa.select(tallies).filter_by(tenant=identity.tenant, scope=scope)
    for each in rows.stream(db, Tally, counted.where(tallies.c.day >= f"{since:%Y-%m-%d}")):
        days[each.day][each.name] += each.amount
    return days


def reserved(db: sa.Connection, tenant: str, moment: datetime) -> dict[str, int]:
    """The tokens that each scope holds, once the reservations that have expired are gone."""
    db.execute(sa.delete(reservations).where(reservations.c.expires <= moment))
    totals = sa.select(reservations.c.scope, sa.func.sum(reservations.c.tokens)).filter_by(tenant=tenant)
    return {scope: int(total) for scope, total in db.execute(totals.group_by(reservations.c.scope))}


def release(db: sa.Connection, reservation: str) -> None:
    db.execute(sa.delete(reservations).filter_by(id=reservation))
