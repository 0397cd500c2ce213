"""What all the routes of one server share."""

import threading
from functools import partial
from typing import Annotated

from fastapi import Depends, Request

from ragtrail.api.hosting import Host
from ragtrail.api.hosting.channels import ChannelHost
from ragtrail.api.knowledge_base import KnowledgeBase
from ragtrail.channels.bots import Bot
from ragtrail.channels.messages import Read
from ragtrail.common.cores import cores
from ragtrail.common.errors import RateLimitedError, UnavailableError, logging_failure
from ragtrail.server.load.lanes import Lane, Sender
from ragtrail.server.metrics import Metrics

_UNREAD_MESSAGES = 1_000
_SYNCS_AT_ONCE = 2


class Service:
    def __init__(self, base: KnowledgeBase) -> None:
        self.host = host = Host(base)
        self.channels = ChannelHost(base)
        self.stopped = threading.Event()
        self.searches = Lane("search", cores(), lambda: host.server.queue)
        workers = host.server.asks_at_once
        self.asks = Lane("ask", workers, lambda: host.server.queue, partial(self._share_of_asks, workers))
        self.messages = Lane("message", 4, lambda: _UNREAD_MESSAGES, lambda: 2)  # finding out who sent each
        self.refusals = Lane("refusal", 1, lambda: host.server.queue)  # telling chat users that `asks` is full
        self.syncs = Lane("sync", _SYNCS_AT_ONCE, lambda: 0)  # a further command does the work itself
        self.lanes: dict[str | None, Lane] = {"search": self.searches, "ask": self.asks}
        self.metrics = Metrics(host, [self.searches, self.asks])
        # Browsers share cookies between the ports of one host, and two knowledge bases may run there.
        self.cookie = f"ragtrail_{host.id}"

    def _share_of_asks(self, workers: int) -> int:
        """An ask mostly waits if there is a language model, and otherwise keeps about two cores busy."""
        return max((workers if self.host.has_language_model else min(workers, cores())) // 2, 1)

    def take_message(self, bot: Bot, read: Read) -> None:
        """Returns at once. Reading a message may call its platform, and only then is its sender known."""
        self.messages.submit(Sender(None, None, bot.platform), partial(self._queue_message, bot, read))

    def _queue_message(self, bot: Bot, read: Read) -> None:
        if (received := bot.receive(read)) is None:
            return
        sender = Sender.of(received.user.client) if received.user else Sender(None, None, "strangers")

        def turn_away(refusal: BaseException | None) -> None:
            if refusal:
                with logging_failure():
                    self.refusals.submit(sender, partial(bot.turn_away, received))

        try:
            queued = self.asks.submit(sender, partial(bot.reply, received))
            queued.add_done_callback(lambda done: turn_away(done.exception()))
        except (RateLimitedError, UnavailableError) as refusal:
            turn_away(refusal)

    def close(self) -> None:
        for lane in (self.searches, self.messages, self.asks, self.refusals, self.syncs):
            lane.close()
        self.host.release_index()


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Serving = Annotated[Service, Depends(_service)]
