"""Commands for the local models: try the scrubber, and fetch them all."""

from typing import Annotated

import typer

from ragtrail.cli.commands import Command, Commands, TenantCommand
from ragtrail.cli.options import File, entries
from ragtrail.cli.output import terminal

app = Commands()


@app.command()
def scrub(
    command: TenantCommand,
    text: Annotated[str | None, typer.Argument()] = None,
    file: File = None,
    source: Annotated[str | None, typer.Option(help="Use this source's policy.")] = None,
) -> None:
    """Show what the scrubber makes of a text. Nothing is stored."""
    from ragtrail.api import setup

    texts = [each.text for each in entries(text, file, "a text")]
    for scrubbed in setup.scrub(texts, source=source, tenant=command.tenant):
        terminal.emit(scrubbed, command.as_json or file is not None, lambda result: terminal.line(result.text))


models = Commands(help="The local models.")
app.add_typer(models, name="models")


@models.command()
def fetch(command: Command) -> None:
    """Download and tune the models now, so that this machine can work offline."""
    from ragtrail.api import setup

    ready = setup.fetch_models()
    rows = [(each.model, each.task, each.folder) for each in ready.models]
    command.emit(ready, lambda _: terminal.table(["Model", "Task", "Ready in"], rows))
