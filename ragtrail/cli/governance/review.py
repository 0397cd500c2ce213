"""The review queue: tool calls, questions and records that wait for a person."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ragtrail.cli.commands import Commands, UserCommand
from ragtrail.cli.options import Reveal
from ragtrail.cli.output import terminal
from ragtrail.common.errors import UsageError

if TYPE_CHECKING:
    from ragtrail.results.review import ReferredQuestion, ReviewedCall, ReviewItems
    from ragtrail.results.tables import WaitingRecord

app = Commands()

_ITEMS_DRAWN = 50
_OUTCOMES = {
    "row": "is accepted",
    "dropped": "is dropped",
    "rejected": "is rejected",
    "closed": "is closed",
    "done": "has run",
    "unknown": "may or may not have taken effect, and waits in `ragtrail review` for someone to check",
}
_CALL_STATES = {
    "pending": "waits for approval",
    "running": "is running",
    "unknown": "may have taken effect",
    "done": "has run",
    "failed": "failed",
    "rejected": "was rejected",
}
_Action = Literal["list", "accept", "approve", "correct", "drop", "reject", "done", "failed", "retry", "close"]


@app.command()
def review(
    command: UserCommand,
    action: Annotated[
        _Action,
        typer.Argument(help="done, failed and retry are for a call whose outcome is unknown; close is for a question."),
    ] = "list",
    item: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
    values: Annotated[list[str] | None, typer.Argument(metavar="[FIELD=VALUE]...", help="For correct.")] = None,
    reveal: Reveal = False,
) -> None:
    """List the records, questions and tool calls that wait for a person, or decide one."""
    if (action == "list") != (item is None):
        raise UsageError("Write `ragtrail review`, or an action and an id, like `ragtrail review accept ID`.")
    if action == "list" or item is None:
        command.emit(command.client.review(reveal=reveal), _draw_items)
        return
    decided = command.client.decide(item, action, _pairs(values or []))
    result = decided.result if decided.kind == "tool_call" else None
    message = f"{decided.id} {_OUTCOMES.get(decided.state, 'has failed')}. {result or ''}".strip()
    command.emit(decided, message)
    if decided.state in {"failed", "unknown"} and action != "failed":
        raise typer.Exit(1)


def _pairs(given: list[str]) -> dict[str, str]:
    if not all("=" in each for each in given):
        raise UsageError('Write each correction as FIELD=VALUE, in quotes if it has spaces: "due=3 April 2026".')
    return dict(each.split("=", 1) for each in given)


def _draw_items(result: "ReviewItems") -> None:
    items = result.items
    for item in items[:_ITEMS_DRAWN]:
        if item.kind == "tool_call":
            _draw_call(item)
        elif item.kind == "question":
            _draw_question(item)
        else:
            _draw_record(item)
        terminal.line()
    if len(items) > _ITEMS_DRAWN:
        terminal.line(f"{len(items) - _ITEMS_DRAWN:,} more wait; --json lists them all.")
    hint = "Decide with `ragtrail review accept ID`, `drop ID` or `correct ID FIELD=VALUE`."
    terminal.line((hint if items else "Nothing waits for review.", "dim"))


def _listed(values: Mapping[str, object]) -> str:
    return " · ".join(f"{name}: {value}" for name, value in values.items() if value is not None)


def _draw_call(item: "ReviewedCall") -> None:
    origin = f"  by agent {item.agent} for {item.user or 'the operator'}, {terminal.age(item.time)}"
    terminal.line((item.id, "cyan"), (f"  call of {item.tool}", "bold"), (origin, "dim"))
    terminal.line(_listed(item.arguments), indent=2)
    for warning in _warnings(item):
        terminal.line((warning, "yellow"), indent=2)


def _warnings(call: "ReviewedCall") -> Iterator[str]:
    name = call.id
    if call.withheld:
        yield f"Withheld: {', '.join(call.withheld)}. It may come from a document that you may not read."
        yield f"The asker can show it to you by sending /share {name}."
    for other in call.repeats:
        which = "the same call" if other.same_arguments else "a call with other arguments"
        origin = f" ({other.id}, for {other.user or 'the operator'})" if other.id else ""
        yield f"Possible repeat: {which}{origin} {_CALL_STATES[other.state]}."
    if call.state == "running":
        yield "It is approved and has started. Its outcome is not known yet."
    if call.state == "unknown":
        yield f"Outcome unknown: it may have taken effect. {call.result or ''}".strip()
        yield f"Check in the tool's own system, then run `ragtrail review done {name}` or `failed {name}`."
    if call.may_retry:
        yield f"`retry {name}` sends it again. A tool that ignores the idempotency key may then act twice."


def _draw_question(item: "ReferredQuestion") -> None:
    origin = f"  from {item.user or 'the operator'}, {terminal.age(item.time)}"
    terminal.line((item.id, "cyan"), (f"  question for {item.assignee or 'an admin'}", "bold"), (origin, "dim"))
    terminal.line(item.question, indent=2)
    terminal.line((f"Reply to them yourself, then run `ragtrail review close {item.id}`.", "yellow"), indent=2)


def _draw_record(item: "WaitingRecord") -> None:
    origin = f"  {item.document} · version {item.version}"
    terminal.line((item.id, "cyan"), (f"  {item.kind} in {item.table}", "bold"), (origin, "dim"))
    terminal.line(_listed(item.display if item.rivals else item.written) or item.passage.display, indent=2)
    for name, fault in item.faults.items():
        terminal.line((f"{name} {fault}", "yellow"), indent=2)
    for rival in item.rivals:
        terminal.line((f"{rival.document} says  ", "dim"), _listed(rival.display), indent=2)
