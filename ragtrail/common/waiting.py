"""Waiting for another process."""

from collections.abc import Callable

POLL = 0.05  # seconds


def until(is_done: Callable[[], bool], patience: float) -> bool:
    """Ask again and again for so many seconds, and return the last answer."""
    from tenacity import Retrying, retry_if_not_result, stop_after_delay, wait_fixed

    stop, pause = stop_after_delay(patience), wait_fixed(POLL)
    retrying = Retrying(retry=retry_if_not_result(bool), wait=pause, stop=stop, retry_error_callback=lambda _: False)
    return retrying(is_done)
