"""The review queue: tool calls, questions and records that wait for a person."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ragtrail.cli.commands import Commands, UserCommand
from ragtrail.cli.options import Reveal
from ragtrail.cli.output import terminal
from ragtrail.common.errors import GateError, UsageError

if TYPE_CHECKING:
    from ragtrail.results.documents.tables import DecidedRecord, WaitingRecord
    from ragtrail.results.governance.review import Decisions, ReferredQuestion, ReviewedCall, ReviewItems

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
_DECISIONS = {"correct": "corrected", "accept": "accepted", "drop": "dropped", "prefer": "chosen in a conflict"}
_Action = Literal[
    "list", "decisions", "accept", "approve", "correct", "drop", "reject", "done", "failed", "retry", "close", "undo"
]


@app.command()
def review(
    command: UserCommand,
    action: Annotated[
        _Action,
        typer.Argument(help="done, failed and retry are for a call whose outcome is unknown; close is for a question."),
    ] = "list",
    item: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
    values: Annotated[list[str] | None, typer.Argument(metavar="[FIELD=VALUE]...", help="For correct.")] = None,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="FIELD", help="For correct: it is right as written.")
    ] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="For a tool call. Its asker is told.")] = "",
    yes: Annotated[bool, typer.Option("--yes", help="Go ahead even if that takes a row out of its table.")] = False,
    table: Annotated[str | None, typer.Option(metavar="NAME", help="For decisions: only this table's.")] = None,
    limit: Annotated[int, typer.Option(metavar="N", help="For decisions: how many.")] = _ITEMS_DRAWN,
    reveal: Reveal = False,
) -> None:
    """List the records, questions and tool calls that wait for a person, decide one, or list and undo decisions."""
    if (action in {"list", "decisions"}) != (item is None):
        raise UsageError("Write `ragtrail review`, or an action and an id, like `ragtrail review accept ID`.")
    if action == "decisions":
        command.emit(command.client.decisions(table=table, limit=limit), _draw_decisions)
        return
    if action == "list" or item is None:
        command.emit(command.client.review(reveal=reveal), _draw_items)
        return
    decide = partial(command.client.decide, item, action, _pairs(values or []), keep=keep or (), reason=reason)
    try:
        decided = decide(confirm=yes)
    except GateError:
        command.emit(decide(dry_run=True), _draw_outcome)
        raise GateError(
            "That would take a row out of its table, so nothing was changed; add --yes to go ahead."
        ) from None
    command.emit(decided, _draw_outcome)
    if decided.state in {"failed", "unknown"} and action != "failed":
        raise typer.Exit(1)


def _draw_outcome(decided: "ReviewedCall | ReferredQuestion | DecidedRecord") -> None:
    outcome = f"{decided.id} {_OUTCOMES.get(decided.state, 'has failed')}."
    if decided.kind == "tool_call":
        terminal.line(f"{outcome} {_said(decided)}".strip())
    elif decided.kind == "question":
        terminal.line(outcome)
    else:
        if not decided.dry_run:
            terminal.line(f"{decided.id} is undone." if decided.action == "undo" else outcome)
        for row in decided.takes_out:
            lead = f"{'Would leave' if decided.dry_run else 'Has left'} {decided.table}: "
            terminal.line((lead, "yellow"), _listed(row.display), (f"  {row.document}", "dim"))


def _said(call: "ReviewedCall") -> str:
    return " ".join(filter(None, [call.result, call.error and f"The tool said: {call.error}"]))


def _draw_decisions(result: "Decisions") -> None:
    for each in result.decisions:
        origin = f"  by {each.reviewer or 'the operator'}, {terminal.age(each.decided)}"
        if each.kind == "tool_call":
            title = f"call of {each.tool} for {each.user or 'the operator'} {_CALL_STATES[each.state]}"
            lines = [_listed(each.arguments), each.reason and f"Reason: {each.reason}", _said(each)]
        else:
            title = f"record of {each.table} {_DECISIONS[each.action]}"
            changes = (f"{name}: {each.written.get(name, '')} → {each.display[name]}" for name in each.corrected)
            lines = [f"{_listed(each.written)}  ({each.document})", *changes]
        terminal.line((each.id, "cyan"), (f"  {title}", "bold"), (origin, "dim"))
        for line in filter(None, lines):
            terminal.line(line, indent=2)
    hint = f"{len(result.decisions):,} of {result.total:,}. Take back one on a record with `ragtrail review undo ID`."
    terminal.line((hint if result.total else "Nothing has been decided.", "dim"))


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
    hint = "Decide with `ragtrail review accept ID`, `drop ID` or `correct ID FIELD=VALUE [--keep FIELD]`."
    terminal.line((hint if items else "Nothing waits for review.", "dim"))


def _listed(values: Mapping[str, object]) -> str:
    return " · ".join(f"{name}: {value}" for name, value in values.items() if value is not None)


def _draw_call(item: "ReviewedCall") -> None:
    origin = f"  by agent {item.agent} for {item.user or 'the operator'}, {terminal.age(item.time)}"
    terminal.line((item.id, "cyan"), (f"  call of {item.tool}", "bold"), (origin, "dim"))
    if item.request:
        terminal.line(("They wrote  ", "dim"), item.request, indent=2)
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
        yield f"Outcome unknown: it may have taken effect. {_said(call)}".strip()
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
    for side in (*item.rivals, *item.allies):
        terminal.line((side.id, "cyan"), (f"  {side.document} says  ", "dim"), _listed(side.display), indent=2)
