"""Commands that bring documents in: add, sync, accept."""

from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from ragtrail.cli.commands import Command, Commands, TenantCommand
from ragtrail.cli.documents.tables import draw_report
from ragtrail.cli.options import Tenant
from ragtrail.cli.output import terminal
from ragtrail.common.environment import find_home
from ragtrail.common.errors import RagtrailError, UsageError

if TYPE_CHECKING:
    from ragtrail.results.documents.sources import BatchSummary, Synced

app = Commands()

_COUNTS = ("added", "changed", "deleted", "unchanged", "failed", "excluded")


@app.command()
def add(
    command: TenantCommand,
    location: Annotated[str, typer.Argument(help="A folder, or a URL.")],
    name: Annotated[str | None, typer.Option(help="By default, the folder's name.")] = None,
    tenant: Tenant = None,
    owner: Annotated[str | None, typer.Option(help="By default, your login name.")] = None,
    readers: Annotated[
        list[str] | None, typer.Option(help="everyone, group:NAME or user:NAME; repeatable. By default, the owner.")
    ] = None,
    option: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="A setting of this kind of source; repeatable.")
    ] = None,
    check: Annotated[bool, typer.Option(help="Test the connection to a URL first.")] = True,
) -> None:
    """Add a source to ragtrail.yaml, creating the file if need be."""
    from ragtrail.api import setup

    listed = [each.strip() for given in readers or () for each in given.split(",") if each.strip()]
    if not all("=" in each for each in option or ()):
        raise UsageError("Write each --option as KEY=VALUE.")
    options = dict(each.split("=", 1) for each in option or ())
    added = setup.add(location, name=name, tenant=tenant, owner=owner, readers=listed, options=options, check=check)
    who = ", ".join(listed or [f"{added.owner} alone"])
    if added.has_rights:
        who = "those who may read it at the source" + (f" and are among {who}" if listed else "")
    command.emit(added, f"Added '{added.name}', readable by {who}. Next: ragtrail sync")


@app.command()
def sync(
    command: TenantCommand,
    sources: Annotated[list[str] | None, typer.Argument(help="By default, all of them.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List what would change, and change nothing.")] = False,
    allow_deletes: Annotated[bool, typer.Option("--allow-deletes", help="Go on if most files are gone.")] = False,
) -> None:
    """Bring the index up to date with the sources."""
    synced = _synced(command, sources or [], dry_run=dry_run, allow_deletes=allow_deletes)
    for warning in synced.warnings:
        terminal.console(stderr=True).print(terminal.text((warning, "yellow")))
    errors = [(UsageError if each.wrong_settings else RagtrailError)(each.message) for each in synced.failures]
    if errors and not synced.batches:
        raise errors[0]
    command.emit(synced, _draw_batches)
    for message in dict.fromkeys(map(str, errors)):
        terminal.fail(message)
    raise typer.Exit(max((each.exit_status for each in errors), default=0))


def _synced(command: Command, sources: list[str], **options: bool) -> "Synced":
    """By a running server, whose models are loaded, or else by this process."""
    from ragtrail.api.forwarding import CommandTransport

    if transport := CommandTransport.find(find_home(), command.caller):
        with closing(transport):
            if (synced := transport.sync(sources, **options)) is not None:
                return synced
    return command.client.sync(sources, **options)


def _draw_batches(synced: "Synced") -> None:
    for batch in synced.batches:
        _draw_counts(batch)
        for file in batch.files:
            terminal.line(f"{file.outcome:9}{file.path}", (f"  {file.reason or ''}", "dim"), indent=2)
        if batch.partly_read:
            files = f"{batch.partly_read:,} files" if batch.partly_read > 1 else "1 file"
            terminal.line((f"Something was left out of {files}; `ragtrail status` says what.", "yellow"), indent=2)
        if batch.held:
            hint = f"{batch.held:,} files keep their former readers until `ragtrail accept {batch.source}`."
            terminal.line((hint, "yellow"), indent=2)
        for report in batch.tables:
            draw_report(report)
    if any(batch.failed and batch.id for batch in synced.batches):
        terminal.line(("`ragtrail status` lists the files that could not be read, and why.", "yellow"))


def _draw_counts(batch: "BatchSummary") -> None:
    counts = ", ".join(f"{count:,} {name}" for name, count in batch if name in _COUNTS and count) or "no files"
    if batch.error:
        terminal.line((batch.source, "bold"), ": ", ("failed", "red"))
    elif batch.id is None:
        terminal.line((batch.source, "bold"), f" would have {counts}")
    else:
        work = f"  ({batch.chunks_embedded:,} chunks embedded, {batch.seconds:.1f} s, batch {batch.id})"
        terminal.line((batch.source, "bold"), f": {counts}", (work, "dim"))


@app.command()
def accept(command: Command, source: str) -> None:
    """Give a source's held files the readers that ragtrail.yaml names for them."""
    result = command.client.accept(source)
    message = f"{result.accepted:,} documents of '{source}' now have the readers that ragtrail.yaml names."
    command.emit(result, message)
