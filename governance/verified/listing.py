"""Verified answers as the people who manage them see them."""

from typing import NamedTuple

import sqlalchemy as sa

from agent.verified import display
from catalog import rows
from catalog.access.identity import Identity
from catalog.database import count
from catalog.schema.knowledge import Document
from catalog.schema.verified import VerifiedAnswer, verified_answers, verified_uses
from catalog.store import Catalog
from catalog.verified import answers as verified
from governance.gaps.visibility import owned
from privacy import vault
from ragtrail.common.errors import NotFoundError
from ragtrail.results.owners import verified as results
from ragtrail.results.owners.verified import VerifiedAnswers
from retrieval import grounds

UNKNOWN = "There is no such verified answer; `ragtrail verified list` names those that you manage."
_AT = verified_answers.c
_ALL = sa.select(verified_answers).select_from(verified.WITH_DOCUMENTS)


class Filter(NamedTuple):
    text: str | None = None
    lapsed: bool = False


def managed_by(catalog: Catalog, identity: Identity) -> sa.ColumnElement[bool]:
    """Owners manage those of their sources and admins all, but nobody one that they may not read."""
    return verified.readable(identity if identity.has("admin") else identity.within(owned(catalog.settings, identity)))


def find(catalog: Catalog, db: sa.Connection, identity: Identity, verified_id: str) -> VerifiedAnswer:
    query = _ALL.where(_AT.id == verified_id, managed_by(catalog, identity.with_retired_sources(db)))
    if (row := rows.first(db, VerifiedAnswer, query)) is None:
        raise NotFoundError(UNKNOWN)
    return row


def tenant_of(catalog: Catalog, verified_id: str) -> str | None:
    return catalog.scalar(sa.select(_AT.tenant).where(_AT.id == verified_id))


def page(catalog: Catalog, identity: Identity, wanted: Filter, limit: int, offset: int) -> VerifiedAnswers:
    """Those that are not served come first, and then the newest."""
    with catalog.read() as db:
        identity = identity.with_retired_sources(db)
        conditions = [managed_by(catalog, identity), *([verified.STATE != "current"] if wanted.lapsed else [])]
        for word in (wanted.text or "").split():
            conditions.append(sa.or_(*(each.icontains(word, autoescape=True) for each in _AT["question", "answer"])))
        query = _ALL.where(*conditions).order_by(verified.STATE == "current", _AT.time.desc(), _AT.id)
        found = rows.fetch(db, VerifiedAnswer, query.limit(limit).offset(offset))
        listed = [described(catalog, db, identity, each) for each in found]
        return VerifiedAnswers(verified=listed, total=count(db, verified.WITH_DOCUMENTS, *conditions))


def described(catalog: Catalog, db: sa.Connection, identity: Identity, row: VerifiedAnswer) -> results.VerifiedAnswer:
    state = db.execute(_ALL.with_only_columns(verified.STATE).where(_AT.id == row.id)).scalar_one()
    document = rows.find(db, Document, id=row.document)[0] if row.document else None
    passages = [each.result() for each in grounds.load(catalog, db, identity, row, newest=state == "current")]
    shown = display.shown(catalog, identity, row)
    return results.VerifiedAnswer(
        id=row.id,
        question=vault.restore(row.question, shown),
        answer=vault.restore(row.answer, shown),
        source=row.source,
        document=document.name if document else None,
        display_document=passages[0].display_document if passages else document.name if document else None,
        by=row.user,
        time=row.time,
        state=state,
        passages=passages,
        served=count(db, verified_uses, verified_uses.c.verified == row.id),
    )
