"""Finds names in Chinese text by running jieba's small LAC network (two bidirectional GRUs and a CRF) on NumPy."""

import threading
from collections.abc import Iterator, Sequence

import numpy as np
from threadpoolctl import ThreadpoolController

from inference import lac

_BATCH = 64
_one_at_a_time = threading.Lock()


class ChineseTagger:
    def __init__(self) -> None:
        self._weights, self._characters, self._tags = lac.weights(), lac.ids("word.dic"), lac.ids("tag.dic")
        self._entries = b"\n" + (lac.JIEBA / "dict.txt").read_bytes()
        self._thread_pools = ThreadpoolController()

    def tag(self, texts: Sequence[str]) -> list[np.ndarray]:
        """For each character of each text, the probabilities that it begins a name and that it continues one."""
        order = sorted(range(len(texts)), key=lambda index: -len(texts[index]))
        tagged: dict[int, np.ndarray] = {}
        for offset in range(0, len(order), _BATCH):
            batch = order[offset : offset + _BATCH]
            # The matrices are so small that BLAS's threads would only spin.
            with _one_at_a_time, self._thread_pools.limit(limits=1, user_api="blas"):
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
        """The texts come longest first, so that those still running at any step are the first rows."""
        ids = np.zeros((len(texts[0]), len(texts)), dtype=np.int64)
        for row, text in enumerate(texts):
            ids[: len(text), row] = [self._characters.get(character, self._characters["OOV"]) for character in text]
        running = [sum(len(text) > step for text in texts) for step in range(len(ids))]
        states = self._weights["word_emb"][ids]
        for layer in (0, 2):
            states = np.concatenate([self._gru(states, running, unit) for unit in (layer, layer + 1)], axis=2)
        tags = self._marginals(self._linear(states, 4), running)
        names = tags[..., [self._tags["PER-B"], self._tags["PER-I"]]].astype(np.float32)
        return (names[: len(text), row].copy() for row, text in enumerate(texts))

    def _linear(self, inputs: np.ndarray, unit: int) -> np.ndarray:
        weights, bias = self._weights[f"fc_{unit}.w_0"], self._weights[f"fc_{unit}.b_0"]
        return np.reshape(inputs.reshape(-1, inputs.shape[2]) @ weights + bias, (*inputs.shape[:2], -1))

    def _gru(self, inputs: np.ndarray, running: list[int], unit: int) -> np.ndarray:
        """Odd units read backwards. Paddle stores the two gates' matrix, then the candidate's."""
        inputs = self._linear(inputs, unit) + self._weights[f"gru_{unit}.b_0"]
        flat = self._weights[f"gru_{unit}.w_0"].ravel()
        gating, proposing = (part.reshape(lac.WIDTH, -1) for part in np.split(flat, [2 * lac.WIDTH * lac.WIDTH]))
        outputs = np.zeros((*inputs.shape[:2], lac.WIDTH), dtype=np.float32)
        states = outputs[0].copy()
        for step in range(len(running))[:: -1 if unit % 2 else 1]:
            given, state = inputs[step, : running[step]], states[: running[step]]
            gates = 0.5 + 0.5 * np.tanh(0.5 * (given[:, : 2 * lac.WIDTH] + state @ gating))
            candidate = np.tanh(given[:, 2 * lac.WIDTH :] + (gates[:, lac.WIDTH :] * state) @ proposing)
            state += gates[:, : lac.WIDTH] * (candidate - state)
            outputs[step] = states
        return outputs

    def _marginals(self, scores: np.ndarray, running: list[int]) -> np.ndarray:
        """Each tag's probability over all paths through the CRF, by the forward-backward algorithm."""
        crf = np.exp(self._weights["crfw"].astype(np.float64))
        emitted = np.exp(scores - scores.max(axis=2, keepdims=True), dtype=np.float64)
        forward, backward = emitted * crf[0], np.ones_like(emitted) * crf[1]
        for step in range(1, len(running)):
            forward[step] = _shares(forward[step - 1] @ crf[2:] * emitted[step])
        for step in range(len(running) - 1, 0, -1):
            rows = running[step]
            backward[step - 1, :rows] = _shares((backward[step, :rows] * emitted[step, :rows]) @ crf[2:].T)
        return _shares(forward * backward)


def _shares(values: np.ndarray) -> np.ndarray:
    return np.asarray(values / values.sum(axis=-1, keepdims=True))
