"""The `show` command."""

from typing import TYPE_CHECKING, Annotated

import typer

from ragtrail.cli.commands import Commands, UserCommand
from ragtrail.cli.options import Document, Reveal
from ragtrail.cli.output import changes, citations, terminal

if TYPE_CHECKING:
    from ragtrail.results import documents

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


def _draw(shown: "documents.Document") -> None:
    citations.draw_reference("#", shown)
    terminal.line()
    terminal.line(shown.display)
