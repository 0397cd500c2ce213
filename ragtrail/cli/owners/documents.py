"""An owner's commands: documents, retire and upload."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ragtrail.cli.commands import Commands, UserCommand
from ragtrail.cli.options import Document
from ragtrail.cli.output import terminal
from ragtrail.common.errors import RagtrailError, UsageError
from ragtrail.common.files import LARGEST_UPLOAD

if TYPE_CHECKING:
    from ragtrail.results.owners.documents import ManagedDocument, ManagedDocuments

app = Commands()


@app.command()
def documents(
    command: UserCommand,
    source: Annotated[str | None, typer.Argument(help="By default, all that you own.")] = None,
    text: Annotated[str | None, typer.Option(help="Words in the name.")] = None,
    only: Annotated[Literal["problems", "retired", "unused"] | None, typer.Option()] = None,
    order: Annotated[Literal["name", "oldest", "newest", "cited"], typer.Option()] = "name",
    limit: Annotated[int, typer.Option(help="At most this many.")] = 50,
    offset: Annotated[int, typer.Option(help="Skip this many.")] = 0,
) -> None:
    """List an owner's documents, with their readers, age, use and problems."""
    found = command.client.documents(source=source, text=text, only=only, order=order, limit=limit, offset=offset)
    command.emit(found, _draw if found.total else "There are no such documents.")


def _draw(found: "ManagedDocuments") -> None:
    rows = (
        (each.display_document, ", ".join(each.readers), terminal.age(each.modified), each.cited_by, _notes(each))
        for each in found.documents
    )
    terminal.console().print(terminal.table(["Document", "Readers", "Modified", "Cited by", "Notes"], rows))
    if len(found.documents) < found.total:
        terminal.line((f"{len(found.documents):,} of {found.total:,}; see the others with --offset.", "dim"))


def _notes(document: "ManagedDocument") -> str:
    wrong = document.wrong_answers and f"wrong answers: {document.wrong_answers:,}"
    notes = (document.retired and "retired", document.held and "held", wrong, document.problem)
    return "; ".join(str(each) for each in notes if each)


@app.command()
def retire(
    command: UserCommand,
    document: Document,
    undo: Annotated[bool, typer.Option("--undo", help="Use it in answers again.")] = False,
) -> None:
    """Keep a document out of searches and answers. Its file stays."""
    found = command.client.retire_document(document, undo=undo)
    command.emit(found, f"{found.display_document} is {'retired' if found.retired else 'in use'}.")


@app.command()
def upload(
    command: UserCommand,
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    to: Annotated[str, typer.Argument(help="SOURCE, SOURCE/FOLDER/ or SOURCE/PATH.")],
    replace: Annotated[bool, typer.Option("--replace", help="Take the place of a file of that name.")] = False,
) -> None:
    """Put a file into a source that takes uploads, and sync the source."""
    name = f"{to.rstrip('/')}/{file.name}" if to.endswith("/") or "/" not in to else to
    if file.stat().st_size > LARGEST_UPLOAD:
        raise UsageError(f"The file is larger than {LARGEST_UPLOAD // 10**6} MB; copy it into the source's folder.")
    done = command.client.upload(name, file.read_bytes(), replace=replace)
    if not done.synced:
        raise RagtrailError("The file is stored, but the source's sync failed; `ragtrail status` says why.")
    notes = [done.kept_as and f"The former file is kept as {done.kept_as}.", getattr(done.document, "problem", None)]
    command.emit(done, " ".join(filter(None, [f"Stored {name}, and synced its source.", *notes])))
