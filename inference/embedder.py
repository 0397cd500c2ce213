"""Texts to unit vectors."""

from collections.abc import Callable, Sequence

import numpy as np
from tokenizers import Encoding

from inference import runtime
from inference.preparing import revisions
from ragtrail.common.errors import RagtrailError
from ragtrail.common.text.scrubbed import ScrubbedText


class Embedder:
    def __init__(self, name: str, weights: str | None = None) -> None:
        """`weights` are those of the vectors that this one's will be compared with."""
        self._model = runtime.load(revisions.pinned(name, weights), "embed")
        self.max_tokens, self.weights = self._model.max_tokens, self._model.weights
        if weights is not None and weights != self.weights:
            raise RagtrailError(
                f"The model '{name}' has other weights here ({self.weights[:12]}) than the stored vectors come "
                f"from ({weights[:12]}); put those back, or set models.embedder to a new name or folder and sync."
            )

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        return [len(each) for each in self._model.tokenizer.encode(texts)]

    def passages(self, texts: Sequence[ScrubbedText]) -> np.ndarray:
        prompts = self._model.prompts
        prompt = prompts.get("document") or prompts.get("passage") or ""
        return self._embed(self._model.encode([prompt + text for text in texts]))

    def question(self, typed: str) -> np.ndarray:
        return self.tokenised(typed)()

    def tokenised(self, typed: str) -> Callable[[], np.ndarray]:
        """What embeds a question. That may be as it was typed: the model is local, and its vector is never stored."""
        encodings = self._model.encode([(self._model.prompts.get("query") or "") + typed])
        return lambda: self._embed(encodings)[0]

    def _embed(self, encodings: Sequence[Encoding]) -> np.ndarray:
        vectors = np.array(self._model.run(encodings), np.float32)
        normalised: np.ndarray = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return normalised
