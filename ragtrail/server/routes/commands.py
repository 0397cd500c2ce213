"""Routes for the command line on the server's own machine. `ragtrail.api.forwarding` is the other end."""

import asyncio
import json
import logging
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from ragtrail.api import forwarding
from ragtrail.api.client import Client
from ragtrail.common import progress
from ragtrail.server import failures, streaming
from ragtrail.server.callers import Calling
from ragtrail.server.load import waiting
from ragtrail.server.load.lanes import Sender
from ragtrail.server.service import Service, Serving

router = APIRouter(include_in_schema=False)

_REST_FOR_WORK, _LONGEST_REST, _GLANCE = 3, 2.0, 0.01  # seconds, while questions wait
_running: ContextVar["_Sync | None"] = ContextVar("sync", default=None)


class SyncCommand(BaseModel):
    sources: list[str]
    dry_run: bool
    allow_deletes: bool
    surroundings: str


@router.get(forwarding.HELLO)
async def hello(challenge: str, service: Serving) -> Response:
    service.host.require_current_settings()
    return Response(service.host.announcement.proof(challenge))


@router.post(forwarding.SYNC)
async def sync(request: Request, client: Calling, service: Serving, command: SyncCommand) -> Response:
    """A line of JSON for each thing that the command would have shown. Any other reply means that nothing was begun."""
    await run_in_threadpool(service.host.require_same_sync, client, command.sources, command.surroundings)
    job = _Sync(service, client, command)
    work = streaming.Watched(request, service.syncs, Sender.of(client, "sync"), job.run)
    gone = asyncio.create_task(waiting.disconnection(request))
    gone.add_done_callback(lambda _: job.abandoned.set())
    work.result.add_done_callback(lambda _: gone.cancel())
    return StreamingResponse(_lines(await work.begun()), media_type="application/jsonl")


async def _lines(work: streaming.Watched[None]) -> AsyncIterator[str]:
    async for line in work.steps():
        yield f"{line}\n"


class _Sync(logging.Handler):
    """It stops as at Ctrl-C once its command has gone or the server stops, and rests while people wait for answers."""

    def __init__(self, service: Service, client: Client, command: SyncCommand) -> None:
        super().__init__()
        self._service, self._client, self._command = service, client, command
        self._numbers, self._thread = count(), threading.local()
        self.abandoned = threading.Event()

    def run(self, announce: Callable[[str], None]) -> None:
        self._announce, command, log = announce, self._command, logging.getLogger("ragtrail")
        self._tell("begun")
        log.addHandler(self)
        mine = _running.set(self)
        try:
            with progress.watched_by(self._task), progress.steered_by(self._checkpoint):
                synced = self._client.sync(
                    command.sources, dry_run=command.dry_run, allow_deletes=command.allow_deletes
                )
            self._tell("result", synced.to_json())
        except KeyboardInterrupt:
            pass
        except Exception as error:
            self._tell("error", failures.body(error))
        finally:
            _running.reset(mine)
            log.removeHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        if _running.get() is self:
            self._tell("log", record.levelno, record.getMessage())

    def _tell(self, kind: str, *details: object) -> None:
        self._announce(json.dumps([kind, *details]))

    @contextmanager
    def _task(self, description: str, total: int | None, unit: str) -> Iterator[progress.Advance]:
        self._tell("task", number := next(self._numbers), description, total, unit)
        try:
            yield lambda amount: self._tell("advance", number, amount)
        finally:
            self._tell("ended", number)

    def _checkpoint(self) -> None:
        now, service = time.monotonic(), self._service
        until = now + min(_REST_FOR_WORK * (now - getattr(self._thread, "rested", now)), _LONGEST_REST)
        while (service.asks.load or service.searches.load) and time.monotonic() < until:
            time.sleep(_GLANCE)
        self._thread.rested = time.monotonic()
        if self.abandoned.is_set() or service.stopped.is_set():
            raise KeyboardInterrupt
