"""What all commands share. One asks for it with a first parameter, whose type says which options it gets:

@app.command()
def status(command: UserCommand) -> None:
    command.emit(command.client.status(), _draw)
"""

import inspect
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, ClassVar

import typer

import ragtrail
from ragtrail.cli.options import As, Json, Tenant
from ragtrail.cli.output import terminal

if TYPE_CHECKING:
    from ragtrail.api.caller import Caller
    from ragtrail.api.client import Client

_OPTIONS = {"tenant": (Tenant, None), "user": (As, None), "as_json": (Json, False)}


class Command(ExitStack):
    """One run of a command that takes `--json`."""

    options: ClassVar[tuple[str, ...]] = ("as_json",)

    def __init__(self, as_json: bool, tenant: str | None = None, user: str | None = None) -> None:
        super().__init__()
        self.as_json, self.tenant, self.user = as_json, tenant, user

    @property
    def caller(self) -> "Caller":
        """Whoever can run the command is the operator, unless they say `--as`."""
        from ragtrail.api.caller import Caller

        return Caller.operator(self.tenant) if self.user is None else Caller.named(self.user, self.tenant)

    @cached_property
    def client(self) -> "Client":
        return self.enter_context(ragtrail.open()).as_caller(self.caller)

    def emit(self, result: terminal.R, draw: terminal.Draw[terminal.R] | str) -> None:
        """Close `client` first: that may still fail, and a pager may keep the printing waiting."""
        self.close()
        terminal.emit(result, self.as_json, (lambda _: terminal.line(draw)) if isinstance(draw, str) else draw)


class TenantCommand(Command):
    options = ("tenant", "as_json")


class UserCommand(Command):
    options = ("tenant", "user", "as_json")


class Commands(typer.Typer):
    def command(self, name: str | None = None, **settings: Any) -> Callable[[Callable[..., None]], Any]:
        register = super().command(name, **settings)
        return lambda function: register(with_shared_options(function))


def with_shared_options(function: Callable[..., None]) -> Callable[..., None]:
    """They come last in the help, unless the function names one among its own parameters."""
    first, *own = inspect.signature(function).parameters.values()
    kind, names = first.annotation, [each.name for each in own]

    @wraps(function)
    def run(**given: Any) -> None:
        with kind(**{name: given[name] for name in kind.options}) as command:
            function(command, **{name: given[name] for name in names})

    shared = (
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default)
        for name, (annotation, default) in _OPTIONS.items()
        if name in kind.options and name not in names
    )
    run.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    return run
