"""dagster-celery on Redis: the executor that hands out shares, and the worker that takes them."""

# mypy: disable-error-code="import-untyped"

import logging
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from os import getpid

import dagster as dg

from catalog.settings import file
from catalog.settings.operations import Workers
from ragtrail.common.environment import expand, find_home
from ragtrail.common.errors import UnavailableError, UsageError, install_hint

try:
    from celery import Celery
    from celery.signals import after_task_publish
    from dagster_celery import celery_executor
    from kombu.exceptions import OperationalError
except ImportError:
    raise UsageError(f"Workers need the `cluster` extra: {install_hint('cluster')}.") from None

_MOST_TRIES = 3
_QUEUE = "dagster"  # dagster-celery's default
_OPTIONS = {
    "task_acks_late": True,  # with the next, a worker holds only the task that it is working on
    "worker_prefetch_multiplier": 1,
    "task_track_started": True,  # the result then names the worker
    "broker_transport_options": {"max_retries": 3, "visibility_timeout": 86400},
}


@dg.configured(celery_executor)
def executor(_: object) -> dict[str, object]:
    """Takes the broker from ragtrail.yaml, not from run configuration, which Dagster would store."""
    settings = file.load(find_home()).workers
    assert settings
    return {"broker": expand(settings.broker), "backend": expand(settings.broker), "config_source": _OPTIONS}


def connect(settings: Workers) -> Celery:
    url = expand(settings.broker)
    return Celery(broker=url, backend=url, config_source=_OPTIONS, set_as_current=False)


def answering(settings: Workers, wait: float = 5) -> bool:
    try:
        with connect(settings) as app:
            return bool(app.control.ping(timeout=wait, limit=1))
    except OperationalError:
        raise UnavailableError("Redis cannot be reached; check workers.broker.") from None


def own_name() -> str:
    return f"ragtrail-{getpid()}@{socket.gethostname()}"


def work(settings: Workers) -> int:
    """Take shares until stopped, one at a time, since each uses every core."""
    # The app for `dagster-celery worker start -A`. That command would write the broker's password into a file.
    from dagster_celery.app import app

    answering(settings, wait=0.1)  # Celery would try a wrong address for ever
    app.conf.update(_OPTIONS, broker_url=expand(settings.broker), result_backend=expand(settings.broker))
    worker = app.Worker(hostname=own_name(), concurrency=1, loglevel="WARNING", quiet=True, without_gossip=True)
    worker.start()
    return int(worker.exitcode or 0)


@dataclass
class _Task:
    name: str
    arguments: object
    tries: int = 1


class _Tasks:
    """The unfinished tasks that this process has sent, and when each worker last answered."""

    def __init__(self, app: Celery, patience: float, log: logging.Logger) -> None:
        self._app, self._patience, self._log = app, patience, log
        self._sent: dict[str, _Task] = {}
        self._heard: dict[str | None, float] = {}  # None stands for any worker

    def note(self, sender: str, headers: dict[str, str], body: tuple[object, ...], **_: object) -> None:
        self._sent.setdefault(headers["id"], _Task(sender, body[1]))

    def look(self, is_cancelled: bool) -> None:
        workers = [name for reply in self._app.control.ping() for name in reply]
        now = time.monotonic()
        self._heard |= dict.fromkeys([*workers, None] if workers else [], now)
        for task_id, task in list(self._sent.items()):
            result = self._app.AsyncResult(task_id)
            worker = info.get("hostname") if isinstance(info := result.info, dict) else None
            is_lost = now - self._heard.setdefault(worker, now) > self._patience
            if result.ready():
                del self._sent[task_id]
            elif is_lost and worker and task.tries < _MOST_TRIES and not is_cancelled:
                self._log.warning(f"Worker {worker} has gone silent, so its share goes to another.")
                result.forget()
                # Under the same id, since that is the result for which the executor waits.
                self._app.send_task(task.name, kwargs=task.arguments, task_id=task_id, queue=_QUEUE)
                task.tries += 1
            elif is_lost or is_cancelled:
                result.revoke()
                self._app.backend.mark_as_revoked(task_id)  # no worker may be left to say so


@contextmanager
def watching(settings: Workers, log: logging.Logger, is_cancelled: Callable[[], bool]) -> Iterator[None]:
    """Send the share of a lost worker to another: left alone, dagster-celery would wait for it for a day.

    With no worker left, or after too many tries, it is given up.
    """
    app, ended = connect(settings), threading.Event()
    tasks = _Tasks(app, settings.lost_after.total_seconds(), log)

    def watch() -> None:
        while not ended.wait(1):
            with suppress(Exception):  # the executor reports a broker that stays away; a short fault must not end this
                tasks.look(is_cancelled())

    after_task_publish.connect(tasks.note)
    (thread := threading.Thread(target=watch)).start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
        after_task_publish.disconnect(tasks.note)
        app.close()
