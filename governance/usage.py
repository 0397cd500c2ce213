"""What was asked and spent, by day and month."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime

from agent.limits import budgets
from catalog.access.identity import Identity
from catalog.agents import tallies
from catalog.schema.base import now
from catalog.settings.agents import Limits
from catalog.store import Catalog
from governance.audit import ratings
from ragtrail.results.agents.usage import Budget, BudgetState, Day, Month, Usage

_RATES = {
    "answer_rate": ("answered", "questions"),
    "citation_support": ("supported_claims", "claims"),
    "tool_success": ("tool_successes", "tool_calls"),
}


def report(catalog: Catalog, identity: Identity, months: int) -> Usage:
    """The tenant's figures for its operator, admins and auditors; for anyone else, their own. Days are in UTC."""
    limits, is_whole = catalog.settings.limits, identity.has("admin") or identity.has("auditor")
    scope = f"tenant:{identity.tenant}" if is_whole else f"user:{identity.user}"
    year, month = divmod(now().year * 12 + now().month - months, 12)
    since = datetime(year, month + 1, 1, tzinfo=UTC)
    with catalog.read() as db:
        by_day = sorted(tallies.by_day(db, identity, scope, since).items())
        spent = {scope: 0} | tallies.spent(db, identity.tenant, None if is_whole else [scope])
    by_month: dict[str, Counter[str]] = defaultdict(Counter)
    for day, counts in by_day:
        by_month[day[:7]].update(counts)
    most = budgets.budget(limits, scope)
    return Usage(
        tenant=identity.tenant,
        scope=scope,
        budgets=[_budget(limits, *each) for each in spent.items()],
        months=[Month.model_validate(_figures(counts, month=name, budget=most)) for name, counts in by_month.items()],
        days=[Day.model_validate(_figures(counts, day=name)) for name, counts in by_day],
        ratings=ratings.counts(catalog, identity, since),
    )


def _budget(limits: Limits, scope: str, tokens: int) -> Budget:
    most = budgets.budget(limits, scope)
    stages: dict[BudgetState, float] = {"spent": 1, "cheap": limits.cheap_at, "warning": limits.warn_at}
    reached = [name for name, share in stages.items() if most is not None and tokens >= share * most]
    return Budget(scope=scope, tokens=tokens, budget=most, state=reached[0] if reached else "ok")


def _figures(counts: Counter[str], **more: str | int | None) -> Mapping[str, object]:
    rates = {name: round(counts[part] / counts[of], 4) if counts[of] else None for name, (part, of) in _RATES.items()}
    return {**counts, **rates, **more}
