"""Loading a tokenizer with no more of its vocabulary than the texts need.

A multilingual Unigram vocabulary takes half a second and 300 MB to load, mostly for scripts that a knowledge base may
never meet. A piece can match only a text that holds its letters, so leaving the others out changes no token.
"""

import gc
import json
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic_core import from_json
from tokenizers import AddedToken, Encoding, Tokenizer
from tokenizers.models import Unigram

_OTHER_LETTER = re.compile(r"[^\W\x00-\xff\u4e00-\u9fff]").search  # neither Western European nor Chinese


@contextmanager
def _uncollected() -> Iterator[None]:
    """Half a million short-lived objects, none in a cycle, would set the collector off again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class LazyTokenizer:
    """Loads the rest of its vocabulary when a text first has a letter of another script. Threads may share it."""

    @_uncollected()
    def __init__(self, file: Path) -> None:
        self._file, self._completing = file, threading.Lock()
        described = from_json(file.read_bytes(), cache_strings=False)
        partial = _without_other_scripts(described)
        self._current: Tokenizer = partial or Tokenizer.from_file(str(file))
        self._complete = None if partial else self._current
        self._unknown: int | None = described["model"].get("unk_id")

    def encode(self, texts: Sequence[str]) -> list[Encoding]:
        """With no special tokens and no offsets."""
        tokenizer = self._current
        encodings: list[Encoding] = tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
        if tokenizer is self._complete:
            return encodings
        doubtful = (text for text, each in zip(texts, encodings, strict=True) if self._unknown in each.ids)
        if not any(_OTHER_LETTER("".join(tokenizer.encode(text).tokens)) for text in doubtful):
            return encodings
        with self._completing:
            self._current = self._complete = self._complete or Tokenizer.from_file(str(self._file))
        return self.encode(texts)

    def finish(self, first: Encoding, second: Encoding | None = None) -> Encoding:
        """One text or a pair, with the special tokens."""
        return self._current.post_process(first, second)

    def special_tokens(self, *, of_pair: bool) -> int:
        return int(self._current.num_special_tokens_to_add(of_pair))


def _without_other_scripts(described: dict[str, Any]) -> Tokenizer | None:
    """None where a missing piece would not show as the unknown token."""
    model, added = described["model"], described["added_tokens"]
    if model.get("type") != "Unigram" or model.get("unk_id") is None or model.get("byte_fallback"):
        return None
    empty = described | {"added_tokens": [], "model": {"type": "Unigram", "vocab": []}}
    tokenizer = Tokenizer.from_str(json.dumps(empty))
    # An empty piece matches nothing, and keeps the others' ids.
    pieces = [("" if _OTHER_LETTER(piece) else piece, score) for piece, score in model["vocab"]]
    tokenizer.model = Unigram(pieces, model["unk_id"], byte_fallback=False)
    tokenizer.add_tokens([AddedToken(**{name: each[name] for name in each.keys() - {"id"}}) for each in added])
    return tokenizer if all(tokenizer.token_to_id(each["content"]) == each["id"] for each in added) else None
