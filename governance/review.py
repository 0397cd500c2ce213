"""The one queue of things that wait for a person: tool calls, questions, and records of tables."""

from collections.abc import Mapping, Sequence
from typing import Literal

import sqlalchemy as sa

from agent.tables.reviewing import decisions, queue
from agent.tools.approvals import deciding
from catalog.access.identity import Identity
from catalog.agents import referrals
from catalog.agents.referrals import PREFIX
from catalog.audit import chain
from catalog.database import Connection
from catalog.schema import audit
from catalog.store import Catalog
from ragtrail.common.errors import NotFoundError, UsageError
from ragtrail.results.review import ReferredQuestion, ReviewedCall
from ragtrail.results.tables import DecidedRecord, Value, WaitingRecord

_SAME = {"approve": "accept", "reject": "drop"}


def pending(
    catalog: Catalog, identity: Identity, *, reveal: bool = False
) -> list[ReviewedCall | ReferredQuestion | WaitingRecord]:
    return [
        *deciding.pending(catalog, identity, reveal=reveal),
        *_questions(catalog, identity),
        *queue.pending(catalog, identity, reveal=reveal),
    ]


def reviewer_of(catalog: Catalog, identities: Sequence[Identity], item: str) -> Identity:
    """The operator has an identity in each tenant, and need not say which one an item is in."""
    for identity in identities:
        if len(identities) == 1 or any(each.id == item for each in pending(catalog, identity)):
            return identity
    raise NotFoundError("Nothing with that id waits for review; `ragtrail review` lists what does.")


def decide(
    catalog: Catalog, identity: Identity, item: str, action: str, values: Mapping[str, Value] | None = None
) -> ReviewedCall | ReferredQuestion | DecidedRecord:
    if item.startswith(PREFIX) != (action == "close") or (values and action == "close"):
        raise UsageError("A question takes `close` and no values, and nothing else can be closed.")
    if action == "close":
        return _close_question(catalog, identity, item)
    action = _SAME.get(action, action)
    if not item.startswith("c"):
        return decisions.decide(catalog, identity, item, action, values)
    if values or action not in deciding.ACTIONS:
        raise UsageError("A tool call runs exactly as it was queued, or not at all; approve or reject it.")
    return deciding.decide(catalog, identity, item, action)


def _questions(catalog: Catalog, identity: Identity) -> list[ReferredQuestion]:
    with catalog.read() as db:
        return _visible_questions(catalog, db, identity, "waiting")


def _close_question(catalog: Catalog, identity: Identity, item: str) -> ReferredQuestion:
    with catalog.write() as db:
        if not (
            found := next(
                (each for each in _visible_questions(catalog, db, identity, "closed") if each.id == item), None
            )
        ):
            raise NotFoundError("No question with that id waits for you; `ragtrail review` lists what does.")
        db.execute(sa.delete(audit.referrals).filter_by(id=item))
        chain.append_by(catalog.keys, db, identity, "question closed", item, answer=found.answer)
    return found


def _visible_questions(
    catalog: Catalog, db: Connection, identity: Identity, state: Literal["waiting", "closed"]
) -> list[ReferredQuestion]:
    """Only the question is shown: the answer and its passages may come from documents that the viewer may not read."""
    items = []
    for each in referrals.waiting(db, identity.tenant):
        assignee = referrals.assignee(catalog.settings, identity.tenant, each.agent, each.source)
        if identity.has("admin") or identity.user == assignee:
            shown = {name: value for name, value in each._asdict().items() if name != "source"}
            items.append(ReferredQuestion(**shown, assignee=assignee, state=state))
    return items
