"""The passages behind a verified answer."""

from collections.abc import Sequence
from dataclasses import replace

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.documents import indexes
from catalog.schema.knowledge import chunks, documents, versions
from catalog.schema.verified import VerifiedAnswer, verified_passages
from catalog.store import Catalog
from ragtrail.common.text.questions import LONGEST_QUESTION
from ragtrail.common.text.sentences import sentences
from retrieval import passages
from retrieval.passages import Passage, Stored
from retrieval.search import Searcher
from retrieval.statements import superseded

_CANDIDATES, _MOST_SENTENCES = 6, 4


def find(searcher: Searcher, identity: Identity, document: str, question: str, answer: str) -> list[Passage]:
    """For each of the answer's first sentences, the passage of the document that comes closest to saying it."""
    said = [line[start:end] for line in answer.splitlines() for start, end in sentences(line, 0, len(line))]
    hits = searcher.search(identity, question, _CANDIDATES, [answer], document=document)
    if len(hits) < 2:
        return hits
    found = {}
    for sentence in said[:_MOST_SENTENCES]:
        (best, _), *_ = searcher.reranking(identity, f"{question} {sentence}"[:LONGEST_QUESTION], hits).rank(hits)
        found[best.place] = best
    return list(found.values())


def keys(db: sa.Connection, found: Sequence[Passage]) -> set[str]:
    """Those of their chunks. A passage is less than its chunk if that has a superseded statement."""
    around = (
        (chunks.c.content == each.content) & (chunks.c.start <= each.start) & (chunks.c.end >= each.end)
        for each in found
    )
    index = indexes.active(db)
    return set(db.scalars(sa.select(chunks.c.key).filter_by(chunking=index and index.chunking).where(sa.or_(*around))))


def load(
    catalog: Catalog, db: sa.Connection, identity: Identity, row: VerifiedAnswer, *, newest: bool
) -> list[Passage]:
    """As the document's `newest` version has them, less what is superseded, or else the version that was confirmed."""
    if row.document is None:
        return []
    behind = sa.select(verified_passages.c.key).filter_by(verified=row.id)
    query = passages.select(chunks).select_from(
        documents.join(versions).join(chunks, chunks.c.content == versions.c.content)
    )
    wanted = versions.c.number == (documents.c.version if newest else row.version)
    query = query.where(documents.c.id == row.document, wanted, chunks.c.key.in_(behind)).order_by(chunks.c.start)
    stored = {each.text: each for each in rows.fetch(db, Stored, query)}
    found = [replace(each, score=1.0) for each in passages.assemble(catalog, db, identity, stored.values())]
    return superseded.left_of(catalog.keys, db, found) if newest else found
