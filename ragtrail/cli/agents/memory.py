"""The `memory` commands."""

from typing import TYPE_CHECKING, Annotated

import typer

from ragtrail.cli.commands import Commands, UserCommand
from ragtrail.cli.output import terminal
from ragtrail.common.errors import UsageError

if TYPE_CHECKING:
    from ragtrail.results.agents.conversations import Memories

app = Commands(name="memory", help="List and delete what the agents remember about you.", no_args_is_help=True)


@app.command("list")
def list_memories(command: UserCommand) -> None:
    """List your memories."""
    command.emit(command.client.memories(), _draw_memories)


def _draw_memories(result: "Memories") -> None:
    withheld = ("drawn from a document that you may no longer read", "dim italic")
    if rows := [(each.id, each.agent, terminal.age(each.time), each.text or withheld) for each in result.memories]:
        terminal.console().print(terminal.table(["Id", "Agent", "Written", "Memory"], rows))
    else:
        terminal.line("Nothing is remembered.")


@app.command("delete")
def delete_memory(
    command: UserCommand,
    memory_id: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Delete all of yours.")] = False,
) -> None:
    """Delete one of your memories, or all."""
    if (memory_id is not None) == everything:
        raise UsageError("Give either a memory's id or --all.")
    result = command.client.delete_all_memories() if memory_id is None else command.client.delete_memory(memory_id)
    command.emit(result, f"Deleted {result.deleted}.")
