"""Running an approved call, and recording no more of its outcome than is known."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from agent.tools.approvals.arguments import RealArguments
from agent.tools.kinds import declared
from agent.tools.tool import ToolError
from catalog import alerts, notices
from catalog.access.identity import Identity
from catalog.agents import tool_calls
from catalog.audit import chain
from catalog.database import Connection
from catalog.documents.names import ERASED
from catalog.erasures.screening import screen
from catalog.schema.agents import ToolCall
from catalog.store import Catalog
from privacy.scrubber import Scrubber
from ragtrail.common.errors import describe
from ragtrail.common.text.replacing import replacer
from ragtrail.common.text.scrubbed import ScrubbedText, phrase, trusted

TO_RECORD = timedelta(seconds=10)  # after the tool's timeout; an outcome that comes later still counts


class Attempt(NamedTuple):
    asker: Identity
    arguments: RealArguments
    due: datetime  # when it must have an outcome


@dataclass(frozen=True, slots=True)
class Outcome:
    state: Literal["done", "failed", "unknown"]
    result: ScrubbedText
    originals: Mapping[str, str] = field(default_factory=dict, repr=False)  # of the pseudonyms in its texts
    error: ScrubbedText | None = None  # in the tool's own words


_INTERRUPTED = Outcome("unknown", phrase("The process that ran the call ended before it recorded an outcome."))


def run(catalog: Catalog, call: ToolCall, attempt: Attempt) -> Outcome:
    """`call` is as it was before it became `running`."""
    outcome = _INTERRUPTED
    try:
        outcome = _send(catalog, call, attempt.asker, attempt.arguments)
    finally:
        with catalog.write() as db:
            outcome = _record(catalog, db, call._replace(due=attempt.due), outcome)
    if outcome.state == "unknown":
        _tell_of_unknown(catalog, call)
    return outcome


def flag_overdue(catalog: Catalog, tenant: str) -> None:
    """A call that is still running when it is due has lost its process."""
    if not tool_calls.overdue(catalog, tenant):
        return
    with catalog.write() as db:
        lost = tool_calls.overdue(db, tenant)
        for call in lost:
            _record(catalog, db, call, _INTERRUPTED)
    for call in lost:
        _tell_of_unknown(catalog, call)


def _send(catalog: Catalog, call: ToolCall, asker: Identity, arguments: RealArguments) -> Outcome:
    seconds = catalog.settings.tools[call.tool].timeout.total_seconds()
    try:
        text = declared.run(catalog, asker, call.tool, arguments.real, seconds, idempotency_key=call.id)
    except ToolError as error:
        # That a retry failed says nothing of the attempt before it.
        is_unknown = error.may_have_acted or call.state == "unknown"
        failure = Outcome("unknown" if is_unknown else "failed", trusted(str(error)))
        if not error.said:
            return failure
        said, originals = _scrubbed(catalog, asker, arguments, error.said, "Its words could not be scrubbed.")
        return replace(failure, error=said, originals=originals)
    excuse = "The call is done, but its reply could not be scrubbed."
    return Outcome("done", *_scrubbed(catalog, asker, arguments, text, excuse))


def _scrubbed(
    catalog: Catalog, asker: Identity, arguments: RealArguments, text: str, excuse: str
) -> tuple[ScrubbedText, Mapping[str, str]]:
    """What the tool said, with its pseudonyms' originals; or else the excuse."""
    try:
        masked = replacer({value: name for name, value in arguments.values.items()})(text)
        scrubbed = Scrubber(catalog, asker.tenant).scrub(masked)
    except Exception as error:  # the outcome stands all the same
        return trusted(f"{excuse} {describe(error)}"), {}
    return scrubbed.text, {**scrubbed.restorable, **arguments.values}


def _record(catalog: Catalog, db: Connection, call: ToolCall, outcome: Outcome) -> Outcome:
    erased = screen(catalog.keys, db, call.tenant, [place.document for place in call.passages])
    result = ERASED if erased.blocked else erased.clean(outcome.result, outcome.originals)
    error = None if erased.blocked else erased.clean(outcome.error, outcome.originals)
    tool_calls.set_outcome(db, call, outcome.state, result, error)
    chain.append(catalog.keys, db, f"call {outcome.state}", tenant=call.tenant, user=call.user, subject=call.id)
    notices.add_for_call(db, call, outcome.state)
    return replace(outcome, result=result, error=error)


def _tell_of_unknown(catalog: Catalog, call: ToolCall) -> None:
    message = f"It is not known whether the call {call.id} of the tool {call.tool} took effect. See `ragtrail review`."
    alerts.queue(catalog, f"outcome {call.id}", call.tenant, "approval", message)
