"""Running the tools that ragtrail.yaml declares."""

import re
from collections.abc import Iterator, Mapping
from functools import partial

from agent.limits.allowance import within
from agent.specialists import specs
from agent.tools.tool import Tool, ToolError, model_of
from catalog.access.identity import Identity
from catalog.agents import rates
from catalog.agents.breaker import Breaker
from catalog.settings.agents import ToolSettings
from catalog.store import Catalog
from ragtrail.common.environment import concealed
from ragtrail.common.errors import RateLimitedError
from ragtrail.common.text.characters import printable
from ragtrail.results.governance.review import CallArguments

_LONGEST_RESULT = 12_000


def tool(name: str, settings: ToolSettings) -> Tool:
    # The model writes pseudonyms, which fit no pattern. Patterns are checked once the values are back.
    loose = {
        key: each.model_copy(update={"pattern": None}) if each.personal else each
        for key, each in settings.parameters.items()
    }
    return Tool(name, settings.version, settings.purpose, settings.not_for, model_of(name, loose), settings.timeout)


def may_call(settings: ToolSettings, identity: Identity) -> bool:
    return settings.tenant in {None, identity.tenant} and specs.admits(settings.users, identity)


def run(
    catalog: Catalog,
    identity: Identity,
    name: str,
    arguments: CallArguments,
    seconds: float,
    *,
    is_rated: bool = True,
    idempotency_key: str | None = None,
) -> str:
    """The result as text, not yet scrubbed. The arguments have been checked."""
    settings, breaker = catalog.settings.tools[name], Breaker(catalog, "tool", name)

    def invoke() -> object:
        if settings.http:
            from agent.tools.kinds import http

            send = partial(http.send, settings.http, arguments, identity.user, seconds, idempotency_key)
            return within(seconds, send)
        from agent.tools.kinds import python

        return python.call(catalog.home, settings.python or "", arguments, identity.user, idempotency_key, seconds)

    try:
        if is_rated:
            rates.admit(catalog, identity.tenant, {f"tool {name} {identity.user or ''}": settings.per_minute})
    except RateLimitedError as error:
        raise ToolError("rate_limited", f"The tool can be called again in {error.retry_after} s.") from None
    if not breaker.allows():
        raise ToolError("unavailable", "The tool failed repeatedly, and is left alone for a moment.")
    try:
        result = invoke()
    except Exception as error:
        failure = _as_tool_error(error)
        failure.said = failure.said and as_text(concealed(failure.said, settings.model_dump_json()))
        if failure.code in {"timeout", "unavailable"}:
            breaker.failed()
        raise failure from None
    breaker.succeeded()
    return as_text(result)


def as_text(result: object) -> str:
    """A field a line: the scrubber reads that better than JSON, whose escapes would hide values."""
    text = printable("\n".join(_lines("", result))) or "done"
    if len(text) <= _LONGEST_RESULT:
        return text
    whole = re.match(r".*(?:\n|\. |。)", text[:_LONGEST_RESULT], re.DOTALL)  # half a value would pass the scrubber
    return f"{whole[0] if whole else ''}… (the rest is left out)"


def _lines(path: str, value: object) -> Iterator[str]:
    if isinstance(value, Mapping) and value:
        for name, each in value.items():
            yield from _lines(f"{path} {name}".strip(), each)
    elif isinstance(value, list | tuple) and value:
        for number, each in enumerate(value, 1):
            yield from _lines(f"{path} #{number}".strip(), each)
    elif path or value is not None:
        yield f"{path}: {value}" if path else str(value)


def _as_tool_error(error: Exception) -> ToolError:
    """Whatever was not recognised where it arose may have come after the tool acted."""
    if isinstance(error, ToolError):
        return error
    if isinstance(error, TimeoutError):
        return ToolError("timeout", "The tool did not answer in time.", may_have_acted=True)
    message = f"The tool failed with {type(error).__name__}."
    return ToolError("unavailable", message, may_have_acted=True, said=str(error))
