"""One file in a container."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

from pipelines.parsers.base import UnreadableError


@dataclass(frozen=True, slots=True)
class Member:
    path: str  # below the container, with forward slashes
    stamp: str  # follows the member's own bytes, whatever happens to its neighbours
    size: int
    modified: datetime | None
    load: Callable[[], bytes]  # may raise UnreadableError
    excluded: str | None = None
    problem: str | None = None  # why it is a container whose members are not known

    def failing(self, error: UnreadableError) -> Self:
        def load() -> bytes:
            raise UnreadableError(str(error), error.retry)

        return replace(self, load=load, problem=str(error))
