"""What a model made of texts a short while ago. Questions keep meeting the same passages."""

import threading
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

from cachetools import LRUCache

Text = TypeVar("Text", bound=str)
Result = TypeVar("Result")


class Recent(Generic[Result]):
    """In memory alone, and by a hash of each text, so it holds no words."""

    def __init__(self, size: int) -> None:
        self._results = LRUCache[tuple[int, int], Result](size)
        self._lock = threading.Lock()

    def of(
        self, scope: Hashable, texts: Sequence[Text], compute: Callable[[list[Text]], Iterable[Result]]
    ) -> list[Result]:
        """`scope` is all else that the results depend on. It names the tenant, lest speed tell of another's texts."""
        keys = {text: (hash(scope), hash(text)) for text in texts}
        with self._lock:
            known = {text: self._results[key] for text, key in keys.items() if key in self._results}
        if new := [text for text in keys if text not in known]:
            known.update(zip(new, compute(new), strict=True))
            with self._lock:
                self._results.update((keys[text], known[text]) for text in new)
        return [known[text] for text in texts]
