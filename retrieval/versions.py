"""Reading stored versions: a whole text, or a passage that an answer once drew on."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.database import in_groups
from catalog.documents import names
from catalog.schema.agents import Place
from catalog.schema.audit import answer_passages
from catalog.schema.knowledge import chunks, contents, documents, versions
from catalog.schema.notices import outdated_answers
from catalog.store import Catalog
from ragtrail.common.errors import NotFoundError
from ragtrail.results.governance.audit import State
from retrieval import passages
from retrieval.passages import Passage, Stored


class Used(NamedTuple):
    """A passage that an answer drew on. Without `passage`, it is forbidden now or its text was removed."""

    stored: Stored
    passage: Passage | None
    version: int
    citation: int | None
    score: float
    state: State


def with_versions(seen: sa.FromClause) -> sa.Join:
    """Join rows that have a passage's `document`, `version`, `start` and `end` to that document and version."""
    came_from = (versions.c.document == seen.c.document) & (versions.c.number == seen.c.version)
    return seen.join(documents, documents.c.id == seen.c.document).outerjoin(versions, came_from)


def _around(seen: sa.FromClause, chunk: sa.FromClause) -> sa.ColumnElement[bool]:
    return (chunk.c.content == versions.c.content) & (chunk.c.start <= seen.c.start) & (chunk.c.end >= seen.c.end)


def _lives_on(seen: sa.FromClause, later: sa.FromClause) -> sa.ColumnElement[bool]:
    """Whether a later version has the very same chunk; or its text, if the chunk size has changed in between.

    One that was read from the same bytes says the same, however another parser or PII policy has worded it.
    """
    old, new, whole = chunks.alias(), chunks.alias(), contents.alias()
    in_later = sa.exists().where(new.c.content == later.c.content).correlate_except(new)
    in_text = sa.exists().where(
        whole.c.id == later.c.content, sa.func.replace(whole.c.text, old.c.text, "") != whole.c.text
    )
    recut = ~in_later.where(new.c.chunking == old.c.chunking) & in_text.correlate_except(whole)
    kept = sa.exists().where(_around(seen, old), in_later.where(new.c.key == old.c.key) | recut).correlate_except(old)
    return (later.c.file_hash == versions.c.file_hash) | kept


def state(seen: sa.FromClause) -> sa.Label[State]:
    """A column for queries on `with_versions(seen)`. A passage stays current for as long as new versions keep it."""
    newest = versions.alias()
    survives = sa.exists().where(
        newest.c.document == documents.c.id, newest.c.number == documents.c.version, _lives_on(seen, newest)
    )
    return sa.case(
        (documents.c.state != "present", documents.c.state),
        (documents.c.version == seen.c.version, "current"),
        (survives.correlate_except(newest), "current"),
        else_="superseded",
    ).label("state")


#: Each passage of an answer with its document and the version that it came from, and a column for queries on that.
SEEN = with_versions(answer_passages)
STATE = state(answer_passages)
#: Whether what its answer told from its document is no longer said, as `governance.impact` has judged.
OUT_OF_DATE = (documents.c.state == "erased") | sa.exists().where(
    outdated_answers.c.answer == answer_passages.c.answer, outdated_answers.c.document == answer_passages.c.document
).correlate_except(outdated_answers)


def whole(catalog: Catalog, identity: Identity, name: str, number: int | None = None) -> Passage:
    """One version of a document as a single passage; by default the one that is indexed now."""
    with catalog.read() as db:
        document = names.find(catalog.keys, db, identity, name)
        if number is None and document.state != "present":
            hint = "; name an earlier version with --version" if document.state == "deleted" else ""
            raise NotFoundError(f"That document has been {document.state}{hint}.")
        if number is None and document.version is None:
            raise NotFoundError(f"That document is not indexed: {document.problem or 'its sync has not finished'}.")
        wanted = document.version if number is None else min(number, 2**31 - 1)
        found = rows.fetch(db, Stored, _WHOLE.where(documents.c.id == document.id, versions.c.number == wanted))
        if not found:
            raise NotFoundError(f"That document has no stored version {number}; `ragtrail lineage` lists its versions.")
        return passages.assemble(catalog, db, identity, found)[0]


def stretches(catalog: Catalog, db: sa.Connection, identity: Identity, places: Sequence[Place]) -> list[Passage]:
    """A passage without headings for each place in a stored version, in order."""
    query, known, found = _WHOLE.add_columns(contents.c.pages), {}, []
    for group in in_groups({place[:2] for place in places}):
        for *columns, pages in db.execute(query.where(sa.tuple_(versions.c.document, versions.c.number).in_(group))):
            stored = Stored(*columns)
            known[stored.id, stored.number] = stored, pages
    for document, version, start, end in places:
        stored, pages = known[document, version]
        page = sum(offset <= start for offset in pages) or None
        found.append(stored._replace(page=page, start=start, end=end, text=stored.text[start:end]))
    return passages.assemble(catalog, db, identity, found)


def seen_by(catalog: Catalog, db: sa.Connection, identity: Identity, answer: str) -> list[Used]:
    """An answer's passages as they were."""
    at, found = answer_passages.c, []
    query = _passages(answer_passages).add_columns(at.version, at.citation, at.score, STATE)
    for *columns, version, citation, score, now in db.execute(query.where(at.answer == answer).order_by(at.rank)).all():
        stored = Stored(*columns)
        found.append(Used(stored, _assembled(catalog, db, identity, stored), version, citation, score, now))
    return found


def cited_by(catalog: Catalog, db: sa.Connection, identity: Identity, answer: str) -> list[Passage]:
    """Those of an answer's citations that the identity may still read, in order."""
    at = answer_passages.c
    query = _passages(answer_passages).where(at.answer == answer, at.citation.is_not(None)).order_by(at.citation)
    return passages.assemble(catalog, db, identity, [each for each in rows.fetch(db, Stored, query) if each.content])


def passage_at(catalog: Catalog, db: sa.Connection, identity: Identity, place: Place) -> Passage | None:
    return _assembled(catalog, db, identity, rows.one(db, Stored, _AT_PLACE, dict(zip(_PLACE, place, strict=True))))


def _assembled(catalog: Catalog, db: sa.Connection, identity: Identity, stored: Stored) -> Passage | None:
    """A version whose text was removed has no `content`, nor anything that derives from it."""
    return next(iter(passages.assemble(catalog, db, identity, [stored] if stored.content else [])), None)


def _passages(seen: sa.FromClause) -> rows.Query:
    at = seen.c
    chunk = sa.select().where(chunks.c.content == versions.c.content, chunks.c.start <= at.start)
    chunk = chunk.order_by(chunks.c.start.desc()).limit(1)
    around = {name: chunk.add_columns(chunks.c[name]).scalar_subquery() for name in ("heading", "context", "page")}
    text = sa.select(sa.func.substr(contents.c.text, at.start + 1, at.end - at.start))
    text = text.where(contents.c.id == versions.c.content)
    return passages.select(seen, **around, text=text.scalar_subquery()).select_from(with_versions(seen))


_WHOLE = passages.select(
    contents,
    heading=sa.literal(""),
    context=sa.literal(""),
    page=sa.null(),
    start=sa.literal(0),
    end=sa.func.length(contents.c.text),
).select_from(documents.join(versions).join(contents))
_PLACE = {name: answer_passages.c[name].type for name in ("document", "version", "start", "end")}
_AT_PLACE = _passages(
    sa.select(*(sa.cast(sa.bindparam(name), kind).label(name) for name, kind in _PLACE.items())).subquery()
)
