"""How likely each of several excerpts is to be the answer.

One linear score for each, in a softmax whose last choice is that none of them is. So a rival lowers an excerpt's
chance, and a poor field lowers everyone's. benchmarks/calibrate.py fits the weights in confidence.json.
"""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

WEIGHTS = Path(__file__).with_suffix(".json")


class Signals(NamedTuple):
    """A lead is a cosine above the mean of the hits' cosines. A lag is the distance behind the best excerpt."""

    relevance: float  # the reranker's logit for the question in plain form, as it was trained on such
    passage_lead: float
    document_share: float  # of the hits: one near passage in a document on something else is often chance
    language_lead: float  # of the hits in the question's language, if it is one: else the answer may be in the other
    english_cosine: float  # by the English embedder, which knows more everyday words
    english_lag: float  # by the same
    is_english: float  # both are in English, or else those two are zero
    mentioned: float  # the share of the question's concepts, by weight
    in_title: float  # the share that the document's name and the headings mention
    unnamed: float  # the share of its proper names that the excerpt's passage lacks
    asked: float  # the logarithm of the question's whole weight: a long one is never mentioned in full
    is_personal: float  # it tells of the asker's own case, so its words are further from the rule's
    is_reworded: float  # the documents have a term of their own for one of its words, so it is on their topics
    is_translated: float  # the excerpt is in the other language, so it can mention little
    translated_lead: float  # the passage's lead once more if so, since cosines across languages are lower and closer
    size: float  # the logarithm of its bytes: a long excerpt has more room for the answer than its logit allows for
    bias: float = 1.0


@cache
def _weights() -> np.ndarray:
    return np.array(Signals(**json.loads(WEIGHTS.read_text(encoding="utf-8"))))


def chances(field: Sequence[Signals], weights: np.ndarray | None = None) -> list[float]:
    scores = np.array([np.dot(each, _weights() if weights is None else weights) for each in field])
    return [float(each) for each in np.exp(scores - np.logaddexp.reduce([*scores, 0.0]))]
