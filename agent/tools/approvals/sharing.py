"""Which arguments of a call an approver may see.

A model may have taken an argument from any passage that it saw. So an argument is shown only to a reader of them all,
unless it is known to come from elsewhere or the asker has shared it.
"""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from agent.citations.numbers import figures
from agent.questions.task import Task
from catalog.access.identity import Identity
from catalog.agents import provenance, tool_calls
from catalog.audit import chain
from catalog.database import Connection
from catalog.schema.agents import ToolCall
from catalog.store import Catalog
from ragtrail.results.governance.review import CallArguments


def independent(task: Task, arguments: CallArguments) -> list[str]:
    """The names of the arguments that the asker wrote, or that a tool gave and no passage holds."""
    said = [task.question.scrubbed, *(turn.question for turn in task.turns)]
    passages = [f"{each.document}\n{each.heading}\n{each.context}\n{each.text}" for each in task.passages.values()]
    return [
        name
        for name, value in arguments.items()
        if _is_in(said, value) or (_is_in(task.independent_results, value) and not _is_in(passages, value))
    ]


def _is_in(texts: Iterable[str], value: str | float) -> bool:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return any(abs(Decimal(str(value))) in figures(text) for text in texts)
    whole = re.compile(rf"(?<![a-z0-9]){re.escape(' '.join(str(value).casefold().split()))}(?![a-z0-9])")
    return any(whole.search(" ".join(text.casefold().split())) for text in texts)


def withheld(db: Connection, identity: Identity, calls: Sequence[ToolCall]) -> list[list[str]]:
    """For each call, the names of the arguments that this person may not see."""
    readable = provenance.usable(db, identity, [call.passages for call in calls])
    return [
        [] if allowed or identity.is_operator else [name for name in call.arguments if name not in (call.shared or ())]
        for call, allowed in zip(calls, readable, strict=True)
    ]


def share(catalog: Catalog, asker: Identity, call_id: str) -> bool:
    """Show all the arguments of one's own call to its approvers. Nobody shares what they may no longer read."""
    with catalog.write() as db:
        own = tool_calls.find(db, id=call_id, tenant=asker.tenant, user=asker.user)
        if not own or withheld(db, asker, own)[0]:
            return False
        tool_calls.share(db, own[0], list(own[0].arguments))
        chain.append_by(catalog.keys, db, asker, "call shared", call_id)
    return True
