"""The chance that a question asks the same as a known one: one linear score of what the models make of the two.

benchmarks/verified.py fits the weights in weighing.json.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

WEIGHTS = Path(__file__).with_suffix(".json")


class Signals(NamedTuple):
    sameness: float  # the matcher's log-odds
    irrelevance: float  # how far the reranker's logit is below zero. A high one says nothing: near misses get it too
    closeness: float  # by the embedder
    bias: float = 1.0


class Weights(NamedTuple):
    with_answer: Signals
    matcher_alone: Signals


@cache
def weights() -> Weights:
    return Weights(**{name: Signals(**each) for name, each in json.loads(WEIGHTS.read_text(encoding="utf-8")).items()})


def chance(signals: Signals, weights: Signals) -> float:
    return float(1 / (1 + np.exp(-np.dot(signals, weights))))
