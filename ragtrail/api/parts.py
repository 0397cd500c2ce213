"""The parts of an open knowledge base, wired together."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from catalog.access.enforcement import Access
from catalog.store import Catalog
from governance import interrupted
from retrieval.projection import Projection

if TYPE_CHECKING:
    from agent.questions.answerer import Answerer
    from retrieval.search import Searcher


class Parts:
    """Safe to share between threads. Models and the index are loaded when first needed."""

    def __init__(self, home: Path) -> None:
        self.catalog = Catalog(home)
        self.access = Access(self.catalog, self._forget_leaver)
        self.projection = Projection(self.catalog)
        self._searches = count()

    @cached_property
    def searcher(self) -> "Searcher":
        from retrieval.search import Searcher

        return Searcher(self.catalog, self.projection)

    @cached_property
    def answerer(self) -> "Answerer":
        from agent.questions.answerer import Answerer

        return Answerer(self.catalog, self.searcher)

    def expect_searches(self) -> None:
        """One search is quickest with little loaded, but a process that makes a second is likely to make many."""
        from inference import runtime

        if next(self._searches) == 1:
            runtime.warm_up()

    def finish_erasures(self) -> None:
        interrupted.finish_erasures(self.catalog)

    def finish_interrupted_work(self) -> bool:
        return interrupted.finish(self.catalog, self.projection)

    @contextmanager
    def delivering_alerts(self) -> Iterator[None]:
        """What the work inside queues for the webhook goes out when it ends, however it ends."""
        try:
            yield
        finally:
            if self.catalog.alert_queued.is_set():
                from governance.alerts import delivery

                delivery.deliver(self.catalog)

    def warm_up(self) -> None:
        """Load the models and the index before the first question needs them. Nothing is recorded."""
        from catalog.verified import stored
        from inference import runtime
        from privacy import questions

        if self.catalog.settings.llm:
            runtime.load(self.catalog.settings.models.entailment, "entail")
        if stored.exist(self.catalog):
            runtime.load(self.catalog.settings.models.matcher, "entail")
        question = "Who is Dana Okafor?"
        for identity in map(self.access.operator, self.catalog.settings.tenant_names):
            if self.searcher.reranked(identity, question, 1):
                questions.scrub(self.catalog, identity.tenant, question)
                break
        runtime.warm_up()

    def _forget_leaver(self, tenant: str, user: str) -> dict[str, int]:
        from governance import text_removal

        return text_removal.forget_leaver(self.catalog, tenant, user)

    def close(self) -> None:
        with closing(self.catalog), self.delivering_alerts():
            self.projection.close()
