"""The approver's side of a call that writes: it runs once a person approves exactly it, and an unknown outcome waits
for a person too."""

from agent.registry import service
from agent.specialists import specs
from agent.tools.approvals import items, outcomes
from agent.tools.approvals.arguments import RealArguments
from agent.tools.kinds import declared
from catalog import notices
from catalog.access.identity import Identity
from catalog.access.synced import mapping
from catalog.agents import tool_calls
from catalog.audit import chain
from catalog.erasures.screening import screen
from catalog.schema.agents import ToolCall
from catalog.schema.base import now
from catalog.store import Catalog
from privacy.scrubber import Scrubber
from ragtrail.common.errors import ForbiddenError, NotFoundError, UsageError
from ragtrail.common.text.scrubbed import ScrubbedText, phrase
from ragtrail.results.governance.review import CallState, ReviewedCall
from retrieval.passages import audit_reveal

_UNKNOWN = "No such call waits for you; `ragtrail review` lists those that do."
_WHAT_IT_TAKES = {
    "pending": "That call has not run yet; approve or reject it.",
    "running": "That call is approved and has started; wait for its outcome.",
    "unknown": "That call was sent, and its outcome is unknown; settle it with done, failed or retry.",
}
#: For each action: the state that it needs, its event in the audit log, and the state and result that it gives.
ACTIONS: dict[str, tuple[CallState, str, CallState, ScrubbedText | None]] = {
    "accept": ("pending", "call approved", "running", None),
    "drop": ("pending", "call rejected", "rejected", None),
    "done": ("unknown", "call settled", "done", phrase("A reviewer confirmed that it took effect.")),
    "failed": ("unknown", "call settled", "failed", phrase("A reviewer found that it had no effect.")),
    "retry": ("unknown", "call retried", "running", None),
}


def pending(
    catalog: Catalog, identity: Identity, *, reveal: bool = False, limit: int | None = None
) -> tuple[list[ReviewedCall], int]:
    """The oldest open calls that this person may decide, and how many there are. `reveal` gives the real values."""
    calls = _open(catalog, identity)
    with catalog.read() as db:
        found = items.of(catalog, db, identity, calls[:limit], reveal=reveal)
    if reveal:
        audit_reveal(catalog, identity, "review", [], calls=[item.id for item in found])
    return found, len(calls)


def decided(catalog: Catalog, identity: Identity, limit: int) -> tuple[list[ReviewedCall], int]:
    """The latest calls that were decided and that this person could have decided, and how many there are."""
    own = [name for name, tool in catalog.settings.tools.items() if specs.admits(tool.approvers, identity)]
    with catalog.read() as db:
        tools = None if identity.has("admin") else own
        calls, total = tool_calls.decided(db, identity.tenant, tools, identity.user, limit)
        return items.of(catalog, db, identity, calls), total


def decide(catalog: Catalog, identity: Identity, call_id: str, action: str, reason: str = "") -> ReviewedCall:
    """Accepting runs the call, and a retry sends it again with the same idempotency key."""
    needed, event, state, result = ACTIONS[action]
    call, item = _find(catalog, identity, call_id, needed, must_see_all=action != "drop")
    attempt = _attempt(catalog, call) if state == "running" else None
    typed = Scrubber(catalog, call.tenant).scrub(reason.strip()) if reason.strip() else None
    with catalog.write() as db:
        # An erasure may be recorded and not have reached this call yet.
        if attempt and attempt.arguments.are_erased(catalog.keys, db, call):
            raise UsageError("That call holds data that is being erased, so it cannot be sent.")
        erased = screen(catalog.keys, db, call.tenant, [place.document for place in call.passages])
        why = erased.clean(typed.text, typed.restorable) if typed and not erased.blocked else None
        if not tool_calls.decide(db, call, identity.user, state, result, attempt.due if attempt else None, why):
            raise NotFoundError(_UNKNOWN)  # of two reviewers who act at once, one succeeds
        chain.append_by(catalog.keys, db, identity, event, call.id, digest=call.digest, state=state)
        notices.add_for_call(db, call, state)
    if attempt:
        outcome = outcomes.run(catalog, call, attempt)
        item = item.model_copy(update={"error": outcome.error})
        state, result = outcome.state, outcome.result
    decision = {"reviewer": identity.user, "decided": now().replace(microsecond=0), "reason": why}
    return item.model_copy(update={"state": state, "result": result, **decision})


def _attempt(catalog: Catalog, call: ToolCall) -> outcomes.Attempt:
    """The approval is for the call as it was queued, by someone who may still make it."""
    way_out = "reject it" if call.state == "pending" else "settle it with done or failed"
    if (arguments := RealArguments.of(catalog.keys, call)) is None:
        raise UsageError(f"That call's real arguments are no longer kept; {way_out}.")
    asker, tool = mapping.recorded(catalog, call.tenant, call.user), catalog.settings.tools.get(call.tool)
    agent = specs.open_to(asker, service.in_service(catalog, call.tenant)).get(call.agent)
    is_granted = tool and agent and call.tool in agent.tools and declared.may_call(tool, asker)
    if not (tool and is_granted) or arguments.digest(catalog, asker, call.tool, call.agent) != call.digest:
        raise UsageError(f"The tool, or the right to call it, has changed since this call was queued; {way_out}.")
    return outcomes.Attempt(asker, arguments, now() + tool.timeout + outcomes.TO_RECORD)


def _find(
    catalog: Catalog, identity: Identity, call_id: str, state: CallState, *, must_see_all: bool
) -> tuple[ToolCall, ReviewedCall]:
    if not (found := _open(catalog, identity, id=call_id)):
        raise NotFoundError(_UNKNOWN)
    with catalog.read() as db:
        (call,), (item,) = found, items.of(catalog, db, identity, found)
    if call.state != state:
        raise UsageError(_WHAT_IT_TAKES[call.state])
    if must_see_all and item.withheld:
        raise ForbiddenError(
            f"You cannot see all of that call's arguments; its asker can show them by sending /share {call.id}."
        )
    return call, item


def _open(catalog: Catalog, identity: Identity, **narrower: str) -> list[ToolCall]:
    outcomes.flag_overdue(catalog, identity.tenant)
    with catalog.read() as db:
        calls = tool_calls.still_open(db, tenant=identity.tenant, **narrower)
    return [call for call in calls if _may_decide(catalog, identity, call)]


def _may_decide(catalog: Catalog, identity: Identity, call: ToolCall) -> bool:
    tool = catalog.settings.tools.get(call.tool)
    is_approver = identity.has("admin") or bool(tool and specs.admits(tool.approvers, identity))
    return identity.is_operator or (is_approver and identity.user != call.user)
