"""Hybrid search under an identity."""

import logging
from collections.abc import Collection, Iterable, Sequence

import numpy as np
import sqlalchemy as sa

from catalog.access.identity import Identity
from catalog.database import in_groups
from catalog.documents import indexes
from catalog.documents.indexes import ActiveIndex
from catalog.store import Catalog
from inference import models
from privacy import questions
from ragtrail.common.errors import UnavailableError
from ragtrail.common.text.characters import is_chinese
from ragtrail.common.text.questions import checked
from ragtrail.common.text.scripts import in_every_script
from ragtrail.common.text.scrubbed import ScrubbedText, rewritten
from retrieval import passages, served, validity
from retrieval.index import Index
from retrieval.model_questions import embedding, for_reranker, may_reword
from retrieval.model_text import embeddable
from retrieval.passages import Passage
from retrieval.projection import Projection, allowed_for
from retrieval.scoring.fusion import CANDIDATES, Fusion, Query
from retrieval.scoring.recent import Recent
from retrieval.scoring.reranking import DEEPEST, Reranking
from retrieval.statements import superseded
from retrieval.wording.glossary import Glossary, expand

_MOST_CANDIDATES = 5000
_LIKELY = 10  # so many of the best by keywords are loaded while the embedder is still at work
_RECENT = 30_000  # vectors of the default size take 50 MB


