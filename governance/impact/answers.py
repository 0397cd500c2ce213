"""Which answers a change to a document has put out of date."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple, get_args

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.documents import names
from catalog.schema.agents import Place
from catalog.schema.audit import answer_passages, answers
from catalog.schema.knowledge import documents, versions
from catalog.store import Catalog
from governance.audit import visibility
from governance.audit.visibility import Recorded
from governance.impact import passages
from ragtrail.results.audit import State
from ragtrail.results.documents import AffectedAnswer, Asker, ChangedPassage, DocumentImpact, Impact, RecentImpact
from retrieval.versions import out_of_date, served_until, state, with_versions

Condition = sa.ColumnElement[bool]

_AT = answer_passages.c
_PLACE = (_AT.document, _AT.version, _AT.start, _AT.end)


class _Cited(NamedTuple):
    """A passage that some answer cites, and what has become of it."""

    document: str
    version: int
    start: int
    end: int
    state: State
    out_of_date: bool
    until: datetime  # set for all that are out of date
    name: str
    owner: str
    newest: int | None


def of_document(catalog: Catalog, identity: Identity, name: str, described: int) -> DocumentImpact:
    """Every answer that cited a document, the out-of-date ones first, and the changes that made them so."""
    with catalog.read() as db:
        identity = identity.with_retired_sources(db)
        document = names.find(catalog.keys, db, identity, name)
        scope = _AT.document == document.id
        report = _report(catalog, db, identity, scope, _cited(db, identity, scope), described)
    return DocumentImpact(**dict(report), document=document.name, version=document.version, state=document.state)


def since(catalog: Catalog, identity: Identity, moment: datetime | None, described: int) -> RecentImpact:
    """Every answer that a change at or after `moment` has put out of date, however long ago it was given."""
    ended = versions.alias()
    lately = sa.select(ended.c.document).where(ended.c.ended >= moment if moment else ended.c.ended.is_not(None))
    scope = _AT.document.in_(lately)
    with catalog.read() as db:
        identity = identity.with_retired_sources(db)
        cited = _cited(db, identity, scope, versions.c.ended.is_not(None))
        changed = {at: each for at, each in cited.items() if each.out_of_date and (not moment or each.until >= moment)}
        return RecentImpact(**dict(_report(catalog, db, identity, scope, changed, described)), since=moment)


def _cited(db: sa.Connection, identity: Identity, scope: Condition, *conditions: Condition) -> dict[Place, _Cited]:
    """Many answers cite the same passage, so each is looked at once."""
    cited = sa.select(*_PLACE).distinct().where(scope, _AT.citation.is_not(None)).subquery()
    fate = (state(cited), out_of_date(cited, identity), served_until(cited))
    query = sa.select(cited, *fate, documents.c.name, documents.c.owner, documents.c.version.label("newest"))
    query = query.select_from(with_versions(cited)).where(identity.readable(), *conditions)
    return {Place(*each[:4]): each for each in rows.stream(db, _Cited, query)}


def _citing(
    db: sa.Connection, identity: Identity, scope: Condition, places: Collection[Place]
) -> dict[Place, list[Recorded]]:
    """The answers that cite each place, newest first."""
    query = visibility.recorded(identity, with_steps=False).add_columns(*_PLACE).distinct()
    query = query.where(_AT.answer == answers.c.id, scope, _AT.citation.is_not(None))
    found = defaultdict(list)
    for *columns, document, version, start, end in db.execute(query.order_by(answers.c.time.desc())):
        if (place := Place(document, version, start, end)) in places:
            found[place].append(Recorded(*columns))
    return found


def _report(
    catalog: Catalog,
    db: sa.Connection,
    identity: Identity,
    scope: Condition,
    cited: Mapping[Place, _Cited],
    described: int,
) -> Impact:
    """The first `described` changes, by how many answers cite them, are given word by word."""
    citing = _citing(db, identity, scope, cited)
    ranked = [place for place in citing if cited[place].out_of_date]
    ranked.sort(key=lambda place: (len(citing[place]), cited[place].until, place), reverse=True)
    changes = [_change(cited[place], citing[place]) for place in ranked]
    words: dict[str, list[str]] = defaultdict(list)
    for position, place in enumerate(ranked[:described]):
        changes[position], lost = passages.described(catalog, db, identity, place, changes[position])
        for answer in citing[place]:
            words[answer.id] += _repeated(lost, answer.answer or "")
    cites: dict[Recorded, list[_Cited]] = defaultdict(list)
    for place, group in citing.items():
        for answer in group:
            cites[answer].append(cited[place])
    listed = [_entry(catalog, identity, answer, its, words[answer.id]) for answer, its in cites.items()]
    listed.sort(key=lambda each: (each.out_of_date, each.time, each.id), reverse=True)
    counts = Counter(each.user for each in listed if each.out_of_date)
    askers = [Asker(user=user, answers=count) for user, count in counts.most_common()]
    return Impact(out_of_date=counts.total(), askers=askers, changes=changes, answers=listed)


def _entry(
    catalog: Catalog, identity: Identity, answer: Recorded, cited: list[_Cited], words: list[str]
) -> AffectedAnswer:
    return AffectedAnswer(
        id=answer.id,
        state=max((each.state for each in cited), key=get_args(State).index),
        out_of_date=any(each.out_of_date for each in cited),
        user=answer.user,
        time=answer.time,
        question=visibility.question_of(catalog, identity, answer),
        outdated_words=words,
    )


def _change(passage: _Cited, citing: list[Recorded]) -> ChangedPassage:
    return ChangedPassage(
        document=passage.name,
        owner=passage.owner,
        state=passage.state,
        from_=passage.version,
        to=passage.newest if passage.state == "superseded" else None,
        time=passage.until,
        answers=[each.id for each in citing],
    )


def _repeated(lost: Mapping[str, str], answer: str) -> list[str]:
    """Which of the lost phrases an answer repeats. Such an answer is not just old, but likely wrong."""
    pattern = r"(?<![A-Za-z0-9\[]){}(?![A-Za-z0-9])"
    return [
        shown for text, shown in lost.items() if text in answer and re.search(pattern.format(re.escape(text)), answer)
    ]
