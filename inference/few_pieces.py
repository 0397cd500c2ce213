"""Tokenising a little text without loading a Unigram vocabulary, which takes longer than a short command's whole work.

A piece can match only a text that holds it, so a tokenizer of those few, found in a sorted file, cuts it the same.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from tokenizers import Encoding, Tokenizer
from tokenizers.models import Unigram, WordLevel

PIECES, FRAME = "pieces.npy", "frame.json"
_WORK_OF_NEW_WORDS = 7000  # in characters

_Row = tuple[str, float, int]


def is_separable(described: dict[str, Any]) -> bool:
    """Whether a piece that is left out of a tokenizer's vocabulary shows as the unknown token."""
    model = described["model"]
    return model.get("type") == "Unigram" and model.get("unk_id") is not None and not model.get("byte_fallback")


def emptied(described: dict[str, Any]) -> str:
    return json.dumps(described | {"added_tokens": [], "model": {"type": "Unigram", "vocab": []}})


def write(file: Path) -> None:
    """Beside a tokenizer's file, if it is of the right kind."""
    described = json.loads(file.read_bytes())
    if not is_separable(described):
        return
    vocabulary, unknown = described["model"]["vocab"], described["model"]["unk_id"]
    rows = {piece: (piece, score, number) for number, (piece, score) in enumerate(vocabulary)}
    columns = [np.array(each) for each in zip(*sorted(rows.values()), strict=True)]
    np.save(file.with_name(PIECES), np.array(tuple(columns), [("", each.dtype, each.shape) for each in columns]))
    frame = {
        "tokenizer": emptied(described),
        "added": [each["content"] for each in described["added_tokens"]],
        "unknown": [vocabulary[unknown][0], min(score for _, score in vocabulary), unknown],  # whose score follows this
    }
    file.with_name(FRAME).write_text(json.dumps(frame), encoding="utf-8")


class FewPieces:
    """For one thread at a time."""

    def __init__(self, folder: Path, most_work: int) -> None:
        """`most_work` is in characters. Beyond it, loading a vocabulary is the better bargain."""
        frame = json.loads((folder / FRAME).read_bytes())
        self.frame, self._added = Tokenizer.from_str(frame["tokenizer"]), frame["added"]
        table = np.asarray(np.load(folder / PIECES, mmap_mode="r"))
        self._columns = [table[name] for name in table.dtype.names or ()]  # the pieces, their scores and their ids
        self._rows: list[_Row] = [tuple(frame["unknown"])]
        self._known: set[str] = set()
        self._work, self._most_work = 0, most_work
        self._learn(set())

    def encode(self, texts: Sequence[str]) -> list[Encoding] | None:
        """None when it is no longer worth it, or a text spells out a special token, at which it would be cut first."""
        self._work += sum(map(len, texts))
        if self._work > self._most_work:
            return None
        words = {word for text in texts for word in self._words(text)}
        if any(each in text for text in (*texts, " ".join(words)) for each in self._added):
            return None
        if new := words - self._known:
            self._work += _WORK_OF_NEW_WORDS
            self._learn(new)
        encodings = self.frame.encode_batch_fast(list(texts), add_special_tokens=False)
        places = [list(map(str, each.ids)) for each in encodings]
        return list(self._numbering.encode_batch_fast(places, is_pretokenized=True))

    def _learn(self, words: set[str]) -> None:
        self._known |= words
        self._rows = list(dict.fromkeys([*self._rows, *self._within(words)]))
        self.frame.model = Unigram([(piece, score) for piece, score, _ in self._rows], 0, byte_fallback=False)
        # An encoding's ids cannot be set, so a second tokenizer turns places among the few into the true ids.
        self._numbering = Tokenizer(WordLevel({str(place): row[2] for place, row in enumerate(self._rows)}, "0"))

    def _words(self, text: str) -> list[str]:
        normaliser, splitter = self.frame.normalizer, self.frame.pre_tokenizer
        text = normaliser.normalize_str(text) if normaliser else text
        return [word for word, _ in splitter.pre_tokenize_str(text)] if splitter else [text]

    def _within(self, words: set[str]) -> list[_Row]:
        """From each place, ever longer stretches are sought, for as long as some piece begins so."""
        pieces = self._columns[0]
        longest = pieces.dtype.itemsize // 4
        codes = np.frombuffer((" ".join(words) + " " * longest).encode("utf-32-le"), "<u4")
        windows, found = sliding_window_view(codes, longest), []
        for length in range(1, longest + 1):
            stretches = windows[:, :length].copy().view(f"<U{length}").ravel()
            places = np.searchsorted(pieces, stretches).clip(max=len(pieces) - 1)
            nearest = pieces[places]
            found.append(places[nearest == stretches])
            if not len(windows := windows[nearest.astype(stretches.dtype) == stretches]):
                break
        kept = list(set(np.concatenate(found).tolist()))
        return list(zip(*(each[kept].tolist() for each in self._columns), strict=True))
