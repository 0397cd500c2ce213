"""The key commands."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from ragtrail.cli.commands import Commands, UserCommand
from ragtrail.cli.options import As, Tenant
from ragtrail.cli.output import terminal
from ragtrail.common.errors import UsageError
from ragtrail.common.text.durations import parse_duration

if TYPE_CHECKING:
    from ragtrail.results.serving.people import Key, Keys, NewKey

app = Commands(help="Create, list and revoke keys for the API.")


@app.command()
def create(
    command: UserCommand,
    user: As = None,
    tenant: Tenant = None,
    label: Annotated[str, typer.Option(help="What the key is for.")] = "",
    expires: Annotated[str | None, typer.Option(metavar="DURATION", help="Such as 90d. By default, never.")] = None,
    operator: Annotated[bool, typer.Option("--operator", help="A key that sees the whole tenant.")] = False,
    metrics: Annotated[bool, typer.Option("--metrics", help="A key that opens only /metrics.")] = False,
    open_webui: Annotated[bool, typer.Option("--open-webui", help="A key that chats as its users.")] = False,
) -> None:
    """Make a key. It is shown this once."""
    if (user is not None) + operator + metrics + open_webui != 1:
        raise UsageError("Say whose key it is with one of --as USER, --operator, --metrics and --open-webui.")
    try:
        lasts = parse_duration(expires) if expires else None
    except (ValueError, OverflowError) as error:
        raise UsageError(f"--expires: {error}.") from None
    client = command.client
    make = client.create_open_webui_key if open_webui else partial(client.create_key, metrics=metrics)
    command.emit(make(label=label, lasts=lasts), _draw_key)


def _draw_key(made: "NewKey") -> None:
    terminal.line(made.key)
    terminal.console(stderr=True).print(f"It is not shown again. To end it: ragtrail key revoke {made.id}")


@app.command("list")
def list_keys(command: UserCommand) -> None:
    """List keys, unused sign-in links and signed-in browsers."""
    from ragtrail.api import keys

    command.emit(keys.keys(tenant=command.tenant, user=command.user), _draw_keys)


def _draw_keys(result: "Keys") -> None:
    table = terminal.table(["Id", "Kind", "Tenant", "User", "Label", "Made", "Expires"], map(_row, result.keys))
    table.columns[0].no_wrap = True  # it is there to be copied
    terminal.console().print(table)


def _row(key: "Key") -> list[object]:
    holder = key.user or ("(any user)" if key.kind == "open-webui" else "(operator)")
    expires = key.expires.date() if key.expires else "never"
    return [key.id, key.kind, key.tenant, holder, key.label, terminal.age(key.created), expires]


@app.command()
def revoke(command: UserCommand, key: Annotated[str, typer.Argument(help="Its id, or the key itself.")]) -> None:
    """End a key, link or sign-in at once."""
    from ragtrail.api import keys

    command.emit(keys.revoke(key, tenant=command.tenant, user=command.user), "Revoked.")
