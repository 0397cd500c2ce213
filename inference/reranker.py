"""How well each of several texts answers a question."""

from collections.abc import Sequence

from inference import runtime


class Reranker:
    def __init__(self, name: str) -> None:
        self._model = runtime.load(name, "rerank")

    def scores(self, question: str, texts: Sequence[str]) -> list[float]:
        """One logit for each text; above zero means more likely relevant than not.

        The model is local and keeps nothing, so the question may be as it was typed.
        """
        return [float(logits[-1]) for logits in self._model.run(self._model.encode(texts, question))]
