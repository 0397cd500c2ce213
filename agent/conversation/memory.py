"""Long-term facts, each for one user and one agent. The catalog holds them; Qdrant only ranks them."""

import secrets
from collections.abc import Mapping, Sequence
from contextlib import closing

from catalog.access.identity import Identity
from catalog.agents import memories, provenance
from catalog.audit import chain
from catalog.database import insert
from catalog.documents import indexes
from catalog.erasures import pending_rewrites
from catalog.erasures.screening import screen, still_used
from catalog.schema.agents import Memory, MemoryIndex, Place
from catalog.schema.base import now
from catalog.store import Catalog
from inference import models
from privacy import vault
from ragtrail.common.errors import NotFoundError, TooLargeError
from ragtrail.common.text.scrubbed import ScrubbedText, rewritten
from ragtrail.results.agents import conversations as results
from retrieval.index import Point, open_index
from retrieval.model_questions import embedding
from retrieval.model_text import embeddable
from retrieval.terms import Terms

MOST_MEMORIES, _RECALLED = 200, 3
_ByPoint = dict[str, Memory]


def remember(
    catalog: Catalog,
    identity: Identity,
    agent: str,
    text: ScrubbedText,
    *,
    session: str | None = None,
    batch: str | None = None,
    places: Sequence[Place] = (),
    looked_up: Mapping[str, str] | None = None,
) -> None:
    """`places` are the passages that it may derive from."""
    with catalog.write() as db:
        erased = screen(catalog.keys, db, identity.tenant, {place.document for place in places})
        text = erased.clean(text, looked_up)
        known = [each.text for each in memories.own(db, identity, agent)]
        if erased.blocked or text in known:
            return
        if len(known) >= MOST_MEMORIES:
            raise TooLargeError(f"An agent keeps {MOST_MEMORIES} memories a user; see `ragtrail memory delete`.")
        typed = catalog.keys.seal_values(still_used(looked_up or {}, text))
        key = (f"m{secrets.token_hex(6)}", identity.tenant, identity.user, agent)
        insert(db, Memory(*key, session, batch, now(), list(places), text, typed))


def recall(catalog: Catalog, identity: Identity, agent: str, question: str) -> list[Memory]:
    """The agent's few memories of this user that are nearest to a question."""
    if not _usable(catalog, identity, agent):
        return []
    with catalog.lock(f"memories {identity.tenant}"):  # else a deletion could be undone from rows read before it
        rows = {catalog.keys.digest("memory", row.id, row.text): row for row in _usable(catalog, identity, agent)}
        scores = _scores(catalog, identity, agent, question, rows) if rows else {}
    return [rows[point] for point in sorted(scores, key=lambda point: -scores[point])[:_RECALLED]]


def listed(catalog: Catalog, identity: Identity) -> list[results.Memory]:
    """The identity's own memories. One drawn from a document that is forbidden or gone now comes without its text."""
    found = []
    for row, is_allowed in _own(catalog, identity):
        text = vault.restore(row.text, catalog.keys.unseal_values(row.typed)) if is_allowed else None
        found.append(results.Memory(id=row.id, agent=row.agent, session=row.session, time=row.time, text=text))
    return found


def delete(catalog: Catalog, identity: Identity, memory_id: str | None = None) -> int:
    """Delete one of the identity's own memories, or all of them, and return how many."""
    with catalog.write() as db:
        count = memories.delete(db, identity, memory_id)
        if memory_id is not None and not count:
            raise NotFoundError("There is no such memory; `ragtrail memory list` shows yours.")
        chain.append_by(catalog.keys, db, identity, "memory deleted", memory_id or "all", memories=count)
    drop_indexes(catalog, identity.tenant)
    pending_rewrites.clear_deleted(catalog)
    return count


def drop_indexes(catalog: Catalog, tenant: str) -> None:
    """Deleted points stay readable in Qdrant's files, so whole namespaces go. Each fills again when it is needed."""
    with catalog.lock(f"memories {tenant}"):
        for row in memories.indexes(catalog, tenant):
            with closing(open_index(catalog, row.name, row.server)) as index:
                index.drop()
            with catalog.write() as db:
                memories.delete_index(db, row.name)


def _own(catalog: Catalog, identity: Identity, agent: str | None = None) -> list[tuple[Memory, bool]]:
    with catalog.read() as db:
        rows = memories.own(db, identity, agent)
        allowed = provenance.usable(db, identity, [row.passages for row in rows])
    return list(zip(rows, allowed, strict=True))


def _usable(catalog: Catalog, identity: Identity, agent: str) -> list[Memory]:
    return [row for row, allowed in _own(catalog, identity, agent) if allowed]


def _scores(catalog: Catalog, identity: Identity, agent: str, question: str, rows: _ByPoint) -> dict[str, float]:
    """Ask the agent's namespace, after giving it whichever of the user's memories it lacks."""
    model, server, terms = catalog.settings.models.embedder_name, catalog.settings.storage.qdrant, Terms(catalog.keys)
    name = "memory-" + catalog.keys.digest("memory index", identity.tenant, agent, model, server or "", size=8)
    weights = indexes.weights(catalog, model)
    embedder = models.embedder(catalog.settings.models, model, weights)
    dense = embedding(catalog, identity.tenant, embedder, question)()
    mine = {"tenant": [identity.tenant], "readers": [f"user:{identity.user or ''}"]}
    query = (dense, mine, 2 * MOST_MEMORIES)
    with closing(open_index(catalog, name, server)) as index:
        if not index.exists():
            with catalog.write() as db:
                memories.add_index(db, MemoryIndex(name, identity.tenant, agent, server))
            index.create(len(dense))
        if missing := sorted(rows.keys() - (scores := index.nearest(*query)).keys()):
            vectors = embedder.passages([rewritten(rows[point].text, embeddable) for point in missing])
            points = [
                Point(point, vector, terms.of_passage(rows[point].text, {}), {**_tags(rows[point]), **mine})
                for point, vector in zip(missing, vectors, strict=True)
            ]
            index.replace({"document": [rows[point].id for point in missing]}, points)
            scores = index.nearest(*query)
    return {point: score for point, score in scores.items() if point in rows}


def _tags(row: Memory) -> dict[str, str]:
    origin = {"agent": row.agent, "user": row.user or "", "session": row.session or "", "batch": row.batch or ""}
    return origin | {"document": row.id, "time": row.time.isoformat(timespec="seconds")}