class Searcher:
    def __init__(self, catalog: Catalog, projection: Projection) -> None:
        self._catalog, self._projection = catalog, projection
        self._vectors, self._logits = Recent[np.ndarray](_RECENT), Recent[float](_RECENT)

    def search(
        self,
        identity: Identity,
        question: str,
        limit: int = 10,
        also: Sequence[str] = (),
        *,
        document: str | None = None,
    ) -> list[Passage]:
        """The best passages that the identity may read, identical ones once. The question stays in memory.

        `also` holds other wordings of it. A passage's score is then the mean of its scores for all the wordings.
        `document` is the id of the only one to search.
        """
        wordings = [checked(each) for each in (question, *also)]
        if (index := self._projection.current(look_again=False)) is None and indexes.is_unbuilt(self._catalog):
            raise UnavailableError("The index is missing; run `ragtrail sync` or `ragtrail verify --repair`.")
        if index is None or not identity.sources:
            return []
        try:
            return self._search(index, identity, wordings, limit, document)
        except UnavailableError:
            if (newer := self._projection.current()) is None or newer.id == index.id:
                raise
            return self._search(newer, identity, wordings, limit, document)  # the index was rebuilt or lost under us

    def reranked(self, identity: Identity, question: str, limit: int = 10, also: Sequence[str] = ()) -> list[Passage]:
        hits = self.search(identity, question, max(limit, DEEPEST), also)
        return self.reranking(identity, question, hits, also).best(hits, limit) if hits else []

    def is_empty(self) -> bool:
        return self._projection.current(look_again=False) is None

    def reranking(
        self, identity: Identity, question: str, hits: Sequence[Passage], also: Sequence[str] = ()
    ) -> Reranking:
        expanded = (self._expanded(identity, checked(each)) for each in (question, *also))
        wordings = [for_reranker(self._catalog, identity.tenant, each) for each in expanded]
        return Reranking(self._catalog.settings.models, wordings, hits, self._logits, identity.tenant)

    def similarities(
        self, identity: Identity, wordings: Sequence[str], texts: Sequence[ScrubbedText]
    ) -> dict[str, float]:
        """The mean cosine between a question's wordings and each text, by the index's embedder."""
        if not texts or (index := self._projection.current(look_again=False)) is None:
            return dict.fromkeys(texts, 0.0)
        return self._cosines(index.model, index.weights, identity, wordings, texts)

    def english_similarities(
        self, identity: Identity, wordings: Sequence[str], texts: Sequence[ScrubbedText]
    ) -> dict[str, float]:
        """The same by the English embedder."""
        model = self._catalog.settings.models.english_embedder
        return self._cosines(model, None, identity, wordings, texts) if texts else {}

    def _cosines(
        self,
        model: str,
        weights: str | None,
        identity: Identity,
        wordings: Sequence[str],
        texts: Sequence[ScrubbedText],
    ) -> dict[str, float]:
        embedder, tenant = models.embedder(self._catalog.settings.models, model, weights), identity.tenant
        read = [rewritten(text, embeddable) for text in texts]
        asked = [embedding(self._catalog, tenant, embedder, each) for each in wordings]
        vectors = np.array(self._vectors.of((tenant, model, weights), read, embedder.passages))
        cosines = vectors @ np.mean([vector() for vector in asked], 0)
        return dict(zip(texts, cosines.tolist(), strict=True))

    def validities(self, hits: Iterable[Passage]) -> dict[str, validity.Validity]:
        return validity.of_documents(self._catalog, hits)

    def neighbours(self, identity: Identity, hits: Sequence[Passage]) -> list[Passage]:
        """The passages just before and after each hit, under the same heading."""
        if not hits or (index := self._projection.current(look_again=False)) is None:
            return []
        with self._catalog.read() as db:
            whole = passages.assemble(self._catalog, db, identity, served.next_to(db, index, hits))
            return superseded.left_of(self._catalog.keys, db, whole)

    def matching(self, identity: Identity, text: ScrubbedText, limit: int, among: Collection[str] = ()) -> list[str]:
        """The points that best match a stored text by keywords alone, perhaps `among` some documents."""
        if (index := self._projection.current(look_again=False)) is None:
            return []
        if index.behind:
            self._projection.catch_up(index)
        where = {**allowed_for(identity), **({"document": list(among)} if among else {})}
        keywords = dict.fromkeys(self._projection.terms.of_passage(text, {}), 1.0)
        return list(self._projection.index(index).match(keywords, where, limit))

    def whole(self, identity: Identity, *, points: Sequence[str] = (), document: str = "") -> dict[str, Passage]:
        """The passages at some points or of one document, by point, with their superseded statements."""
        with self._catalog.read() as db:
            if (index := indexes.active(db)) is None:
                return {}
            own = served.points_of(db, index, document) if document else ()
            return served.Loader(self._catalog, db, index, identity).at([*points, *own])

    def glossary(self, identity: Identity) -> Glossary:
        return self._catalog.settings.tenant(identity.tenant).glossary

    def may_reword(self, identity: Identity, question: str) -> bool:
        return may_reword(self._catalog, identity.tenant, question)

    def _expanded(self, identity: Identity, question: str) -> str:
        return expand(question, self.glossary(identity))

    def _search(
        self, index: ActiveIndex, identity: Identity, wordings: Sequence[str], limit: int, document: str | None
    ) -> list[Passage]:
        if index.behind:
            self._catch_up(index)
        texts, points = [self._expanded(identity, each) for each in wordings], self._projection.index(index)
        embedder = models.embedder(self._catalog.settings.models, index.model, index.weights)
        vectors = [embedding(self._catalog, identity.tenant, embedder, each) for each in texts]
        queries = [self._query(points, identity, *each) for each in zip(wordings, texts, strict=True)]
        allowed = {**allowed_for(identity), **({"document": [document]} if document else {})}
        candidates = max(CANDIDATES, 2 * limit)
        while True:
            by_keywords = [points.match(each.keywords, allowed, candidates) for each in queries]
            nearest = (points.nearest(vector(), allowed, candidates) for vector in vectors)
            by_meaning = list(nearest) if index.server else []  # no transaction waits for another machine
            with self._catalog.read() as db:
                loader = served.Loader(self._catalog, db, index, identity)
                if not by_meaning:
                    loader.at(list(by_keywords[0])[:_LIKELY])
                    by_meaning = list(nearest)
                hits = self._best(db, loader, Fusion(queries, by_meaning, by_keywords), limit)
            if len(hits) == limit or len(by_meaning[-1]) < candidates or candidates > _MOST_CANDIDATES:
                return hits
            candidates *= 4

    def _query(self, points: Index, identity: Identity, question: str, expanded: str) -> Query:
        spelt = " ".join(in_every_script(expanded))  # only questions are converted: the index holds what documents say
        pseudonyms = questions.possible_pseudonyms(self._catalog, identity, question)
        terms = self._projection.terms.of_question(spelt, pseudonyms)
        exact = points.match(terms.exact, allowed_for(identity), 1)
        return Query(terms.all, max(exact.values(), default=0), is_chinese(question))

    def _catch_up(self, index: ActiveIndex) -> None:
        try:
            self._projection.catch_up(index)
        except UnavailableError as error:
            # The catalog checks every hit, so an index that lags can only miss passages, never leak one.
            logging.getLogger("ragtrail").warning("Searching an index that is behind the catalog. %s", error)

    def _best(self, db: sa.Connection, loader: served.Loader, fusion: Fusion, limit: int) -> list[Passage]:
        hits: dict[tuple[str, str], Passage] = {}
        for group in in_groups(fusion.best_first(), limit):
            scored = [fusion.scored(point, passage) for point, passage in loader.at(group).items()]
            for passage in superseded.left_of(self._catalog.keys, db, scored):
                hits.setdefault((passage.heading, passage.context + passage.text), passage)
            if len(hits) >= limit:
                break
        return list(hits.values())[:limit]
