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
    """A lag is the distance behind the best excerpt by that measure, and so never positive."""

    relevance: float  # the reranker's logit for the question, with the documents' terms
    similarity_lead: float  # the embedder's cosine, above the mean of the field
    english_lead: float  # the same by the English embedder, which knows more everyday words; else zero
    sentence_lag: float  # by the cosine of the best sentence, which a long excerpt would dilute
    mentioned: float  # the share of the question's concepts, by weight
    unnamed: float  # the share of its proper names that the excerpt's passage lacks
    asked: float  # the logarithm of the question's whole weight: a long one is never mentioned in full
    is_translated: float  # the excerpt is in the other language, so it can mention little
    bias: float = 1.0


@cache
def _weights() -> np.ndarray:
    return np.array(Signals(**json.loads(WEIGHTS.read_text(encoding="utf-8"))))


def chances(field: Sequence[Signals], weights: np.ndarray | None = None) -> list[float]:
    scores = np.array([np.dot(each, _weights() if weights is None else weights) for each in field])
    return [float(each) for each in np.exp(scores - np.logaddexp.reduce([*scores, 0.0]))]
