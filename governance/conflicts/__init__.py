"""Listing the conflicts between documents, and what their owners decide about them."""

from collections import defaultdict

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.audit import chain
from catalog.database import count
from catalog.documents import conflicts as stored
from catalog.documents import indexes
from catalog.schema.base import now
from catalog.schema.conflicts import Conflict, Side, conflicts, sides
from catalog.schema.knowledge import chunks, documents, versions
from catalog.store import Catalog
from governance.conflicts import keeping
from ragtrail.common import progress
from ragtrail.common.errors import ForbiddenError, NotFoundError, UsageError
from ragtrail.results.governance import conflicts as results
from ragtrail.results.governance.conflicts import ConflictState
from retrieval import passages
from retrieval.passages import Stored
from retrieval.search import Searcher


def compare(catalog: Catalog, searcher: Searcher, identity: Identity) -> None:
    """The whole tenant is compared, whoever asks. So only the operator is told how much that is."""
    if waiting := count(catalog, stored.DUE, Identity.operator(catalog.settings, identity.tenant).readable()):
        with progress.task("Comparing", waiting) if identity.is_operator else progress.silent() as advance:
            for done in keeping.catch_up(catalog, searcher, identity.tenant):
                advance(done)


def compare_its_documents(catalog: Catalog, searcher: Searcher, identity: Identity, conflict: str) -> None:
    """An edit since the conflict was listed may have settled it."""
    if own := catalog.scalars(sa.select(sides.c.document).filter_by(conflict=conflict)).all():
        list(keeping.catch_up(catalog, searcher, identity.tenant, documents.c.id.in_(own)))


def listed(
    catalog: Catalog, identity: Identity, *, decided: bool, mine: bool, limit: int, offset: int
) -> results.Conflicts:
    """The newest first."""
    wanted = stored.visible(identity) & (conflicts.c.state != "open" if decided else conflicts.c.state == "open")
    if mine:
        wanted &= stored.with_side(_may_decide(identity))
    newest = sa.select(conflicts).where(wanted).order_by(conflicts.c.changed.desc(), conflicts.c.id)
    with catalog.read() as db:
        page = rows.fetch(db, Conflict, newest.limit(limit).offset(offset))
        shown = _passages(catalog, db, identity, [each.id for each in page])
        return results.Conflicts(
            conflicts=[results.Conflict.model_validate(each._asdict() | {"passages": shown[each.id]}) for each in page],
            total=count(db, conflicts, wanted),
            uncompared=count(db, stored.DUE, identity.readable(), indexes.SERVED),
        )


def _may_decide(identity: Identity) -> sa.ColumnElement[bool]:
    return sa.true() if identity.has("admin") else documents.c.owner == identity.user


def _passages(
    catalog: Catalog, db: sa.Connection, identity: Identity, ids: list[str]
) -> dict[str, list[results.ConflictingPassage]]:
    """The whole passage around each statement."""
    found = defaultdict(list)
    if not (ids and (index := indexes.active(db))):
        return defaultdict(list)
    around = (chunks.c.chunking == index.chunking) & (chunks.c.start <= sides.c.start) & (chunks.c.end > sides.c.start)
    query = passages.select(chunks).add_columns(_may_decide(identity), *(each.label(None) for each in sides.c))
    query = query.select_from(
        stored.SIDES.join(
            versions, (versions.c.document == documents.c.id) & (versions.c.number == documents.c.version)
        ).join(chunks, (chunks.c.content == versions.c.content) & around)
    )
    for row in db.execute(query.where(sides.c.conflict.in_(ids), stored.IS_THERE).order_by(sides.c.number)).all():
        may_decide, *columns = row[len(Stored._fields) :]
        side = Side(*columns)
        for passage in passages.assemble(catalog, db, identity, [Stored._make(row[: len(Stored._fields)])]):
            start, end = side.start or 0, side.end or 0
            statement = passage.display(passage.text[start - passage.start : end - passage.start])
            more = {"side": side.number, "superseded": side.superseded, "may_decide": may_decide}
            more |= {"statement": statement, "statement_start": start, "statement_end": end}
            found[side.conflict].append(results.ConflictingPassage.model_validate(dict(passage.result()) | more))
    return found


def tenant_of(catalog: Catalog, conflict: str) -> str | None:
    return catalog.scalar(sa.select(conflicts.c.tenant).filter_by(id=conflict))


def decide(
    catalog: Catalog, identity: Identity, conflict: str, state: ConflictState, side: int | None = None
) -> results.DecidedConflict:
    """Only a statement's own owner takes it out of answers or puts it back. Either owner may dismiss the pair."""
    with catalog.write() as db:
        if not (found := rows.find(db, Conflict, stored.visible(identity), id=conflict)):
            raise NotFoundError(f"There is no conflict {conflict[:40]} any more; `ragtrail conflicts` lists them.")
        if (found[0].state == "open") == (state == "open"):
            raise UsageError(
                "That conflict is open." if state == "open" else "That conflict is decided; undo that first."
            )
        concerned: sa.ColumnElement[bool] = sides.c.superseded if found[0].state == "superseded" else sa.true()
        concerned = concerned if side is None else sides.c.number == side
        if not count(db, conflicts, conflicts.c.id == conflict, stored.with_side(concerned, _may_decide(identity))):
            raise ForbiddenError("Only the owner of that document, or an admin, can decide this.")
        db.execute(sa.update(conflicts).filter_by(id=conflict).values(state=state, changed=now()))
        db.execute(sa.update(sides).filter_by(conflict=conflict).values(superseded=sides.c.number == (side or 0)))
        both = db.scalars(sa.select(sides.c.document).filter_by(conflict=conflict).order_by(sides.c.number)).all()
        chain.append_by(catalog.keys, db, identity, "conflict", conflict, state=state, side=side, documents=both)
    return results.DecidedConflict(id=conflict, state=state)
