"""An owner's list of out-of-date answers: a page of changes, each with the people who were told."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.audit import chain
from catalog.database import count
from catalog.schema.audit import answers
from catalog.schema.base import now
from catalog.schema.knowledge import documents
from catalog.schema.notices import notices, outdated_answers
from catalog.store import Catalog
from governance.impact import citing, due
from governance.impact.answers import questions
from governance.impact.describing import Describer
from ragtrail.results.documents.versions import WRONG, Reason, Verdict, verdict_of
from ragtrail.results.owners.documents import Acknowledged, OutdatedChange, OutdatedChanges, ToldAnswer, ToldAnswers

_AT = outdated_answers.c
_SHOWN_AT_FIRST = 5


class _Change(NamedTuple):
    document: str
    name: str
    change: str
    reason: Reason
    time: datetime
    total: int
    unread: int


def page(
    catalog: Catalog, identity: Identity, verdict: Verdict | None, *, with_read: bool, limit: int, offset: int
) -> OutdatedChanges:
    """Wrong answers first, and then the latest change."""
    due.catch_up(catalog)
    is_wrong, latest = _AT.reason.in_(WRONG), sa.func.max(_AT.time)
    unread = sa.func.count().filter(_AT.read.is_(None))
    query = rows.select(_Change, outdated_answers, documents, time=latest, total=sa.func.count(), unread=unread)
    query = query.select_from(outdated_answers.join(documents)).where(_looked_after(identity))
    query = query.where(is_wrong == (verdict == "wrong")) if verdict else query
    query = query.group_by(_AT.document, _AT.change, _AT.reason, documents.c.name)
    query = query if with_read else query.having(unread > 0)
    with catalog.read() as db:
        total, describer = count(db, query.subquery()), Describer(catalog, db, identity)
        ordered = query.order_by(is_wrong.desc(), latest.desc(), _AT.document, _AT.change)
        found = rows.fetch(db, _Change, ordered.limit(limit).offset(offset)) if limit else []
        return OutdatedChanges(changes=[_entry(catalog, db, identity, describer, each) for each in found], total=total)


def told(catalog: Catalog, identity: Identity, change_id: str, limit: int, offset: int) -> ToldAnswers:
    """Newest first. A change that is not the caller's has no answers, like one that does not exist."""
    with catalog.read() as db:
        return ToldAnswers(answers=_told(catalog, db, identity, change_id, limit, offset)[1])


def acknowledge(catalog: Catalog, identity: Identity, change_ids: Sequence[str], *, read: bool) -> Acknowledged:
    """Take changes off the owner's list, or put them back. The list is the owner's, so an auditor may only look."""
    own = sa.exists().where(documents.c.id == _AT.document, identity.manages(), _looked_after(identity))
    with catalog.write() as db:
        change = sa.update(outdated_answers).where(own, _AT.read.is_(None) == read).values(read=now() if read else None)
        changed = sum(db.execute(change.where(_named(each))).rowcount for each in change_ids)
        if changed:
            kind = "changes read" if read else "changes unread"
            chain.append_by(catalog.keys, db, identity, kind, "answers", answers_count=changed)
    return Acknowledged(answers=changed)


def _looked_after(identity: Identity) -> sa.ColumnElement[bool]:
    return identity.readable() & (sa.true() if identity.has("auditor") else documents.c.owner == identity.user)


def _named(change_id: str) -> sa.ColumnElement[bool]:
    document, _, change = change_id.partition(".")
    return (_AT.document == document) & (_AT.change == change)


def _told(
    catalog: Catalog, db: sa.Connection, identity: Identity, change_id: str, limit: int, offset: int = 0
) -> tuple[list[citing.Citing], list[ToldAnswer]]:
    query = sa.select(_AT.answer).select_from(outdated_answers.join(documents).join(answers))
    query = query.where(_named(change_id), _looked_after(identity)).order_by(answers.c.time.desc(), answers.c.id)
    ids, document = db.scalars(query.limit(limit).offset(offset)).all(), change_id.partition(".")[0]
    found = citing.with_ids(db, document, ids)
    asked = questions(catalog, db, identity, found)
    sent = sa.select(notices.c.answer).filter_by(kind="changed", subject=document).where(notices.c.answer.in_(ids))
    noticed = set(db.scalars(sent))
    return found, [
        ToldAnswer(id=each.id, user=each.user, time=each.time, question=asked.get(each.id), notified=each.id in noticed)
        for each in found
    ]


def _entry(
    catalog: Catalog, db: sa.Connection, identity: Identity, describer: Describer, change: _Change
) -> OutdatedChange:
    change_id = f"{change.document}.{change.change}"
    found, listed = _told(catalog, db, identity, change_id, _SHOWN_AT_FIRST)
    described = describer.of(found[0])
    shown = described.passage.result() if described else None
    return OutdatedChange(
        id=change_id,
        document=change.name,
        document_id=change.document,
        display_document=shown.display_document if shown else change.name,
        heading=shown.display_heading if shown else None,
        verdict=verdict_of(change.reason),
        reason=change.reason,
        time=change.time,
        edits=described.edits if described else None,
        read=not change.unread,
        total=change.total,
        answers=listed,
    )
