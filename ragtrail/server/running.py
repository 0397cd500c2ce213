"""Listening, warming up and stopping."""

import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from ragtrail.api.knowledge_base import KnowledgeBase
from ragtrail.api.services import kafka_relay
from ragtrail.channels import notifying
from ragtrail.channels.listening import Listeners
from ragtrail.common.errors import RagtrailError, logging_failure
from ragtrail.server.app import application
from ragtrail.server.load import stalls
from ragtrail.server.service import Service

_WATCH_EVERY, _RETRY_AFTER, _GRACE = 1.0, 15.0, 10
_COMPARE_EVERY, _REST_FOR_WORK = 15.0, 3  # seconds; and how many of rest follow one of comparing
_LONGEST_PAUSE = 3600.0
_LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class Server(uvicorn.Server):
    """Holds its port from the moment that it is made. Port 0 takes any free one."""

    def __init__(self, base: KnowledgeBase, host: str, port: int) -> None:
        self._socket = _listen(host, port)
        address, port = self._socket.getsockname()[:2]
        host = _LOOPBACK.get(address, address)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{port}"
        self.service = Service(base)
        self.app = application(self.service)
        self._stopped = self.service.stopped
        self._kafka = kafka_relay(base)
        # An access log would hold document names, and forwarded addresses would let anyone pose as the proxy.
        options = uvicorn.Config(
            self.app, log_config=None, access_log=False, proxy_headers=False, server_header=False, ws="none"
        )
        options.http = stalls.Connection
        options.timeout_graceful_shutdown, options.timeout_keep_alive = _GRACE, 75
        super().__init__(options)

    def serve_until_stopped(self, ready: Callable[[], None] = lambda: None) -> None:
        self._ready = ready
        with suppress(KeyboardInterrupt):
            self.run([self._socket])

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self.service.host.announcement.publish(self.url)
        threading.Thread(target=self._keep_house, name="housekeeper").start()
        threading.Thread(target=self._finish_erasures, name="eraser", daemon=True).start()
        threading.Thread(target=self._send_notices, name="notifier").start()
        threading.Thread(target=self._compare_documents, name="comparer").start()
        self._kafka.start()
        self._channels = threading.Thread(target=self._keep_channels, name="channels")
        self._channels.start()
        self._ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.service.host.announcement.withdraw()
        self._stopped.set()
        await super().shutdown(sockets)
        self._kafka.stop()
        self._channels.join()
        self.service.close()

    def _keep_house(self) -> None:
        """A user who leaves the configuration loses their keys even if no request comes."""
        host = self.service.host
        with logging_failure():
            host.warm_up()
        while not self._stopped.wait(_WATCH_EVERY) and threading.main_thread().is_alive():
            with logging_failure():
                host.notice_departures()

    def _keep_channels(self) -> None:
        service, pause = self.service, 0.0
        listeners = Listeners(service.channels, service.take_message)
        while not self._stopped.wait(pause) and threading.main_thread().is_alive():
            pause = _WATCH_EVERY
            with logging_failure():
                listeners.follow_settings()
        with logging_failure():
            listeners.close()

    def _send_notices(self) -> None:
        """Whichever process added them. A slow platform must not hold up the other upkeep."""
        while not self._stopped.wait(_WATCH_EVERY) and threading.main_thread().is_alive():
            with logging_failure():
                notifying.deliver(self.service.channels)

    def _compare_documents(self) -> None:
        """It rests most of the time, since people's questions need the same processor."""
        pause = _COMPARE_EVERY
        while not self._stopped.wait(pause) and threading.main_thread().is_alive():
            pause = min(2 * pause, _LONGEST_PAUSE)  # if it fails, as when the judge cannot be fetched
            with logging_failure():
                began = time.monotonic()
                for _ in self.service.host.compare_documents():
                    if self._stopped.wait(_REST_FOR_WORK * (time.monotonic() - began)):
                        return
                    began = time.monotonic()
                pause = _COMPARE_EVERY

    def _finish_erasures(self) -> None:
        """Those of a process that died. It may take minutes, so it has a thread that a stop does not wait for."""
        pause = _WATCH_EVERY
        while not self._stopped.wait(pause):
            pause = _RETRY_AFTER
            with logging_failure():
                pause = _WATCH_EVERY if self.service.host.finish_interrupted_work() else _RETRY_AFTER


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        raise RagtrailError(f"Cannot listen on {host}:{port} ({cause}); choose another --port or --host.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
