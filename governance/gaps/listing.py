"""The open gaps that one person may see, the most asked first."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.schema.agents import Place
from catalog.schema.audit import answer_passages, answer_texts, answers
from catalog.schema.verified import gap_questions
from catalog.store import Catalog
from governance.audit.visibility import Recorded
from governance.gaps import grouping, visibility
from ragtrail.results import questions as results
from ragtrail.results.owners.verified import Gap, Gaps
from retrieval import versions

_AT = gap_questions.c
_GAP = sa.func.coalesce(_AT.gap, _AT.id)  # until it is grouped, a question is a gap by itself
_WORDINGS, _LATEST = 5, 100  # the commonest wordings are taken from the latest questions


class _Counted(NamedTuple):
    gap: str
    asked: int
    unanswered: int
    time: datetime
    total: int
    waiting: int


def page(catalog: Catalog, identity: Identity, limit: int, offset: int, *, wait: bool, for_people: bool = True) -> Gaps:
    if not (identity.has("admin") or identity.has("auditor") or visibility.owned(catalog.settings, identity)):
        return Gaps(gaps=[], total=0, complete=True)
    if wait:
        grouping.catch_up(catalog, identity.tenant)
    visible = visibility.IS_OPEN & visibility.visible_to(catalog.settings, identity)
    asked, latest, unanswered = sa.func.count(), sa.func.max(_AT.time), sa.func.count().filter(_AT.unanswered)
    counts = {"asked": asked, "unanswered": unanswered, "time": latest, "total": sa.func.count().over()}
    waiting = sa.func.sum(asked - sa.func.count(_AT.gap)).over()
    query = rows.select(_Counted, gap=_GAP, waiting=waiting, **counts).where(visible).group_by(_GAP)
    query = query.order_by(asked.desc(), latest.desc(), _GAP)
    with catalog.read() as db:
        found = rows.fetch(db, _Counted, query.limit(max(limit, 1)).offset(offset))
        counted = found or (rows.fetch(db, _Counted, query.limit(1)) if offset else [])
        gaps = [_described(catalog, db, identity, each, visible, for_people) for each in found[:limit]]
    return Gaps(gaps=gaps, total=counted[0].total if counted else 0, complete=not (counted and counted[0].waiting))


def _described(
    catalog: Catalog,
    db: sa.Connection,
    identity: Identity,
    gap: _Counted,
    visible: sa.ColumnElement[bool],
    for_people: bool,
) -> Gap:
    query = rows.select(Recorded, answers, answer_texts, steps=sa.null(), answer=sa.null(), is_forbidden=sa.false())
    query = query.select_from(gap_questions.join(answer_texts).join(answers)).where(
        (_AT.gap == gap.gap) | (_AT.id == gap.gap), visible
    )
    latest = rows.fetch(db, Recorded, query.order_by(_AT.time.desc()).limit(_LATEST))
    wordings = Counter(visibility.anonymous(catalog, identity, each, each.question or "") for each in latest)
    return Gap(
        id=gap.gap,
        count=gap.asked,
        unanswered=gap.unanswered,
        last_asked=gap.time.date(),
        questions=[wording for wording, _ in wordings.most_common(_WORDINGS)],
        closest=_closest(catalog, db, identity, latest[0].id, for_people) if latest else [],
    )


def _closest(
    catalog: Catalog, db: sa.Connection, identity: Identity, answer: str, for_people: bool
) -> list[results.Passage]:
    """Of those that the latest asker's search found, the ones that still stand and that the viewer may read."""
    at = answer_passages.c
    query = rows.select(Place, answer_passages).select_from(versions.SEEN).order_by(at.rank)
    query = query.where(at.answer == answer, identity.readable(), versions.STATE == "current")
    places = rows.fetch(db, Place, query.limit(visibility.CLOSEST))
    found = (versions.passage_at(catalog, db, identity, place) for place in places)
    return [each.result(for_people=for_people) for each in found if each]
