"""The cores that this machine offers."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

T = TypeVar("T")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def beside(work: Callable[[], T]) -> Callable[[], T]:
    """Begin work that soon leaves Python, such as a model's run, on another thread. Returns what waits for its result.

    This returns only once the work has begun, since that thread would else wait for the caller to pause.
    """
    unbegun = threading.Lock()
    unbegun.acquire()

    def begin() -> T:
        unbegun.release()
        return work()

    try:
        future = _threads().submit(begin)
    except RuntimeError:  # pools take no more work once the main thread has ended
        return cache(work)
    unbegun.acquire()
    return future.result


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_name_prefix="beside")
