"""A request's wait for its work in a lane."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from starlette.requests import ClientDisconnect, Request

from ragtrail.common.errors import RateLimitedError
from ragtrail.server.load.lanes import Lane, Sender

T = TypeVar("T")
_BEFORE_REFUSING = 1.0  # seconds; a loop that ignores Retry-After would otherwise fill the processor with refusals


async def run(request: Request, lane: Lane, sender: Sender, work: Callable[[], T], *, always: bool = False) -> T:
    """A question is dropped if its client leaves before its turn. Other work, such as an erasure, is still done."""
    try:
        queued = lane.submit(sender, work, always=always)
        return await (asyncio.wrap_future(queued) if sender.operation else _unless_gone(request, queued))
    except RateLimitedError:
        await asyncio.sleep(_BEFORE_REFUSING)
        raise


async def _unless_gone(request: Request, queued: Future[T]) -> T:
    result, gone = asyncio.wrap_future(queued), asyncio.create_task(disconnection(request))
    try:
        either: list[asyncio.Future[Any]] = [result, gone]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if queued.cancel():
            raise ClientDisconnect
        return await result
    finally:
        result.cancel()
        gone.cancel()


async def disconnection(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
