"""Loading a tokenizer with no more of its vocabulary than the texts need.

A multilingual Unigram vocabulary takes half a second and 300 MB to load, mostly for scripts that a knowledge base may
never meet. A piece can match only a text that holds its letters, so leaving the others out changes no token.
"""

import gc
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic_core import from_json
from tokenizers import AddedToken, Encoding, Tokenizer
from tokenizers.models import Unigram

from inference import few_pieces
from inference.few_pieces import FewPieces

_BEFORE_TWO_SCRIPTS, _BEFORE_ALL_SCRIPTS = 60_000, 250_000  # the first is the work of about eight questions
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
    """Begins with the few pieces that it needs, goes on with two scripts, and loads the rest when many texts have
    letters of another. Threads may share it."""

    def __init__(self, file: Path) -> None:
        self._file, self._loading = file, threading.RLock()
        self._few: FewPieces | None = None
        self._for_other_scripts: FewPieces | None = None
        if file.with_name(few_pieces.FRAME).exists():
            self._few = FewPieces(file.parent, _BEFORE_TWO_SCRIPTS)
            self._current: Tokenizer = self._few.frame
        else:
            self._load()

    @_uncollected()
    def _load(self) -> None:
        described = from_json(self._file.read_bytes(), cache_strings=False)
        partial = _without_other_scripts(described)
        self._current = partial or Tokenizer.from_file(str(self._file))
        self._complete = None if partial else self._current
        self._unknown: int | None = described["model"].get("unk_id")
        self._for_other_scripts = self._few and FewPieces(self._file.parent, _BEFORE_ALL_SCRIPTS)
        self._few = None

    def warm_up(self) -> None:
        """Load the vocabulary now, and not when texts have become many."""
        with self._loading:
            if self._few:
                self._load()

    def encode(self, texts: Sequence[str]) -> list[Encoding]:
        """With no special tokens and no offsets."""
        if self._few:
            with self._loading:
                if self._few and (quick := self._few.encode(texts)) is not None:
                    return quick
                self.warm_up()
        tokenizer = self._current
        encodings: list[Encoding] = tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
        if tokenizer is self._complete:
            return encodings
        doubtful = (place for place, each in enumerate(encodings) if self._unknown in each.ids)
        if other := [place for place in doubtful if _OTHER_LETTER("".join(tokenizer.encode(texts[place]).tokens))]:
            for place, each in zip(other, self._in_any_script([texts[place] for place in other]), strict=True):
                encodings[place] = each
        return encodings

    def _in_any_script(self, texts: Sequence[str]) -> list[Encoding]:
        with self._loading:
            if self._for_other_scripts and (quick := self._for_other_scripts.encode(texts)) is not None:
                return quick
            self._current = self._complete = self._complete or Tokenizer.from_file(str(self._file))
        return self.encode(texts)

    def finish(self, first: Encoding, second: Encoding | None = None) -> Encoding:
        """One text or a pair, with the special tokens."""
        return self._current.post_process(first, second)

    def special_tokens(self, *, of_pair: bool) -> int:
        return int(self._current.num_special_tokens_to_add(of_pair))


def _without_other_scripts(described: dict[str, Any]) -> Tokenizer | None:
    if not few_pieces.is_separable(described):
        return None
    model, added = described["model"], described["added_tokens"]
    tokenizer = Tokenizer.from_str(few_pieces.emptied(described))
    # An empty piece matches nothing, and keeps the others' ids.
    pieces = [("" if _OTHER_LETTER(piece) else piece, score) for piece, score in model["vocab"]]
    tokenizer.model = Unigram(pieces, model["unk_id"], byte_fallback=False)
    tokenizer.add_tokens([AddedToken(**{name: each[name] for name in each.keys() - {"id"}}) for each in added])
    return tokenizer if all(tokenizer.token_to_id(each["content"]) == each["id"] for each in added) else None
