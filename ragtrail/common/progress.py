"""How long work tells whoever is watching, without knowing who that is."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[int], None]
Watcher = Callable[[str, int | None, str], AbstractContextManager[Advance]]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
_steer: ContextVar[Callable[[], None] | None] = ContextVar("steer", default=None)


def task(description: str, total: int | None = None, unit: str = "") -> AbstractContextManager[Advance]:
    """Announce a piece of work; call the result with each amount done."""
    watcher = _watcher.get()
    return watcher(description, total, unit) if watcher else silent()


def silent() -> AbstractContextManager[Advance]:
    return nullcontext(lambda amount: None)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def checkpoint() -> None:
    """Whoever runs the work may pause or interrupt it here, so call this only outside a transaction."""
    if steer := _steer.get():
        steer()


@contextmanager
def steered_by(steer: Callable[[], None]) -> Iterator[None]:
    token = _steer.set(steer)
    try:
        yield
    finally:
        _steer.reset(token)
