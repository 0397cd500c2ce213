"""The one queue of things that wait for a person: tool calls, questions, and records of tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import sqlalchemy as sa

from agent.tables.reviewing import decisions, history, queue
from agent.tables.reviewing.consequences import Consent
from agent.tools.approvals import deciding
from catalog.access.identity import Identity
from catalog.agents import referrals
from catalog.agents.referrals import PREFIX
from catalog.audit import chain
from catalog.database import Queryable
from catalog.schema import audit
from catalog.schema.base import now
from catalog.store import Catalog
from ragtrail.common.errors import NotFoundError, UsageError
from ragtrail.results.documents.tables import DecidedRecord, RecordDecision, Value, WaitingRecord
from ragtrail.results.governance.review import Decisions, ReferredQuestion, ReviewedCall, ReviewItems

Outcome = ReviewedCall | ReferredQuestion | DecidedRecord

_SAME = {"approve": "accept", "reject": "drop"}


@dataclass(frozen=True, slots=True)
class Choice:
    action: str
    values: Mapping[str, Value]
    keep: Sequence[str]
    reason: str
    consent: Consent


def pending(catalog: Catalog, identities: Sequence[Identity], *, reveal: bool, limit: int | None) -> ReviewItems:
    items, total, for_you = list[ReviewedCall | ReferredQuestion | WaitingRecord](), 0, 0
    for identity in identities:
        calls, of_calls = deciding.pending(catalog, identity, reveal=reveal, limit=limit)
        items += [*calls, *(questions := _questions(catalog, catalog, identity, "waiting"))]
        room = None if limit is None else max(limit - len(items), 0)
        records, own = queue.pending(catalog, identity, reveal=reveal, limit=room), of_calls + len(questions)
        items += records.items
        total, for_you = total + own + records.total, for_you + own + records.for_you
    return ReviewItems(items=items[:limit], total=total, for_you=for_you)


def decided(catalog: Catalog, identities: Sequence[Identity], table: str | None, offset: int, limit: int) -> Decisions:
    found, total = list[ReviewedCall | RecordDecision](), 0
    for identity in identities:
        records, of_records = history.listed(catalog, identity, offset + limit, table)
        calls, of_calls = ([], 0) if table else deciding.decided(catalog, identity, offset + limit)
        found, total = [*found, *records, *calls], total + of_records + of_calls
    found.sort(key=lambda each: each.decided or now(), reverse=True)
    return Decisions(decisions=found[offset : offset + limit], total=total)


def decide(catalog: Catalog, identities: Sequence[Identity], item: str, choice: Choice) -> Outcome:
    """The operator has an identity in each tenant, and need not say which one an item is in."""
    identity = identities[0] if len(identities) == 1 else _holder(catalog, identities, item)
    action, is_call = _SAME.get(choice.action, choice.action), item.startswith("c")
    is_plain = not (choice.values or choice.keep)
    if choice.reason and not is_call:
        raise UsageError("A reason goes to the asker of a tool call, and nothing else takes one.")
    if choice.consent == "dry run" and (is_call or item.startswith(PREFIX)):
        raise UsageError("Only a decision on a record can be tried out.")
    if item.startswith(PREFIX) != (action == "close") or (action == "close" and not is_plain):
        raise UsageError("A question takes `close` and no values, and nothing else can be closed.")
    if item.startswith(history.PREFIX) != (action == "undo") or (action == "undo" and not is_plain):
        raise UsageError("Only a decision on a record can be undone, by the id that `ragtrail review decisions` gives.")
    if action == "close":
        return _close_question(catalog, identity, item)
    if action == "undo":
        return history.undo(catalog, identity, item, choice.consent)
    if not is_call:
        return decisions.decide(catalog, identity, item, action, choice.values, choice.keep, choice.consent)
    if not is_plain or action not in deciding.ACTIONS:
        raise UsageError("A tool call runs exactly as it was queued, or not at all; approve or reject it.")
    return deciding.decide(catalog, identity, item, action, choice.reason)


def _holder(catalog: Catalog, identities: Sequence[Identity], item: str) -> Identity:
    for identity in identities:
        if item in _ids(catalog, identity):
            return identity
    raise NotFoundError("Nothing with that id waits for review; `ragtrail review` lists what does.")


def _ids(catalog: Catalog, identity: Identity) -> Iterator[str]:
    for each in pending(catalog, [identity], reveal=False, limit=None).items:
        yield each.id
        yield from (side.id for side in (*each.rivals, *each.allies)) if isinstance(each, WaitingRecord) else ()
    with catalog.read() as db:
        made = history.made_for(catalog, db, identity)
    yield from (each.id for each in made)


def _close_question(catalog: Catalog, identity: Identity, item: str) -> ReferredQuestion:
    with catalog.write() as db:
        found = next((each for each in _questions(catalog, db, identity, "closed") if each.id == item), None)
        if found is None:
            raise NotFoundError("No question with that id waits for you; `ragtrail review` lists what does.")
        db.execute(sa.delete(audit.referrals).filter_by(id=item))
        chain.append_by(catalog.keys, db, identity, "question closed", item, answer=found.answer)
    return found


def _questions(
    catalog: Catalog, db: Queryable, identity: Identity, state: Literal["waiting", "closed"]
) -> list[ReferredQuestion]:
    """Only the question is shown: the answer and its passages may come from documents that the viewer may not read."""
    items = []
    for each in referrals.waiting(db, identity.tenant):
        assignee = referrals.assignee(catalog.settings, identity.tenant, each.agent, each.source)
        if identity.has("admin") or identity.user == assignee:
            shown = {name: value for name, value in each._asdict().items() if name != "source"}
            items.append(ReferredQuestion(**shown, assignee=assignee, state=state))
    return items
