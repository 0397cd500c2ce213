"""The `impact` command."""

from pathlib import Path
from typing import Annotated

import typer

from ragtrail.cli.commands import Commands, UserCommand
from ragtrail.cli.governance.audit import export_rows
from ragtrail.cli.output import changes, times
from ragtrail.common.errors import UsageError

app = Commands()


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
