"""The asker's side of a call that writes: it is queued once, however often they ask."""

import re
import secrets

from agent.answering.phrases import say
from agent.questions.task import Task
from agent.tools.approvals import outcomes, sharing
from agent.tools.approvals.arguments import RealArguments
from agent.tools.tool import ToolError
from catalog import alerts
from catalog.access.identity import Identity
from catalog.agents import tool_calls
from catalog.audit import chain
from catalog.database import Connection, insert
from catalog.schema.agents import ToolCall
from catalog.schema.base import now
from ragtrail.common.text.scrubbed import EMPTY, ScrubbedText, trusted
from ragtrail.results.governance.review import CallArguments, CallState

_MOST_WAITING = 20


class OpenCall(Exception):
    """Ends the agent's work: the call has no outcome yet."""

    def __init__(self, call_id: ScrubbedText, state: CallState = "pending") -> None:
        self.id, self.state = call_id, state


def named(command: str, question: str) -> list[ScrubbedText]:
    """The calls that the asker names, as in "/repeat c1f3…". Code reads this, so no model or document can say it."""
    return [trusted(each) for each in re.findall(rf"/{command}\s*(c[0-9a-f]{{12}})", question.lower())]


def submit(task: Task, tool: str, scrubbed: CallArguments, arguments: RealArguments) -> ScrubbedText:
    """Queue a call and raise OpenCall or, if the same call was done lately, return its result."""
    catalog, tenant, question = task.catalog, task.identity.tenant, task.question.typed
    outcomes.flag_overdue(catalog, tenant)
    call = _new(task, tool, scrubbed, arguments)
    with catalog.write() as db:
        tool_calls.expire(db)
        # A repeat becomes the latest call, so a message that is sent twice still repeats once.
        if same := tool_calls.standing(db, call.digest, named("repeat", question)):
            call = tool_calls.share(db, same, sorted({*(call.shared or ()), *(same.shared or ())}))
        else:
            _queue(task, db, call, arguments)
        task.notes += _warnings(task, db, call) if call.state == "pending" else []
    if call.state == "pending":
        message = f"A call of the tool {tool} waits for approval as {call.id}. See `ragtrail review`."
        alerts.queue(catalog, f"approval {call.id}", tenant, "approval", message)
    if call.state not in {"done", "rejected"}:
        raise OpenCall(call.id, call.state)
    task.notes.append(say(f"{call.state}_before", question, id=call.id))
    if call.state == "rejected":
        raise ToolError("denied", "A reviewer rejected this call.")
    return call.result or EMPTY


def _new(task: Task, tool: str, scrubbed: CallArguments, arguments: RealArguments) -> ToolCall:
    catalog, asker = task.catalog, task.identity
    return ToolCall(
        id=trusted(f"c{secrets.token_hex(6)}"),
        tenant=asker.tenant,
        user=asker.user,
        agent=task.agent.name,
        tool=tool,
        digest=arguments.digest(catalog, asker, tool, task.agent.name),
        effect=arguments.effect(catalog.keys, asker.tenant, tool),
        state="pending",
        created=now(),
        trace=task.trace,
        passages=task.places,
        arguments=scrubbed,
        sealed=arguments.sealed(catalog.keys),
        shared=sharing.independent(task, scrubbed),
    )


def _queue(task: Task, db: Connection, call: ToolCall, arguments: RealArguments) -> None:
    keys, details = task.catalog.keys, {"tool": call.tool, "digest": call.digest, "trace": call.trace}
    if len(tool_calls.find(db, tenant=call.tenant, user=call.user, state="pending")) >= _MOST_WAITING:
        raise ToolError("rate_limited", f"{_MOST_WAITING} calls of this user wait for approval already.")
    if arguments.are_erased(keys, db, call):
        raise ToolError("denied", "The call would hold data that has been erased.")
    insert(db, call)
    chain.append(keys, db, "call queued", tenant=call.tenant, user=call.user, subject=call.id, **details)


def _warnings(task: Task, db: Connection, call: ToolCall) -> list[ScrubbedText]:
    """Other people's calls are for the approver to know of."""
    question, warnings = task.question.typed, []
    own = [each for each, _ in tool_calls.repeated_by(db, call) if each.user == call.user]
    if earlier := [each.id for each in own if each.state in {"done", *tool_calls.UNSETTLED}]:
        warnings.append(say("may_repeat", question, id=earlier[-1]))
    in_no_reader_list = Identity(call.tenant, "", task.identity.sources)
    if names := sharing.withheld(db, in_no_reader_list, [call])[0]:
        values = ScrubbedText("; ".join(f"{name}: {call.arguments[name]}" for name in names))
        warnings.append(say("withheld", question, id=call.id, values=values))
    return warnings
