"""Whether a statement follows from a text, or contradicts it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from tokenizers import Encoding

from inference import runtime
from ragtrail.common.errors import UsageError

_TINY = 1e-9


class Inference(NamedTuple):
    """Two probabilities. What they leave is that of a text which says nothing either way."""

    follows: float
    contradicts: float


def log_odds(chance: float) -> float:
    return math.log((chance + _TINY) / (1 - chance + _TINY))


class Entailment:
    def __init__(self, name: str) -> None:
        self._model = runtime.load(name, "entail")
        self._labels = {label.casefold(): int(index) for index, label in self._model.labels.items()}
        if not {"entailment", "contradiction"} <= self._labels.keys():
            raise UsageError(f"'{name}' lacks the labels entailment and contradiction; check the `models` settings.")

    def infer(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        """Each pair is a text and a statement."""
        logits = np.array(self._model.run([self._encode(*pair) for pair in pairs]), dtype=np.float64)
        shares = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
        return [Inference(row[self._labels["entailment"]], row[self._labels["contradiction"]]) for row in shares]

    def _encode(self, text: str, statement: str) -> Encoding:
        """The text gives way, since the end of a statement that was cut would pass unread."""
        tokenizer = self._model.tokenizer
        first, second = tokenizer.encode([text, statement])
        room = self._model.max_tokens - tokenizer.special_tokens(of_pair=True)
        second.truncate(room)
        first.truncate(room - len(second))
        return tokenizer.finish(first, second)
