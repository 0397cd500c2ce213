"""A call as one approver may know it."""

from collections.abc import Sequence

from agent.tools.approvals import sharing
from agent.tools.approvals.arguments import RealArguments
from catalog.access.identity import Identity
from catalog.agents import tool_calls
from catalog.database import Connection
from catalog.schema.agents import ToolCall
from catalog.store import Catalog
from privacy import vault
from ragtrail.results.governance.review import Repeat, ReviewedCall

_AS_STORED = ("id", "tool", "agent", "user", "state", "trace", "decided", "reviewer")


def of(
    catalog: Catalog, db: Connection, identity: Identity, calls: Sequence[ToolCall], *, reveal: bool = False
) -> list[ReviewedCall]:
    return [
        _item(catalog, db, identity, call, withheld, RealArguments.of(catalog.keys, call) if reveal else None)
        for call, withheld in zip(calls, sharing.withheld(db, identity, calls), strict=True)
    ]


def _item(
    catalog: Catalog,
    db: Connection,
    identity: Identity,
    call: ToolCall,
    withheld: list[str],
    revealed: RealArguments | None,
) -> ReviewedCall:
    """A tool's reply or error, and another approver's reason, may quote a withheld argument."""
    arguments = revealed.real if revealed else call.arguments
    request, tool = tool_calls.request(db, call), catalog.settings.tools.get(call.tool)
    is_open = call.state in {"pending", *tool_calls.UNSETTLED}
    return ReviewedCall(
        **{name: getattr(call, name) for name in _AS_STORED},
        time=call.created,
        purpose=tool.purpose if tool else "",
        request=vault.restore(request, revealed.values) if request and revealed else request,
        arguments={name: value for name, value in arguments.items() if name not in withheld},
        withheld=withheld,
        result=None if withheld and call.state == "done" else call.result,
        error=None if withheld else call.error,
        reason=None if withheld else call.reason,
        repeats=_repeats(db, identity, call) if is_open and not withheld else [],
        may_retry=call.state == "unknown" and call.sealed is not None,
    )


def _repeats(db: Connection, identity: Identity, call: ToolCall) -> list[Repeat]:
    """To name a call as the same would give away its withheld arguments, so only its state is told."""
    others = tool_calls.repeated_by(db, call)
    hidden = sharing.withheld(db, identity, [other for other, _ in others])
    return [
        Repeat(state=other.state, same_arguments=is_same)
        if withheld
        else Repeat(state=other.state, same_arguments=is_same, id=other.id, user=other.user, time=other.created)
        for (other, is_same), withheld in zip(others, hidden, strict=True)
    ]
