"""Commands that keep running: serve, mcp, up and worker."""

import os
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

import ragtrail
from ragtrail.cli.commands import Command, Commands, UserCommand
from ragtrail.cli.output import terminal
from ragtrail.cli.serving import keys, users
from ragtrail.common.errors import UsageError

if TYPE_CHECKING:
    from ragtrail.results.documents.sources import BatchSummary
    from ragtrail.results.serving.server import Started

app = Commands()
app.add_typer(keys.app, name="key")
app.add_typer(users.app, name="users")
app.add_typer(with_dagster := Commands())


@app.command()
def serve(
    command: Command,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
) -> None:
    """Serve the API and the web page, and print a link that signs the operator in."""
    from ragtrail.results.serving.server import Started
    from ragtrail.server.running import Server

    with ragtrail.open() as base:
        server = Server(base, host, port)
        started = Started(url=server.url, sign_in=base.as_operator().create_link(address=server.url).link)
        server.serve_until_stopped(lambda: command.emit(started, _draw_start))


def _draw_start(started: "Started") -> None:
    terminal.line("Serving on ", (started.url, "bold"), (f"  (API reference: {started.url}/docs)", "dim"))
    terminal.line("Sign in as the operator, once: ", (started.sign_in, "cyan"))


@app.command()
def mcp(command: UserCommand) -> None:
    """Serve MCP on standard input and output, as the holder of the key in RAGTRAIL_API_KEY, or as --as."""
    from ragtrail.channels.mcp import serve_stdio

    key = os.environ.get("RAGTRAIL_API_KEY")
    if (key is None) == (command.user is None):
        raise UsageError("Say whose rights the client gets: set RAGTRAIL_API_KEY to a key, or else give --as USER.")
    with ragtrail.open() as base:
        client = base.as_caller(command.caller) if key is None else base.as_key(key)
        client.me()
        serve_stdio(client)


@with_dagster.command()
def up(
    command: Command,
    host: Annotated[
        str, typer.Option(help="For the API and the web page; 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="For the API and the web page.")] = 8000,
    dagster_port: Annotated[int, typer.Option(min=1, max=65535, help="For Dagster's UI.")] = 3000,
) -> None:
    """Run the API, Dagster's UI and the schedules until stopped."""
    from ragtrail.api import services

    if not command.as_json:
        terminal.console(stderr=True).print("Starting...")
    with suppress(KeyboardInterrupt), services.up(host=host, port=port, dagster_port=dagster_port) as running:
        command.emit(running.started, _draw_addresses)
        for batch in running.follow(warn=terminal.fail):
            command.emit(batch, _draw_batch)


def _draw_addresses(started: "Started") -> None:
    terminal.line("API and web page: ", (started.url, "bold"))
    terminal.line("Sign in as the operator, once: ", (started.sign_in, "cyan"))
    terminal.line("Dagster: ", (started.dagster_url, "bold"))
    terminal.line(("Ctrl-C stops everything.", "dim"))


def _draw_batch(batch: "BatchSummary") -> None:
    files = {"added": batch.added, "changed": batch.changed, "deleted": batch.deleted, "failed": batch.failed}
    counts = ", ".join(f"{count:,} {name}" for name, count in files.items() if count)
    outcome = (batch.error, "red") if batch.error else counts or "no change"
    terminal.line((f"{datetime.now().astimezone():%F %R}  ", "dim"), (batch.source, "bold"), ": ", outcome)


@with_dagster.command()
def worker(command: Command) -> None:
    """Take shares of large syncs from `workers.broker` until stopped."""
    from ragtrail.api import services

    status = services.worker(on_start=lambda new: command.emit(new, f"Worker {new.worker} takes shares until Ctrl-C."))
    raise typer.Exit(status)
