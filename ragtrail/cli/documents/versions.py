"""Commands about a document's versions: show, and impact."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ragtrail.cli.commands import Commands, UserCommand
from ragtrail.cli.governance.audit import export_rows
from ragtrail.cli.options import Document, Reveal
from ragtrail.cli.output import changes, citations, terminal, times
from ragtrail.common.errors import UsageError

if TYPE_CHECKING:
    from ragtrail.results.documents import versions

app = Commands()


@app.command()
def show(
    command: UserCommand,
    document: Document,
    version: Annotated[int | None, typer.Option(min=1, help="By default, the one that is indexed.")] = None,
    diff: Annotated[bool, typer.Option("--diff", help="Show what that version changed.")] = False,
    against: Annotated[int | None, typer.Option(min=1, help="Compare with this version, not the one before.")] = None,
    reveal: Reveal = False,
) -> None:
    """Print a document as it is indexed, or the difference between two versions."""
    if diff or against:
        difference = command.client.diff(document, version=version, against=against, reveal=reveal)
        command.emit(difference, changes.draw_difference)
    else:
        command.emit(command.client.show(document, version=version, reveal=reveal), _draw)


def _draw(shown: "versions.Document") -> None:
    citations.draw_reference("#", shown)
    terminal.line()
    terminal.line(shown.display)


@app.command()
def impact(
    command: UserCommand,
    document: Annotated[str | None, typer.Argument(help="SOURCE/PATH; by default, every document.")] = None,
    since: Annotated[str | None, typer.Option(metavar="WHEN", help=f"Only changes since then. {times.HELP}")] = None,
    limit: Annotated[int, typer.Option(min=0, help="How many changes to show word by word.")] = 20,
    export: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the answers to a file.")] = None,
) -> None:
    """Show which answers a change has put out of date, what changed, and who asked."""
    if document is not None and since is not None:
        raise UsageError("Give either a document or --since.")
    moment, client = times.parse(since), command.client
    report = client.recent_impact(moment, limit=limit) if document is None else client.impact(document, limit=limit)
    if export:
        export_rows(command, report.answers, export, "answer")
    else:
        command.emit(report, lambda _: changes.draw_impact(report, limit))
