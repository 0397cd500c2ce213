"""The `verify` command."""

from typing import TYPE_CHECKING, Annotated

import typer

from ragtrail.cli.commands import Command, Commands
from ragtrail.cli.output import terminal
from ragtrail.cli.output.changes import counted

if TYPE_CHECKING:
    from ragtrail.results.governance.upkeep import Verification

app = Commands()


@app.command()
def verify(
    command: Command,
    repair: Annotated[bool, typer.Option("--repair", help="Rebuild the index from the catalog.")] = False,
) -> None:
    """Check the audit chain, the stored answers and texts, and that the index agrees with the catalog."""
    result = command.client.verify(repair=repair)
    command.emit(result, lambda _: _draw(result, repair))
    if not result.ok:
        raise typer.Exit(1)


def _draw(result: "Verification", repair: bool) -> None:
    for problem in result.repaired:
        terminal.line(("Repaired  ", "green"), problem)
    for problem in result.problems:
        terminal.line(("Problem   ", "red"), problem)
    for warning in result.warnings:
        terminal.line(("Warning   ", "yellow"), warning)
    if result.ok:
        counts = (counted(count, name.replace("_", " ").rstrip("s")) for name, count in result.checked)
        verdict = "Nothing is damaged. " if result.warnings else "All is well. "
        terminal.line((verdict, "bold green"), f"{', '.join(counts)} and the index were checked.")
    elif not repair:
        terminal.line(("`ragtrail verify --repair` mends the index. For the rest, restore a backup.", "dim"))
