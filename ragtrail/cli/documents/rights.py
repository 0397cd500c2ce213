"""Commands about who may read: access, refresh-rights."""

from typing import TYPE_CHECKING, Annotated

import typer

from ragtrail.cli.commands import Commands, TenantCommand
from ragtrail.cli.output import terminal
from ragtrail.cli.output.changes import counted

if TYPE_CHECKING:
    from ragtrail.results.documents.access import AccessExplanation
    from ragtrail.results.documents.sources import Refreshed

app = Commands()


@app.command()
def access(
    command: TenantCommand,
    document: Annotated[str, typer.Argument(help="SOURCE/PATH.")],
    person: Annotated[str, typer.Option("--as", metavar="USER", help="Whose access to explain.")],
) -> None:
    """Explain why someone may or may not read a document."""
    command.emit(command.client.access(document, user=person), _draw_access)


def _draw_access(result: "AccessExplanation") -> None:
    verdict = ("may read", "green") if result.may_read else ("may not read", "red")
    terminal.line(f"{result.user} ", verdict, " ", (result.document, "bold"))
    for check in result.checks:
        mark = ("met      ", "green") if check.is_met else ("not met  ", "red")
        terminal.line(mark, check.what, f", as {', '.join(check.through)}" if check.through else "", indent=2)
        if check.admits is not None:
            terminal.line((f"admits {', '.join(check.admits) or 'nobody'}", "dim"), indent=11)
    for note in result.notes:
        terminal.line((note, "yellow"))


@app.command("refresh-rights")
def refresh_rights(
    command: TenantCommand,
    sources: Annotated[list[str] | None, typer.Argument(help="By default, all that have rights of their own.")] = None,
) -> None:
    """Ask the sources again who may read what. Nothing is embedded."""
    result = command.client.refresh_rights(sources or ())
    command.emit(result, _draw_refreshed)
    raise typer.Exit(int(any(each.error for each in result.sources)))


def _draw_refreshed(result: "Refreshed") -> None:
    for each in result.sources:
        outcome = (
            (each.error, "red") if each.error else f"done; {counted(each.changed, 'document')} with new conditions"
        )
        terminal.line((each.source, "bold"), ": ", outcome)
    if not result.sources:
        terminal.line("No synced source has rights of its own.")
