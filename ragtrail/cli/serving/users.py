"""The users commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ragtrail.cli.commands import Commands, TenantCommand
from ragtrail.cli.output import terminal
from ragtrail.common.errors import UsageError

if TYPE_CHECKING:
    from ragtrail.results.serving.people import Imported, Links, User, Users

app = Commands(help="Import, list and remove users, and make their sign-in links.")


@app.command("import")
def import_users(
    command: TenantCommand,
    file: Annotated[Path, typer.Argument(help="CSV or a workbook: user, and groups, roles, email and chat ids.")],
) -> None:
    """Add or update people, their groups and their chat ids in ragtrail.yaml."""
    command.emit(command.client.import_users(file), _draw_import)


def _draw_import(done: "Imported") -> None:
    terminal.line(f"{len(done.added):,} added, {len(done.changed):,} changed, {len(done.unchanged):,} unchanged.")
    if done.ignored_columns:
        terminal.line((f"Columns not used: {', '.join(done.ignored_columns)}.", "yellow"))


@app.command("list")
def list_users(command: TenantCommand) -> None:
    """List the users."""
    command.emit(command.client.users(), _draw_users)


def _draw_users(result: "Users") -> None:
    headers = ["Tenant", "User", "Groups", "Roles", "Email", "Feishu", "DingTalk", "Slack"]
    terminal.console().print(terminal.table(headers, map(_row, result.users)))


def _row(user: "User") -> list[object]:
    lists = map(", ".join, (user.groups, user.roles, user.email))
    return [user.tenant, user.user, *lists, user.feishu, user.dingtalk, user.slack]


@app.command()
def link(
    command: TenantCommand,
    users: Annotated[list[str] | None, typer.Argument(metavar="[USER]...")] = None,
    everyone: Annotated[bool, typer.Option("--all", help="One for each user of the tenant.")] = False,
    operator: Annotated[bool, typer.Option("--operator", help="One for the operator.")] = False,
) -> None:
    """Make personal links that each sign one browser in to the web page."""
    from ragtrail.results.serving.people import Links

    if bool(users) + everyone + operator != 1:
        raise UsageError("Name the users, or give --all or --operator.")
    made = Links(links=[command.client.create_link()]) if operator else command.client.create_links(users or ())
    command.emit(made, _draw_links)


def _draw_links(result: "Links") -> None:
    for each in result.links:
        terminal.line(f"{each.user or 'operator'}  ", (each.link, "cyan"))


@app.command()
def remove(command: TenantCommand, user: str) -> None:
    """Remove a user, and end their keys, sign-ins, conversations and memories. Their answers stay in the audit."""
    removed = command.client.remove_user(user)
    message = f"Removed {user}; keys, links and sign-ins ended: {removed.ended['credentials']}."
    command.emit(removed, message)
