"""The `conflicts` command."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ragtrail.cli.commands import Commands, UserCommand
from ragtrail.cli.output import citations, terminal
from ragtrail.common.errors import UsageError

if TYPE_CHECKING:
    from ragtrail.results.governance.conflicts import Conflicts

app = Commands()

_DIFFERENCES = {"figure": "another figure", "opposite": "the opposite", "other": "something else"}
_OUTCOMES = {
    "superseded": "That statement is superseded, and is no longer quoted.",
    "dismissed": "The pair is dismissed, and both statements stay.",
    "open": "The conflict is open again.",
}


@app.command()
def conflicts(
    command: UserCommand,
    action: Annotated[Literal["list", "supersede", "dismiss", "undo"], typer.Argument()] = "list",
    conflict: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
    side: Annotated[int | None, typer.Argument(metavar="[SIDE]", help="For supersede: 1 or 2, as listed.")] = None,
    decided: Annotated[bool, typer.Option("--decided", help="List those that are superseded or dismissed.")] = False,
    offset: Annotated[int, typer.Option(help="Skip this many, to see those past the first 1,000.")] = 0,
) -> None:
    """List the passages that state different things about the same matter, or decide a pair."""
    if (action == "list") != (conflict is None) or (action == "supersede") != (side is not None):
        raise UsageError("Write `ragtrail conflicts`, or add `supersede ID SIDE`, `dismiss ID` or `undo ID`.")
    client = command.client
    if conflict is None:
        command.emit(client.conflicts(decided=decided, offset=offset), _draw)
        return
    if side is not None:
        result = client.supersede(conflict, side)
    else:
        result = client.dismiss_conflict(conflict) if action == "dismiss" else client.reopen_conflict(conflict)
    command.emit(result, _OUTCOMES[result.state])


def _draw(result: "Conflicts") -> None:
    for conflict in result.conflicts:
        state = "" if conflict.state == "open" else f" · {conflict.state}"
        terminal.line((conflict.id, "bold"), (f" · {_DIFFERENCES[conflict.difference]}{state}", "dim"))
        for passage in conflict.passages:
            citations.draw_reference(f"{passage.side}.", passage)
            terminal.line(passage.statement, (" (superseded)" * passage.superseded, "yellow"), indent=3)
        terminal.line()
    if not result.conflicts:
        terminal.line("None found.")
    elif result.conflicts[0].state == "open":
        hint = "Decide with `ragtrail conflicts supersede ID SIDE` or `ragtrail conflicts dismiss ID`."
        terminal.line((f"{len(result.conflicts):,} of {result.total:,}. {hint}", "dim"))
