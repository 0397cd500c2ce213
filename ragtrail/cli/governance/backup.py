"""Commands that move the state about: backup, restore and move."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ragtrail.cli.commands import Command, Commands
from ragtrail.cli.output import terminal, times
from ragtrail.cli.output.changes import counted

if TYPE_CHECKING:
    from ragtrail.results.governance.upkeep import Moved, Restored, Saved, Snapshot

app = Commands()


@app.command()
def backup(command: Command, file: Annotated[Path, typer.Argument(help="A new file, or a folder.")]) -> None:
    """Save the catalog and the configuration to one file, while everything keeps running."""
    command.emit(command.client.backup(file), _draw_backup)


def _holding(result: "Snapshot") -> str:
    return f"{counted(result.documents, 'document')} and {counted(result.answers, 'answer')}"


def _draw_backup(result: "Saved") -> None:
    terminal.line(f"Saved {_holding(result)} to ", (result.file, "bold"), f" ({result.bytes / 1e6:,.1f} MB).")
    key = result.key_file or "RAGTRAIL_KEY"
    terminal.line((f"It cannot be restored without the key. Keep a copy of {key} in another place.", "yellow"))
    terminal.line((f"A restore also needs {result.erasure_record}; keep a current copy of it too.", "yellow"))


@app.command()
def restore(
    command: Command,
    file: Path,
    yes: Annotated[bool, typer.Option("--yes", help="Replace what the knowledge base holds now.")] = False,
    without_record: Annotated[
        bool,
        typer.Option("--without-erasure-record", help="The record is lost; what was erased since the backup returns."),
    ] = False,
) -> None:
    """Bring back a backup, here or into an empty folder. What was erased since stays erased."""
    from ragtrail.api import restoring

    restored = restoring.restore(file, overwrite=yes, without_erasure_record=without_record)
    command.emit(restored, _draw_restore)


def _draw_restore(result: "Restored") -> None:
    terminal.line(f"Restored {_holding(result)} as of {times.local(result.time)}.")
    if result.erasures_repeated:
        terminal.line(f"Repeated {counted(result.erasures_repeated, 'erasure')} made since then.")
    if count := result.erasures_of_copies:
        terminal.line((f"Did not repeat {counted(count, 'erasure')} made in copies of this knowledge base.", "yellow"))
    if count := result.keys_unchecked:
        advice = "Check `ragtrail key list` for any that was revoked after the backup."
        terminal.line((f"Restored {counted(count, 'key')}. {advice}", "yellow"))
    terminal.line(("Run `ragtrail sync` to catch up with the sources.", "dim"))


@app.command()
def move(
    command: Command,
    catalog: Annotated[str | None, typer.Option(metavar="URL", help="An empty PostgreSQL database.")] = None,
    qdrant: Annotated[str | None, typer.Option(metavar="URL", help="A Qdrant server.")] = None,
) -> None:
    """Move the catalog, the index or both to servers, without embedding anything again."""
    result = command.client.move(catalog=catalog, qdrant=qdrant)
    command.emit(result, _draw_move)


def _draw_move(result: "Moved") -> None:
    for name, url in result.storage.items():
        terminal.line(f"storage.{name} is now ", (url, "bold"))
    if result.needs_password:
        terminal.line(("The password was not saved. Set PGPASSWORD wherever ragtrail runs.", "yellow"))
