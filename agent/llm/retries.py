"""Sending a request again after a fault that may pass, within the deadline and while the breaker allows."""

import random
from collections.abc import Callable

from tenacity import RetryCallState, Retrying, retry_if_exception

from agent.limits.allowance import Allowance
from agent.llm.replies import Reply
from catalog.agents.breaker import Breaker
from ragtrail.common.errors import ModelError
from ragtrail.common.providers import RequestError

_FIRST_PAUSE = 0.25


def retried(send: Callable[[], Reply[str]], retries: int, breaker: Breaker, allowance: Allowance) -> Reply[str]:
    failure = RequestError("it failed repeatedly, and is left alone for a moment")

    def attempt() -> Reply[str]:
        nonlocal failure
        if not breaker.allows():
            raise RequestError(str(failure), passing=False)
        try:
            reply = send()
        except RequestError as error:
            if (failure := error).passing:
                breaker.failed()
            raise
        breaker.succeeded()
        return reply

    def pause(state: RetryCallState) -> float:
        return failure.retry_after or _FIRST_PAUSE * 2.0 ** (state.attempt_number - 1) * random.uniform(1, 1.5)

    retrying = Retrying(
        retry=retry_if_exception(lambda error: isinstance(error, RequestError) and error.passing),
        wait=pause,
        stop=lambda state: state.attempt_number > retries or state.upcoming_sleep >= allowance.seconds_left,
        reraise=True,
    )
    try:
        return retrying(attempt)
    except RequestError as error:
        raise ModelError("unavailable", f"The language model is unavailable ({error}).") from None
