"""The `notices` command."""

from typing import TYPE_CHECKING, Annotated

import typer

from ragtrail.cli.commands import Commands, UserCommand
from ragtrail.cli.output import terminal

if TYPE_CHECKING:
    from ragtrail.results.owners.notices import Notices

app = Commands()


@app.command()
def notices(
    command: UserCommand,
    with_seen: Annotated[bool, typer.Option("--all", help="Also those that are marked as seen.")] = False,
    mark_seen: Annotated[bool, typer.Option("--mark-seen", help="Take the listed ones off the list.")] = False,
    limit: Annotated[int, typer.Option(help="At most this many.")] = 50,
) -> None:
    """List what a user has to be told: changed answers, answered questions and decided tool calls."""
    found = command.client.notices(with_seen=with_seen, limit=limit)
    if mark_seen:
        command.client.mark_notices_seen([each.id for each in found.notices])
    command.emit(found, _draw if found.notices else "There are no notices.")


def _draw(found: "Notices") -> None:
    from ragtrail.channels import notice_wording

    for notice in found.notices:
        headline, *rest = notice_wording.lines(notice)
        terminal.line((headline, "bold"), (f"  {notice.answer}", "dim"))
        for line in rest:
            terminal.line(line, indent=2)
    if found.more:
        terminal.line(("There are older ones; raise --limit.", "dim"))
