"""Giving a question to the embedder or the reranker: as typed on this machine, and scrubbed at an endpoint."""

from collections.abc import Callable

import numpy as np

from catalog.store import Catalog
from inference.embedder import Embedder
from inference.models import AnyEmbedder
from privacy import questions
from ragtrail.common.cores import beside
from ragtrail.common.text.characters import PLACEHOLDER
from ragtrail.common.text.questions import LONGEST_QUESTION
from ragtrail.common.text.scrubbed import ScrubbedText, rewritten
from retrieval.model_text import embeddable


def embedding(catalog: Catalog, tenant: str, embedder: AnyEmbedder, typed: str) -> Callable[[], np.ndarray]:
    """What gives a question's vector. A local model works on it meanwhile, but an endpoint is waited for here."""
    if isinstance(embedder, Embedder):
        return beside(embedder.tokenised(embeddable(typed)))
    vector = embedder.question(rewritten(_scrubbed(catalog, tenant, typed), embeddable))
    return lambda: vector


def for_reranker(catalog: Catalog, tenant: str, typed: str) -> str:
    return typed if isinstance(catalog.settings.models.reranker, str) else _scrubbed(catalog, tenant, typed)


def may_reword(catalog: Catalog, tenant: str, typed: str) -> bool:
    """Not where a value must be scrubbed for an endpoint: among new words, it might go undetected."""
    models = catalog.settings.models
    is_local = isinstance(models.embedder, str) and isinstance(models.reranker, str)
    return is_local or not PLACEHOLDER.search(_scrubbed(catalog, tenant, typed))


def _scrubbed(catalog: Catalog, tenant: str, typed: str) -> ScrubbedText:
    """Synonyms may have made it too long. It is cut at a space, since half a number would not be detected."""
    fitting = typed if len(typed) <= LONGEST_QUESTION else typed[:LONGEST_QUESTION].rsplit(maxsplit=1)[0]
    return questions.scrub(catalog, tenant, fitting).scrubbed
