"""Finds names in Chinese text by running jieba's small LAC network (two bidirectional GRUs and a CRF) on NumPy."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import pairwise

import numpy as np
from threadpoolctl import ThreadpoolController

from inference import lac

_BATCH = 128
_GATES = 2 * lac.WIDTH


class _OneBlasThread:
    """The matrices are so small that BLAS's threads would only spin. The limit is global, so callers share it."""

    def __init__(self) -> None:
        self._pools, self._limit = ThreadpoolController(), ExitStack()
        self._callers, self._counting = 0, threading.Lock()

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._counting:
            if not self._callers:
                self._limit.enter_context(self._pools.limit(limits=1, user_api="blas"))
            self._callers += 1
        try:
            yield
        finally:
            with self._counting:
                self._callers -= 1
                if not self._callers:
                    self._limit.close()


class _Packed:
    """Texts without padding, the longest first: all their first characters, then all their second ones, and so on."""

    def __init__(self, lengths: Sequence[int]) -> None:
        starts = np.cumsum([0, *(np.arange(lengths[0])[:, None] < lengths).sum(axis=1)])
        self.steps = [slice(*each) for each in pairwise(starts.tolist())]
        self.texts = [starts[:length] + row for row, length in enumerate(lengths)]  # where each one's characters are
        self.places = np.concatenate(self.texts)
        self.mirrored = np.empty_like(self.places)  # the order in which each text runs backwards
        self.mirrored[self.places] = np.concatenate([each[::-1] for each in self.texts])


_blas = _OneBlasThread()


class ChineseTagger:
    def __init__(self) -> None:
        self._weights, self._characters, self._tags = lac.weights(), lac.ids("word.dic"), lac.ids("tag.dic")
        self._entries = b"\n" + (lac.JIEBA / "dict.txt").read_bytes()

    def tag(self, texts: Sequence[str]) -> list[np.ndarray]:
        """For each character of each text, the probabilities that it begins a name and that it continues one."""
        order = sorted(range(len(texts)), key=lambda index: -len(texts[index]))
        tagged: dict[int, np.ndarray] = {}
        for offset in range(0, len(order), _BATCH):
            batch = order[offset : offset + _BATCH]
            with _blas.held():
                tagged.update(zip(batch, self._tag_batch([texts[index] for index in batch]), strict=True))
        return [tagged[index] for index in range(len(texts))]

    def listed(self, word: str) -> bool:
        return f"\n{word} ".encode() in self._entries

    def ordinary(self, word: str) -> bool:
        """Whether jieba's dictionary has the word as no name, or as too common for one, like 高峰."""
        start = self._entries.find(f"\n{word} ".encode())
        if start < 0:
            return False
        _, frequency, tag, *_ = self._entries[start : start + 200].split()
        return not tag.startswith(b"nr") or (len(word) == 2 and int(frequency) >= 300)

    def _tag_batch(self, texts: list[str]) -> Iterator[np.ndarray]:
        packed, unknown = _Packed([len(text) for text in texts]), self._characters["OOV"]
        ids = np.empty_like(packed.places)
        ids[packed.places] = [self._characters.get(character, unknown) for text in texts for character in text]
        states = self._weights["word_emb"][ids]
        for unit in (0, 2):
            states = self._both_ways(states, packed, (unit, unit + 1))
        tags = self._marginals(self._linear(states, 4), packed)
        names = tags[:, [self._tags["PER-B"], self._tags["PER-I"]]].astype(np.float32)
        return (names[places] for places in packed.texts)

    def _linear(self, inputs: np.ndarray, unit: int) -> np.ndarray:
        outputs: np.ndarray = inputs @ self._weights[f"fc_{unit}.w_0"]
        outputs += self._weights[f"fc_{unit}.b_0"] + self._weights.get(f"gru_{unit}.b_0", 0)
        return outputs

    def _both_ways(self, inputs: np.ndarray, packed: _Packed, units: tuple[int, int]) -> np.ndarray:
        """Two GRUs in step; the second reads backwards. Paddle stores the gates' matrix, then the candidate's."""
        given = np.stack([self._linear(inputs, units[0]), self._linear(inputs[packed.mirrored], units[1])])
        flat = np.stack([self._weights[f"gru_{unit}.w_0"].ravel() for unit in units])
        gating, proposing = (each.reshape(2, lac.WIDTH, -1) for each in np.split(flat, [_GATES * lac.WIDTH], axis=1))
        outputs = np.empty((2, len(inputs), lac.WIDTH), dtype=np.float32)
        state = np.zeros_like(outputs[:, packed.steps[0]])
        for step in packed.steps:
            state = state[:, : step.stop - step.start]
            gates = 0.5 + 0.5 * np.tanh(0.5 * (given[:, step, :_GATES] + state @ gating))
            candidate = np.tanh(given[:, step, _GATES:] + (gates[..., lac.WIDTH :] * state) @ proposing)
            outputs[:, step] = state = state + gates[..., : lac.WIDTH] * (candidate - state)
        return np.concatenate([outputs[0], outputs[1, packed.mirrored]], axis=1)

    def _marginals(self, scores: np.ndarray, packed: _Packed) -> np.ndarray:
        """Each tag's probability over all paths through the CRF, by the forward-backward algorithm."""
        crf = np.exp(self._weights["crfw"].astype(np.float64))
        emitted = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=np.float64)
        forward, backward = emitted * crf[0], np.ones_like(emitted) * crf[1]
        links = [
            (slice(last.start, last.start + step.stop - step.start), step) for last, step in pairwise(packed.steps)
        ]
        for before, step in links:
            forward[step] = _shares(forward[before] @ crf[2:] * emitted[step])
        for before, step in reversed(links):
            backward[before] = _shares((backward[step] * emitted[step]) @ crf[2:].T)
        return _shares(forward * backward)


def _shares(values: np.ndarray) -> np.ndarray:
    return np.asarray(values / values.sum(axis=-1, keepdims=True))
