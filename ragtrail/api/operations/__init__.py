"""The methods of a client, a module for each subject.

Each is written once. `@operation` gives it an address, from which come the server's route, the remote call and the
check of its arguments. One without an address works on files of this machine, so it cannot be called over HTTP.
"""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, Concatenate, Literal, ParamSpec, TypeVar, cast, get_type_hints

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, create_model, field_validator

from ragtrail.common.errors import ForbiddenError, UsageError
from ragtrail.common.text.characters import printable
from ragtrail.results import Result

if TYPE_CHECKING:
    from ragtrail.api.local import Local
    from ragtrail.api.remote import Remote

P = ParamSpec("P")
R = TypeVar("R", bound=Result)
S = TypeVar("S", bound="Operations")
Method = Literal["GET", "POST", "PUT", "DELETE"]

FILE = "content"

#: A server gives searches and slow work a lane each, so that neither holds up the rest.
Lane = Literal["search", "ask"]


class Operations:
    """The base of each subject's methods."""

    def __init__(self, backend: "Local | Remote") -> None:
        self.backend = backend

    @property
    def _local(self) -> "Local":
        if self.backend.is_remote:
            raise ForbiddenError("This works only on the knowledge base's own machine; use `ragtrail.open` there.")
        return cast("Local", self.backend)


class Arguments(BaseModel):
    """A misspelt option is refused, since ignoring one could widen a search."""

    model_config = ConfigDict(extra="forbid")

    @field_validator("*", mode="before")
    @classmethod
    def _storable(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return {cls._storable(name): cls._storable(each) for name, each in value.items()}
        if isinstance(value, list | tuple):
            return [cls._storable(each) for each in value]
        return printable(value) if isinstance(value, str) else value


@dataclass(frozen=True)
class Operation:
    function: Callable[..., Result]
    method: Method
    path: str
    lane: Callable[[Any], Lane | None]
    streams: bool

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def in_path(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.path)

    @property
    def has_body(self) -> bool:
        """Whether the arguments come as JSON."""
        return self.method in {"POST", "PUT"} and not self.takes_file

    @property
    def takes_file(self) -> bool:
        """The argument `content` is then the request's body, and the others are in the query."""
        return FILE in self.signature.parameters

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.function)

    @cached_property
    def result(self) -> type[Result]:
        return cast(type[Result], get_type_hints(self.function)["return"])

    @cached_property
    def parser(self) -> TypeAdapter[Result]:
        """The result may be a union of several kinds."""
        return TypeAdapter(self.result)

    @cached_property
    def arguments(self) -> type[Arguments]:
        """Those that are not part of the path."""
        hints, parameters = get_type_hints(self.function, include_extras=True), self.signature.parameters
        fields: dict[str, Any] = {
            name: (hints[name], ... if each.default is each.empty else each.default)
            for name, each in parameters.items()
            if name not in {"self", FILE, *self.in_path}
        }
        return create_model(f"{self.name.title().replace('_', '')}Request", __base__=Arguments, **fields)

    def checked(self, given: Mapping[str, object]) -> tuple[dict[str, str], Arguments]:
        """The arguments for the path, and the others."""
        others = {name: value for name, value in given.items() if name not in {"self", FILE, *self.in_path}}
        try:
            arguments = self.arguments.model_validate(others, by_alias=False, by_name=True)
        except ValidationError as error:
            raise UsageError(fault_in(error.errors()[0]["loc"], error.errors()[0]["msg"])) from None
        return {name: printable(str(given[name])) for name in self.in_path}, arguments


#: Every operation that has an address, once `Client` is imported.
OPERATIONS: list[Operation] = []


def operation(
    method: Method, path: str, *, lane: Lane | Callable[[Any], Lane | None] | None = None, streams: bool = False
) -> Callable[[Callable[Concatenate[S, P], R]], Callable[Concatenate[S, P], R]]:
    """`lane` may be a function of the arguments. An operation that `streams` can report its steps as they start."""

    def decorate(function: Callable[Concatenate[S, P], R]) -> Callable[Concatenate[S, P], R]:
        described = Operation(function, method, path, lane if callable(lane) else lambda _: lane, streams)
        OPERATIONS.append(described)

        @wraps(function)
        def call(self: S, /, *args: P.args, **kwargs: P.kwargs) -> R:
            given = described.signature.bind(self, *args, **kwargs).arguments
            in_path, arguments = described.checked(given)
            file = {FILE: given[FILE]} if described.takes_file else {}
            if not isinstance(file.get(FILE, b""), bytes):
                raise UsageError("Give the file's content as bytes.")
            if self.backend.is_remote:
                return cast(R, cast("Remote", self.backend).call(described, in_path, arguments, **file))
            with self._local.parts.delivering_alerts():
                return cast(R, described.function(self, **in_path, **dict(arguments), **file))

        return call

    return decorate


def fault_in(place: tuple[int | str, ...], message: str) -> str:
    return f"{'.'.join(str(part)[:40] for part in place)}: {message.removeprefix('Value error, ')}."
