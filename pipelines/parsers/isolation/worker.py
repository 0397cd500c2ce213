"""The parent's handle on one parsing process. `worker_main` is the other end."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from multiprocessing import Pipe

import psutil

from catalog.settings.sources import ReadLimits
from pipelines.parsers.base import Parsed, UnreadableError, past_limit
from ragtrail.common import progress

_POLL_SECONDS = 0.1


class Worker:
    def __init__(self) -> None:
        self._connection, theirs = Pipe()
        # A plain subprocess: multiprocessing refuses to start from Celery's daemonic workers, and
        # forking a process that has threads can deadlock. Parsers' warnings quote documents, so no output is kept.
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "pipelines.parsers.isolation.worker_main", str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
                env={**os.environ, "PYTHONPATH": _import_path(), "OPENBLAS_NUM_THREADS": "1"},
            )

    def is_ready(self) -> bool:
        """An idle worker sends nothing, so a readable connection means that it has died."""
        return not self._connection.closed and not self._connection.poll()

    def parse(self, name: str, data: bytes, limits: ReadLimits) -> Parsed:
        try:
            self._connection.send((name, data, limits))
            self._wait(limits)
            result: Parsed | UnreadableError = self._connection.recv()
        except (EOFError, OSError):
            raise _death(self.stop()) from None
        except BaseException:
            self.stop()
            raise
        if isinstance(result, UnreadableError):
            raise result
        return result

    def stop(self) -> int:
        """End the worker and all that it started. Returns the signal that had already ended it, if any."""
        # A byte as well as the end of input: a fork of this process may hold the pipe open.
        with suppress(OSError, ValueError):
            self._process.communicate(b".")
        with suppress(OSError):
            self._connection.close()
        return self._process.wait()

    def _wait(self, limits: ReadLimits) -> None:
        seconds = limits.parse_time.total_seconds()
        deadline = time.monotonic() + seconds
        while not self._connection.poll(_POLL_SECONDS):
            if time.monotonic() > deadline:
                raise past_limit(f"took more than {seconds:g} s to read", "parse_time")
            if self._memory() > limits.memory_megabytes * 1e6:
                raise past_limit(f"took more than {limits.memory_megabytes} MB of memory to read", "memory_megabytes")
            progress.checkpoint()

    def _memory(self) -> int:
        with suppress(psutil.Error):
            return sum(child.memory_info().rss for child in psutil.Process(self._process.pid).children(recursive=True))
        return 0


def _import_path() -> str:
    """Where this very package lies, first: the worker must run the same code as its parent."""
    root = __file__.rsplit(os.sep, 4)[0]
    return os.pathsep.join(filter(None, [root, os.environ.get("PYTHONPATH")]))


def _death(status: int) -> UnreadableError:
    if status in {signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGILL, signal.SIGFPE, signal.SIGTRAP}:
        return UnreadableError("crashed its parser; open it and save it again")
    return UnreadableError("its parser was stopped, perhaps for lack of memory; the next sync tries again", retry=True)
