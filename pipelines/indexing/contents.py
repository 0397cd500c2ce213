"""Storing a scrubbed text, and deriving its chunks and vectors. Whatever exists already is not made again."""

import json
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import sqlalchemy as sa

from catalog import rows
from catalog.database import in_groups, insert_new
from catalog.documents import indexes
from catalog.documents.indexes import Recipe
from catalog.keys import Keys
from catalog.schema import knowledge
from catalog.schema.knowledge import Chunk, chunks, contents, vectors
from catalog.settings import Settings
from catalog.store import Catalog
from pipelines.indexing import chunking
from privacy import vault
from privacy.scrubber import Scrubbed
from ragtrail.common import progress
from ragtrail.common.text import grids
from ragtrail.common.text.characters import PLACEHOLDER, is_chinese
from ragtrail.common.text.grids import Grid
from ragtrail.common.text.scrubbed import ScrubbedText, derived, rewritten
from retrieval.index.point_ids import chunk_key
from retrieval.model_text import embeddable, searchable

if TYPE_CHECKING:
    from inference.models import AnyEmbedder


@dataclass(frozen=True, slots=True)
class Content:
    text: ScrubbedText
    format: str
    pages: Sequence[int]
    originals: Mapping[str, str | None] = field(repr=False)
    grids: Sequence[Grid] | None = field(default=None, repr=False)

    @classmethod
    def stored(cls, keys: Keys, row: knowledge.Content, originals: Mapping[str, str | None]) -> "Content":
        cells = grids.loads(keys.unseal(row.grids)) if row.grids else None
        return cls(row.text, row.format, row.pages, originals, cells)

    def id(self, keys: Keys, tenant: str) -> str:
        """Where the cells lie follows from the text. Their exact values do not."""
        exact = [(start, value) for _, (start, _, value) in grids.values(self.grids or ())]
        rest = [self.format, list(self.pages), dict(self.originals), *([exact] if exact else [])]
        return keys.digest("content", tenant, self.text, json.dumps(rest, sort_keys=True), size=12)

    def changed(self, change: Scrubbed) -> "Content":
        """The same document with more of its text replaced."""
        remaining = {match[0] for match in PLACEHOLDER.finditer(change.text)}
        originals = {name: value for name, value in {**change.originals, **self.originals}.items() if name in remaining}
        pages = [change.shift(page) for page in self.pages]
        return Content(change.text, self.format, pages, originals, self.grids and grids.shifted(self.grids, change))

    def row(self, keys: Keys, tenant: str) -> knowledge.Content:
        """Work this out before taking the write lock."""
        from retrieval.likeness import sketch

        kinds = Counter(match["type"] for match in PLACEHOLDER.finditer(self.text) if match[0] in self.originals)
        name, pages = self.id(keys, tenant), list(self.pages)
        sealed = None if self.grids is None else keys.seal(grids.dumps(self.grids))
        return knowledge.Content(name, tenant, self.format, pages, dict(kinds), sketch(self.text), self.text, sealed)

    def store(self, keys: Keys, db: sa.Connection, row: knowledge.Content) -> None:
        insert_new(db, contents, [row._asdict()])
        if row.grids:  # an earlier release may have stored the same text without them
            db.execute(sa.update(contents).filter_by(id=row.id, grids=None).values(grids=row.grids))
        vault.deposit(keys, db, row.id, self.originals)


def wanted_recipe(settings: Settings) -> Recipe:
    model, size = settings.models.embedder_name, settings.models.chunk_tokens
    return Recipe(model, f"{chunking.VERSION}.{zlib.crc32(model.encode()):08x}.{size}", size)


def embedder_of(catalog: Catalog, model: str) -> "AnyEmbedder":
    """With the same weights in every process that shares the catalog."""
    from inference.models import embedder

    recorded = indexes.weights(catalog, model)
    if recorded is None:
        own = embedder(catalog.settings.models, model).weights
        with catalog.write() as db:
            recorded = indexes.record_weights(db, model, own)
    return embedder(catalog.settings.models, model, recorded)


def chunk(catalog: Catalog, recipe: Recipe, content_ids: Collection[str]) -> int:
    """Return how many chunks were new."""
    chunked = sa.exists().where(chunks.c.content == contents.c.id, chunks.c.chunking == recipe.chunking)
    waiting = sa.select(contents).where(contents.c.id.in_(content_ids), ~chunked, contents.c.text != "")
    unchunked = rows.fetch(catalog, knowledge.Content, waiting)
    if not unchunked:
        return 0
    embedder = embedder_of(catalog, recipe.model)
    new = [row for content in unchunked for row in _chunk_rows(catalog.keys, recipe, embedder, content)]
    with catalog.write() as db:
        still_there = set(db.scalars(sa.select(contents.c.id).where(contents.c.id.in_(content_ids))))
        insert_new(db, chunks, [row._asdict() for row in new if row.content in still_there])
    return len(new)


def _chunk_rows(keys: Keys, recipe: Recipe, embedder: "AnyEmbedder", content: knowledge.Content) -> Iterator[Chunk]:
    chunker = chunking.Chunker(embedder.count_tokens, recipe.chunk_tokens, embedder.max_tokens)
    for each in chunker.chunks(content.text, content.pages):
        heading, context = derived(each.heading, content.text), derived(each.context, content.text)
        parts = (heading, context, text := content.text[each.start : each.end])
        words = searchable(*parts)
        key = chunk_key(keys, parts, chinese=is_chinese(words))
        vector = keys.digest("vector", content.tenant, embeddable(words), size=12)
        yield Chunk(content.id, recipe.chunking, each.start, each.end, key, vector, heading, context, each.page, text)


def unembedded(recipe: Recipe) -> sa.ColumnElement[bool]:
    embedded = sa.exists().where(vectors.c.key == chunks.c.vector, vectors.c.model == recipe.model)
    return (chunks.c.chunking == recipe.chunking) & ~embedded


def embed(
    catalog: Catalog, recipe: Recipe, content_ids: Collection[str], advance: progress.Advance | None = None
) -> int:
    """Return how many vectors were new. Each group is saved as it is done, so an interrupted run keeps it."""
    waiting = sa.select(chunks.c.vector, chunks.c.heading, chunks.c.context, chunks.c.text)
    found = catalog.execute(waiting.where(chunks.c.content.in_(content_ids), unembedded(recipe)))
    texts = {key: rewritten(searchable(*parts), embeddable) for key, *parts in found}
    if not texts:
        return 0
    embedder = embedder_of(catalog, recipe.model)
    # Longest first, so that no core waits long for another at the end of a group.
    for group in in_groups(sorted(texts, key=lambda key: -len(texts[key])), 128):
        progress.checkpoint()
        made = embedder.passages([texts[key] for key in group])
        with catalog.write() as db:
            still_there = set(db.scalars(sa.select(chunks.c.vector).where(chunks.c.vector.in_(group))))  # or erased
            pairs = (pair for pair in zip(group, made, strict=True) if pair[0] in still_there)
            new = [{"key": key, "model": recipe.model, "vector": each.tobytes()} for key, each in pairs]
            insert_new(db, vectors, new)
        if advance:
            advance(len(group))
    return len(texts)


def prepare(
    catalog: Catalog, recipe: Recipe, content_ids: Collection[str], advance: progress.Advance | None = None
) -> int:
    chunk(catalog, recipe, content_ids)
    return embed(catalog, recipe, content_ids, advance)
