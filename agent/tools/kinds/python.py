"""A declared Python function."""

import asyncio
import inspect
import runpy
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from agent.tools.tool import ToolError
from ragtrail.results.review import CallArguments


def call(home: Path, target: str, arguments: CallArguments, user: str | None, idempotency_key: str | None) -> object:
    function = _function(home, target)
    signature = inspect.signature(function)
    given = {"idempotency_key": idempotency_key, **arguments, "asker": user}
    given = {name: value for name, value in given.items() if name in signature.parameters}
    try:
        bound = signature.bind(**{**arguments, **given})
    except TypeError:
        raise ToolError("failed", "The tool's function does not take the parameters that it declares.") from None
    try:
        return _finished(function(*bound.args, **bound.kwargs))
    except LookupError as error:
        # A KeyError or IndexError may be a slip that came after the function had acted.
        message = f"The tool found nothing for these arguments ({type(error).__name__})."
        is_slip = isinstance(error, KeyError | IndexError)
        raise ToolError("not_found", message, may_have_acted=is_slip, said=str(error)) from None


def _finished(result: object) -> object:
    """An async function or a generator has done nothing yet when it returns."""
    if inspect.iscoroutine(result):
        return asyncio.run(result)
    return list(result) if inspect.isgenerator(result) else result


def _function(home: Path, target: str) -> Callable[..., object]:
    file, _, name = target.rpartition(":")
    path = home / file
    try:
        function = _module(str(path), path.stat().st_mtime_ns).get(name)
    except Exception as error:
        raise ToolError("failed", f"The tool's file failed to load ({type(error).__name__}).") from None
    if not callable(function):
        raise ToolError("failed", "The tool's `python` setting names no function; write it as FILE.py:FUNCTION.")
    return function


@lru_cache(maxsize=32)
def _module(path: str, _modified: int) -> dict[str, object]:
    return runpy.run_path(path)
