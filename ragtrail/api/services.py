"""What keeps running on this machine: the API with Dagster, and workers. Call these on the main thread."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from os import PathLike
from typing import TYPE_CHECKING

from ragtrail.api.knowledge_base import KnowledgeBase
from ragtrail.common import progress
from ragtrail.common.errors import UsageError
from ragtrail.results.documents.sources import BatchSummary
from ragtrail.results.serving.server import Started, Worker

if TYPE_CHECKING:
    from governance.kafka.relay import Relay
    from pipelines.orchestration.supervisor.services import Services

_LOOK_EVERY = 2  # seconds


class Up:
    """The API, Dagster's UI and the schedules, while they run."""

    def __init__(self, base: KnowledgeBase, services: "Services") -> None:
        self._catalog, self._services = base.parts.catalog, services
        link = base.as_operator().create_link(address=services.url).link
        self.started = Started(url=services.url, sign_in=link, dagster_url=services.dagster_url)

    def follow(self, warn: Callable[[str], None]) -> Iterator[BatchSummary]:
        """Yield each sync as it ends, and pass edits of ragtrail.yaml on to Dagster. Raise if a process dies."""
        from sqlalchemy.exc import OperationalError

        from governance.alerts import delivery
        from pipelines.sync import finished_since, summary

        catalog, loaded, seen = self._catalog, self._catalog.settings, datetime.now(UTC)
        while True:
            time.sleep(_LOOK_EVERY)
            self._services.processes.check()
            catalog.reload_settings()
            if (edited := catalog.settings) != loaded and self._services.reload():
                if (edited.storage.catalog, edited.workers) != (loaded.storage.catalog, loaded.workers):
                    warn("storage.catalog or workers has changed; start `ragtrail up` again to use it.")
                loaded = edited
            with suppress(OperationalError):  # a database that restarts must not take everything down with it
                delivery.announce(catalog)  # from here too, since a stale source may mean that Dagster is stuck
                for batch in finished_since(catalog, seen):
                    yield summary(batch)
                    seen = batch.finished or seen


@contextmanager
def up(
    folder: str | PathLike[str] | None = None, *, host: str = "127.0.0.1", port: int = 8000, dagster_port: int = 3000
) -> Iterator[Up]:
    """Yield once everything answers. A stop signal raises KeyboardInterrupt, and leaving ends every child process."""
    with KnowledgeBase(folder) as base:
        from pipelines.orchestration.supervisor.services import running

        with running(base.parts.catalog, host, port, dagster_port) as services:
            yield Up(base, services)


def kafka_relay(base: KnowledgeBase) -> "Relay":
    """Between `start` and `stop`, it publishes events and follows notices of change, if the settings name topics."""
    from governance.kafka.relay import Relay

    return Relay(base.parts.catalog, base.parts.projection)


def worker(folder: str | PathLike[str] | None = None, *, on_start: Callable[[Worker], None]) -> int:
    """Take shares of large syncs from `workers.broker` until stopped, and return the exit status."""
    with KnowledgeBase(folder) as base:
        home, settings = base.parts.catalog.home, base.parts.catalog.settings
    if not settings.workers:
        raise UsageError("There is no `workers` section in ragtrail.yaml; add one with `broker` and `database`.")
    from pipelines.orchestration.instance import configuration
    from pipelines.orchestration.workers import broker

    os.environ.update(configuration.environment(home, settings))
    on_start(Worker(worker=broker.own_name()))
    with progress.watched_by(lambda *_: progress.silent()):
        return broker.work(settings.workers)
