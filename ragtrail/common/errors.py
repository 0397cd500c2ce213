"""Errors that a person can act on. Each message is one line that names the cause and the fix.

Messages reach logs and Dagster's storage, so they never hold document text, file paths or questions.
"""

import errno
import logging
import math
import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal


class RagtrailError(Exception):
    """The work failed."""

    exit_status = 1


class UsageError(RagtrailError):
    """The command, the request or the configuration is wrong; trying again will not help."""

    exit_status = 2


class NotFoundError(UsageError):
    """The thing does not exist, or the caller may not know that it does."""


class UnauthenticatedError(UsageError):
    """The key, token or sign-in is missing, unknown or ended."""


class ForbiddenError(UsageError):
    """The caller lacks the role that this takes."""


class TooLargeError(UsageError):
    """The input is past a stated limit."""


class GateError(RagtrailError):
    """A check holds the change back: an agent's version has not earned its place, or a loss is not confirmed."""


class UnavailableError(RagtrailError):
    """A source, index, model hub or database cannot be reached now; a later try may work."""


class RateLimitedError(RagtrailError):
    """HTTP 429. `retry_after` is in whole seconds."""

    def __init__(self, retry_after: float, message: str | None = None) -> None:
        self.retry_after = max(math.ceil(retry_after), 1)
        usual = f"Too many requests (see `limits` in ragtrail.yaml); try again in {self.retry_after} s."
        super().__init__(message or usual)


class ModelError(UnavailableError):
    """No usable reply: the model is down or declines, a budget or limit is used up, or its reply failed a check."""

    def __init__(
        self,
        reason: Literal["unavailable", "budget", "limit", "invalid", "unsupported", "filtered", "declined"],
        message: str,
    ) -> None:
        self.reason = reason
        super().__init__(message)


class NoSpaceError(UnavailableError):
    """A disk is too full for the work."""


# The second is what SQLite says when it cannot grow the file that it shares with other processes.
_FULL_DATABASE = {"SQLITE_FULL", "SQLITE_IOERR_SHMSIZE", "53100"}


def is_out_of_space(error: BaseException) -> bool:
    cause = getattr(error, "orig", error)
    code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None)
    return code in _FULL_DATABASE or (isinstance(error, OSError) and error.errno in {errno.ENOSPC, errno.EDQUOT})


def describe(error: BaseException) -> str:
    """One safe line for any error. Other libraries' messages may quote documents, so only their kind is given."""
    if isinstance(error, RagtrailError):
        return str(error)
    if os.environ.get("RAGTRAIL_DEBUG"):
        traceback.print_exception(error)
    if is_out_of_space(error):
        return "No space is left on the disk; free some and try again."
    if isinstance(error, OSError) and error.errno:
        return f"The system refused ({os.strerror(error.errno)}); fix that and try again."
    if type(error).__name__ == "OperationalError":
        cause = str(getattr(error, "orig", error)).splitlines()[0]
        return f"The catalog's database failed ({cause}); fix that and try again."
    frames = traceback.extract_tb(error.__traceback__)
    place = f" in {frames[-1].name}" if frames else ""
    return f"Unexpected {type(error).__name__}{place}; set RAGTRAIL_DEBUG=1 to see where it arose."


@contextmanager
def logging_failure(message: str = "%s", level: int = logging.WARNING) -> Iterator[None]:
    """For work whose failure must not stop its caller. `message` has a `%s` for the cause."""
    try:
        yield
    except Exception as error:
        logging.getLogger("ragtrail").log(level, message, describe(error))


class InvalidError(ValueError):
    """A value cannot be taken. The reason is stored and shown, so it quotes nothing but what was derived."""


def install_hint(extra: str) -> str:
    """ragtrail is not on PyPI, and in any other folder this command would install whatever project is there."""
    return f"pip install '.[{extra}]' in ragtrail's clone"
