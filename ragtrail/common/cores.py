"""The cores that this machine offers."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

T = TypeVar("T")
_MOST_BESIDE = 64  # they may be waiting for an endpoint


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def beside(work: Callable[[], T]) -> Future[T]:
    """Begin work that soon leaves Python, such as a model's run, on another thread.

    This returns only once it has begun, since that thread would else wait for the caller to pause.
    """
    unbegun = threading.Lock()
    unbegun.acquire()

    def begin() -> T:
        unbegun.release()
        return work()

    result = _threads().submit(begin)
    unbegun.acquire()
    return result


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_MOST_BESIDE, thread_name_prefix="beside")
