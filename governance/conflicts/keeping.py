"""Bringing the stored conflicts up to date with the documents that have changed. Only new passages are compared."""

import secrets
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from agent.conflicts.comparing import Comparer, Pair
from catalog import rows
from catalog.access.identity import Identity
from catalog.database import insert
from catalog.documents import conflicts as stored
from catalog.documents import indexes
from catalog.keys import Keys
from catalog.schema.base import now
from catalog.schema.conflicts import Conflict, Side, comparisons, conflicts, sides
from catalog.schema.knowledge import chunks, documents, versions
from catalog.store import Catalog
from retrieval.index import point_ids
from retrieval.passages import Passage
from retrieval.search import Searcher
from retrieval.statements import statements

_DOCUMENTS_AT_ONCE = 10


class Work(NamedTuple):
    document: str
    content: str | None  # none if it is not served
    compared: str | None


class Outcome(NamedTuple):
    work: Work
    places: dict[str, tuple[int, int]]  # of all its statements, by key
    judged: set[str]  # those of them that were compared again
    found: list[Pair]
    has_ended: bool


def waiting_tenants(catalog: Catalog) -> list[str]:
    waiting = catalog.scalars(sa.select(documents.c.tenant).distinct().select_from(stored.DUE))
    return [each for each in waiting if each in catalog.settings.tenant_names]


def catch_up(catalog: Catalog, searcher: Searcher, tenant: str, *only: sa.ColumnElement[bool]) -> Iterator[int]:
    """Yields how many documents each step has compared. Whoever stops early leaves the rest to the next."""
    operator = Identity.operator(catalog.settings, tenant)
    while True:
        comparer = Comparer(catalog, searcher, operator)  # anew, since a sync may have come between two steps
        with catalog.lock(f"conflicts {tenant}"):
            waiting = rows.fetch(catalog, Work, _work(operator).where(*only).limit(_DOCUMENTS_AT_ONCE))
            outcomes = [_compare(catalog, searcher, comparer, operator, each) for each in waiting]
            if not outcomes:
                return
            with catalog.write() as db:
                still = set(
                    rows.stream(db, Work, _work(operator).where(documents.c.id.in_([w.document for w in waiting])))
                )
                for outcome in (each for each in outcomes if each.work in still):
                    _store(catalog.keys, db, tenant, outcome)
        yield len(outcomes)


def _work(operator: Identity) -> rows.Query:
    newest = sa.select(versions.c.content).where(
        versions.c.document == documents.c.id, versions.c.number == documents.c.version, indexes.SERVED
    )
    query = sa.select(comparisons.c.document, newest.scalar_subquery().label("content"))
    return query.add_columns(comparisons.c.content.label("compared")).select_from(stored.DUE).where(operator.readable())


def _compare(catalog: Catalog, searcher: Searcher, comparer: Comparer, operator: Identity, work: Work) -> Outcome:
    passages = searcher.whole(operator, document=work.document) if work.content else {}
    said = {key: _places(catalog.keys, each) for key, each in passages.items()}
    places = {key: place for each in said.values() for key, place in each.items()}
    if any(each.has_ended(now().date()) for each in searcher.validities(passages.values()).values()):
        return Outcome(work, places, set(places), [], has_ended=True)
    known = set(catalog.scalars(sa.select(chunks.c.key).where(chunks.c.content == work.compared)))
    new = [key for key in passages if point_ids.chunk(key) not in known]
    partners = _partners(catalog, work.document)
    found = [pair for key in new for pair in comparer.conflicts(passages[key], partners)]
    return Outcome(work, places, {statement for key in new for statement in said[key]}, found, has_ended=False)


def _places(keys: Keys, passage: Passage) -> dict[str, tuple[int, int]]:
    return {each.key(keys): (each.start, each.end) for each in statements(passage.text, passage.start)}


def _partners(catalog: Catalog, document: str) -> dict[str, set[str]]:
    other, found = sides.alias(), defaultdict(set)
    query = sa.select(sides.c.statement, other.c.document).where(
        sides.c.document == document, other.c.conflict == sides.c.conflict, other.c.number != sides.c.number
    )
    for statement, partner in catalog.execute(query):
        found[statement].add(partner)
    return found


def _store(keys: Keys, db: sa.Connection, tenant: str, outcome: Outcome) -> None:
    work = outcome.work
    confirmed = {_add(keys, db, tenant, each) for each in outcome.found}
    for side in rows.find(db, Side, document=work.document):
        start, end = outcome.places.get(side.statement, (None, None))
        db.execute(sa.update(sides).filter_by(conflict=side.conflict, number=side.number).values(start=start, end=end))
        if start is None or (side.statement in outcome.judged and side.conflict not in confirmed):
            db.execute(sa.delete(conflicts).filter_by(id=side.conflict, state="open"))
    done = sa.update(comparisons).filter_by(document=work.document)
    db.execute(done.values(due=False, content=None if outcome.has_ended else work.content))


def _add(keys: Keys, db: sa.Connection, tenant: str, pair: Pair) -> str | None:
    """The pair's id. It is left out if a document changed meanwhile, which is then compared again."""
    ordered = sorted(pair[:2], key=lambda each: (each.passage.modified, each.passage.document))
    if known := stored.between(db, pair.statements(keys)):
        return known.id
    if not _are_current(db, [each.passage for each in ordered]):
        return None
    conflict = Conflict(f"c{secrets.token_hex(6)}", tenant, pair.difference, "open", now())
    insert(db, conflict)
    for number, (passage, claim) in enumerate(ordered, 1):
        said = claim.statement
        insert(db, Side(conflict.id, number, passage.document_id, said.key(keys), said.start, said.end))
    return conflict.id


def _are_current(db: sa.Connection, passages: Sequence[Passage]) -> bool:
    newest = sa.select(documents.c.id, versions.c.content).select_from(indexes.NEWEST).where(indexes.SERVED)
    wanted = {(each.document_id, each.content) for each in passages}
    return wanted == {(*row,) for row in db.execute(newest.where(documents.c.id.in_([each for each, _ in wanted])))}
