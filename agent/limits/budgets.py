"""Monthly token budgets. Tokens are reserved before a call, so calls that arrive together cannot overspend."""

import logging
import secrets
from collections.abc import Mapping
from datetime import timedelta
from typing import NamedTuple

from catalog import alerts
from catalog.access.identity import Identity
from catalog.agents import tallies
from catalog.database import Connection, insert
from catalog.schema.agents import Reservation
from catalog.schema.base import now
from catalog.settings.agents import Limits
from catalog.store import Catalog
from ragtrail.common.errors import ModelError

_GRACE = timedelta(seconds=30)


class Reserved(NamedTuple):
    id: str
    tokens: int
    share: float  # of the tightest budget that is spent already


def scopes(identity: Identity) -> list[str]:
    """Everyone whose budget a call by this identity draws on. The operator draws on the tenant's alone."""
    own = [] if identity.is_operator else [f"user:{identity.user}"]
    return [f"tenant:{identity.tenant}", *(f"group:{group}" for group in dict.fromkeys(identity.groups)), *own]


def budget(limits: Limits, scope: str) -> int | None:
    return limits.budgets.get(scope, limits.budgets.get(scope.partition(":")[0]))


def reserve(catalog: Catalog, identity: Identity, tokens: int, seconds: float) -> Reserved:
    """Hold tokens for a call of at most `seconds`. If the process dies, they come free soon after that."""
    limits, reservation = catalog.settings.limits, secrets.token_hex(8)
    budgets = {scope: most for scope in scopes(identity) if (most := budget(limits, scope)) is not None}
    if not budgets:
        return Reserved(reservation, tokens, 0)
    with catalog.write() as db:
        held = tallies.reserved(db, identity.tenant, now())
        used = dict.fromkeys(budgets, 0) | tallies.spent(db, identity.tenant, budgets)
        if not (full := [each for each in budgets if used[each] + held.get(each, 0) + tokens > budgets[each]]):
            expires = now() + timedelta(seconds=seconds) + _GRACE
            insert(db, *(Reservation(reservation, each, identity.tenant, tokens, expires) for each in budgets))
    for scope, most in budgets.items():
        if used[scope] + tokens > most:
            _warn(catalog, identity.tenant, scope, "has too little left for a call; answers are quoted")
        elif used[scope] >= limits.warn_at * most:
            _warn(catalog, identity.tenant, scope, f"is {limits.warn_at:.0%} spent")
    if full:
        raise ModelError("budget", f"The {_kind(full[0])}'s token budget is spent; see `ragtrail usage`.")
    return Reserved(reservation, tokens, max(used[scope] / most for scope, most in budgets.items()))


def settle(catalog: Catalog, identity: Identity, reservation: Reserved, tokens: int) -> None:
    with catalog.write() as db:
        tallies.release(db, reservation.id)
        tally(db, identity, {"tokens": tokens, "model_calls": 1})


def tally(db: Connection, identity: Identity, amounts: Mapping[str, int]) -> None:
    """Add to today's counts of the identity's user, groups and tenant."""
    tallies.add(db, identity.tenant, scopes(identity), amounts)


def _kind(scope: str) -> str:
    return scope.partition(":")[0]


def _warn(catalog: Catalog, tenant: str, scope: str, state: str) -> None:
    """The message names no person: it goes to logs and chat groups."""
    whose = "a user" if _kind(scope) == "user" else scope.replace(":", " ", 1)
    message = f"This month's token budget of {whose} {state}. See `ragtrail usage`."
    logging.getLogger("ragtrail").warning(message)
    key = catalog.keys.digest("budget warning", tenant, scope, f"{now():%Y-%m}", state)
    alerts.queue(catalog, f"budget {key}", tenant, "budget", message)
