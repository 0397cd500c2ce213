"""Recording which answers a change has put out of date, and telling their askers."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import NamedTuple

import sqlalchemy as sa

from catalog import facts, notices, rows
from catalog.audit import chain
from catalog.database import in_groups, insert
from catalog.schema.agents import Place
from catalog.schema.audit import answer_passages
from catalog.schema.base import now
from catalog.schema.knowledge import Document, documents, versions
from catalog.schema.notices import UNCOMPARED, OutdatedAnswer, outdated_answers
from catalog.store import Catalog
from governance.impact import citing, due, verdicts
from governance.impact.citing import Citing
from governance.impact.comparing import Comparison
from ragtrail.results.documents.versions import Reason

_LOCK = "judging"
_AT = outdated_answers.c


class _Finding(NamedTuple):
    reason: Reason
    change: str
    is_known: bool = True  # the texts are still there to compare


def follow_changes(catalog: Catalog) -> None:
    with catalog.lock(_LOCK):
        with catalog.write():  # writers take turns, so every change that is dated earlier can be read by now
            moment = now()
        with catalog.read() as db:
            ids = due.changed(db)
        _judge_all(catalog, ids)
        with catalog.write() as db:
            facts.put(db, due.JUDGED, moment.isoformat())


def follow_document(catalog: Catalog, document: str) -> None:
    """For a change that makes no version, such as retiring it."""
    with catalog.lock(_LOCK):
        _judge_all(catalog, {document})


def _judge_all(catalog: Catalog, changed: set[str]) -> None:
    with catalog.read() as db:
        ids = due.affected(db, changed)
    for each in sorted(ids):
        with catalog.read() as db:
            comparison = Comparison(catalog.keys, db, rows.one(db, Document, sa.select(documents).filter_by(id=each)))
            found, moment = dict(_findings(catalog, db, comparison)), _last_change(db, comparison)
            before = {row.answer: row for row in rows.find(db, OutdatedAnswer, document=each)}
        _record(catalog, comparison.document, before, found, moment)


def _findings(catalog: Catalog, db: sa.Connection, comparison: Comparison) -> Iterator[tuple[Citing, _Finding]]:
    document = comparison.document
    gone: Reason = "retired" if document.retired else "deleted"

    @cache
    def judged(places: tuple[Place, ...], question: str | None, answer: str | None) -> _Finding | None:
        if all(map(comparison.stands, places)) and not any(map(comparison.marks.within, places)):
            return None
        if question is None or answer is None or not all(map(comparison.has_text, places)):
            reason: Reason = "unknown" if comparison.successor else gone
            return _Finding(reason, f"{UNCOMPARED}{reason}", is_known=False)
        fates = comparison.fates(places, question, answer)
        if (found := verdicts.reason(fates, question, answer)) is None:
            return None
        found = gone if found == "removed" and not comparison.is_served else found
        edits = [(old.tokens, superseded or (new and new.tokens)) for old, new, superseded, _ in fates if new != old]
        return _Finding(found, catalog.keys.digest("change", document.id, found, json.dumps(edits), size=6))

    earlier = (
        [answer_passages.c.version != document.version] if comparison.is_served and not comparison.marks.latest else []
    )
    for each in citing.of_document(db, document.id, *earlier):
        if finding := judged(each.places, each.question, each.answer):
            yield each, finding


def _last_change(db: sa.Connection, comparison: Comparison) -> datetime:
    ids = [each.id for each in (comparison.document, comparison.successor) if each]
    ended = db.scalar(sa.select(sa.func.max(versions.c.ended)).where(versions.c.document.in_(ids)))
    return max(filter(None, (ended, comparison.document.retired, comparison.marks.latest)), default=now())


def _record(
    catalog: Catalog,
    document: Document,
    before: Mapping[str, OutdatedAnswer],
    found: Mapping[Citing, _Finding],
    moment: datetime,
) -> None:
    new = {each.id: _row(each.id, document.id, before.get(each.id), its, moment) for each, its in found.items()}
    revised, mended = [row for answer, row in new.items() if row != before.get(answer)], before.keys() - new.keys()
    if not (revised or mended):
        return
    news = {each: its for each, its in found.items() if _is_news(before.get(each.id), its)}
    asides = [row.answer for row in revised if row.reason == "aside"]
    with catalog.write() as db:
        for group in in_groups([*mended, *(row.answer for row in revised)]):
            db.execute(sa.delete(outdated_answers).filter_by(document=document.id).where(_AT.answer.in_(group)))
        for some in in_groups(revised):
            insert(db, *some)
        _tell(db, document.id, news, [*mended, *asides])
        counts = {"outdated": len(revised), "mended": len(mended)}
        chain.append(catalog.keys, db, "impact", tenant=document.tenant, user=None, subject="answers", **counts)


def _row(answer: str, document: str, old: OutdatedAnswer | None, found: _Finding, moment: datetime) -> OutdatedAnswer:
    if old and not found.is_known:
        return old
    if old and _is_the_same(old, found):
        return old._replace(change=found.change)
    return OutdatedAnswer(answer, document, found.change, found.reason, old.since if old else moment, moment)


def _is_the_same(old: OutdatedAnswer, found: _Finding) -> bool:
    return old.change == found.change or (old.change.startswith(UNCOMPARED) and old.reason == found.reason)


def _is_news(old: OutdatedAnswer | None, found: _Finding) -> bool:
    return found.is_known and found.reason != "aside" and not (old and _is_the_same(old, found))


def _tell(db: sa.Connection, document: str, news: Mapping[Citing, _Finding], mended: Sequence[str]) -> None:
    """A new notice takes the place of an earlier one. Whoever has heard of a change also hears that it is undone."""
    notices.withdraw(db, "changed", document, [each.id for each in news])
    notices.withdraw(db, "restored", document, [each.id for each in news])
    notices.add(db, "changed", document, _latest(news.items()))
    notices.add(db, "restored", document, notices.withdraw(db, "changed", document, mended))


def _latest(news: Iterable[tuple[Citing, _Finding]]) -> list[str]:
    """Someone who asked the same thing several times is told once."""
    oldest_first = sorted(news, key=lambda each: each[0].time)
    return list({(each.user, each.question, found.change): each.id for each, found in oldest_first}.values())
