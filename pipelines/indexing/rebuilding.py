"""Building a new index beside the one that serves, and switching in one step.

One mechanism serves a change of model or chunk size, a move to a server, repair, erasure and optimisation.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict

import sqlalchemy as sa

from catalog import rows
from catalog.database import count, in_groups
from catalog.documents import indexes
from catalog.documents.indexes import Recipe
from catalog.schema.knowledge import Index, chunks, index_queue, vectors, versions
from catalog.schema.knowledge import indexes as index_table
from catalog.store import Catalog
from pipelines.indexing import contents
from ragtrail.common import progress
from ragtrail.common.text.scrubbed import phrase
from retrieval.projection import Projection

# Points written since an index was optimised are searched one by one. Past this many, and a fifth of the index,
# a rebuild pays; waiting for that share keeps the total cost of rebuilds in proportion to the work.
_UNOPTIMISED_POINTS = 10_000


def follow_settings(catalog: Catalog, projection: Projection) -> int:
    """Make sure that the active index is the one that the settings describe. Return the chunks embedded for it."""
    if _is_wanted(catalog):
        return 0
    with catalog.lock("rebuild"):
        return 0 if _is_wanted(catalog) else _rebuild(catalog, projection, contents.wanted_recipe(catalog.settings))


def _is_wanted(catalog: Catalog) -> bool:
    index = indexes.active(catalog)
    wanted = (contents.wanted_recipe(catalog.settings), catalog.settings.storage.qdrant)
    return index is not None and (Recipe.of(index), index.server) == wanted


def settle(catalog: Catalog, projection: Projection) -> None:
    """Bring the index up to date with the catalog, optimised if enough has changed."""
    if (index := projection.current()) is None:
        return
    with catalog.read() as db:
        queued = sa.select(index_queue.c.document).where(index_queue.c.index == index.id, ~index_queue.c.tags_only)
        cut = indexes.NEWEST.join(chunks, chunks.c.content == versions.c.content)
        coming = count(db, cut, versions.c.document.in_(queued), chunks.c.chunking == index.chunking)
        loose = index.later_points + coming
        leftovers = db.scalar(sa.select(sa.exists().where(~index_table.c.active)))
    if not index.server and loose > max(_UNOPTIMISED_POINTS, index.built_points // 5):
        rebuild(catalog, projection)
        return
    if (current := projection.current()) and current.behind:
        projection.catch_up(current)
    if current and current.server:  # it may have taken a lost one's place, or be from 0.1.0
        projection.optimise(current)
    if leftovers:
        with catalog.lock("rebuild"):
            _drop_inactive(catalog, projection)


def rebuild(catalog: Catalog, projection: Projection) -> int:
    """Build the index afresh from the catalog, and return the chunks embedded.

    That is none as a rule: the new index has the old one's model, as only a sync follows a change of model.
    """
    with catalog.lock("rebuild"):
        index = indexes.active(catalog)
        return _rebuild(catalog, projection, Recipe.of(index) if index else contents.wanted_recipe(catalog.settings))


def _rebuild(catalog: Catalog, projection: Projection, recipe: Recipe) -> int:
    _drop_inactive(catalog, projection)
    projection.drop_unknown()
    embedded = _prepare_served(catalog, recipe, None)
    described = asdict(recipe) | {"server": catalog.settings.storage.qdrant, "dimensions": _dimensions(catalog, recipe)}
    with catalog.write() as db:
        insert = sa.insert(index_table).values(id=indexes.new_id(), active=False, **described)
        new = rows.one(db, Index, insert.returning(index_table))
        indexes.enqueue_everything(db, new.id)
    index, optimised = projection.index(new), False
    index.create(new.dimensions)
    while not (optimised and _switch(catalog, new)):
        # Documents published meanwhile wait in the new index's queue too.
        last = catalog.scalar(sa.select(sa.func.max(index_queue.c.number))) or 0
        embedded += _prepare_served(catalog, recipe, new)
        projection.catch_up(new, up_to=last)
        if not optimised:
            with progress.task("Optimising the index"):
                index.optimise()
            optimised = True
    _drop_inactive(catalog, projection)
    return embedded


def _prepare_served(catalog: Catalog, recipe: Recipe, queued_for: Index | None) -> int:
    query = sa.select(versions.c.content).distinct().select_from(indexes.NEWEST).where(indexes.SERVED)
    if queued_for:
        query = query.where(versions.c.document.in_(sa.select(index_queue.c.document).filter_by(index=queued_for.id)))
    ids = catalog.scalars(query).all()
    embedded = 0
    with progress.task("Preparing a new index", len(ids)) as advance:
        for group in in_groups(ids, 100):
            embedded += contents.prepare(catalog, recipe, group)
            advance(len(group))
    return embedded


def _dimensions(catalog: Catalog, recipe: Recipe) -> int:
    if stored := catalog.scalar(sa.select(vectors.c.vector).where(vectors.c.model == recipe.model).limit(1)):
        return len(stored) // 4
    return len(contents.embedder_of(catalog, recipe.model).question(phrase("size")))


def _switch(catalog: Catalog, new: Index) -> bool:
    with catalog.write() as db:
        if db.scalar(sa.select(sa.exists().where(index_queue.c.index == new.id))):
            return False
        db.execute(sa.update(index_table).values(active=index_table.c.id == new.id))
        built = sa.update(index_table).where(index_table.c.id == new.id)
        db.execute(built.values(built_points=index_table.c.later_points, later_points=0))
    return True


def _drop_inactive(catalog: Catalog, projection: Projection) -> None:
    for row in rows.find(catalog, Index, ~index_table.c.active):
        projection.drop(row)


@contextmanager
def prepared(
    catalog: Catalog, content_ids: Collection[str], advance: progress.Advance | None = None
) -> Iterator[tuple[sa.Connection, int]]:
    """A write transaction in which these contents are chunked and embedded for the active index, and the count."""
    embedded = 0
    while True:
        index = indexes.active(catalog)
        if index:
            embedded += contents.prepare(catalog, Recipe.of(index), content_ids, advance)
        with catalog.write() as db:
            if (active := indexes.active(db)) is None or (index and active.id == index.id):
                yield db, embedded
                return
