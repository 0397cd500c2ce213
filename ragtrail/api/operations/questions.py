"""Searching and asking."""

import time
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict

from ragtrail.api.operations import Operations, operation
from ragtrail.common.errors import UsageError
from ragtrail.common.text.questions import MOST_WORDINGS, checked_wordings
from ragtrail.results.governance.audit import Rated, Verdict
from ragtrail.results.questions import Answer, GroupReply, Hits

MOST_HITS = 200

Question = Annotated[str, Field(examples=["How many days of leave do I get?"])]
Also = Annotated[
    Sequence[str],
    Field(description=f"Up to {MOST_WORDINGS} other wordings, searched together."),
]
Sources = Annotated[Sequence[str], Field(description="Only these sources.")]
Reveal = Annotated[bool, Field(description="Restore personal data. Takes the pii-reader role; audited.")]


class Turn(TypedDict):
    role: Literal["user", "assistant"]
    content: str


class Questions(Operations):
    @operation("POST", "/v1/search", lane=lambda given: "ask" if given.rerank else "search")
    def search(
        self,
        question: Question,
        *,
        also: Also = (),
        k: Annotated[int, Field(ge=1, le=MOST_HITS, description="How many hits.")] = 10,
        rerank: Annotated[bool, Field(description="Order the hits with the slower, better model.")] = False,
        sources: Sources = (),
        reveal: Reveal = False,
    ) -> Hits:
        """Find the passages that best match a question."""
        from retrieval import passages

        started, local = time.perf_counter(), self._local
        identity, searcher = local.within(sources), local.parts.searcher
        local.parts.expect_searches()
        hits = (searcher.reranked if rerank else searcher.search)(identity, question, k, checked_wordings(also))
        if reveal:
            hits = passages.reveal(local.catalog, identity, hits, "search")
        found = [hit.result(for_people=local.for_people) for hit in hits]
        return Hits(hits=found, took_ms=round((time.perf_counter() - started) * 1000, 2))

    @operation("POST", "/v1/ask", lane="ask", streams=True)
    def ask(
        self,
        question: Question,
        *,
        also: Also = (),
        session: Annotated[str | None, Field(description="Continue this conversation.")] = None,
        new_session: Annotated[bool, Field(description="Start a conversation.")] = False,
        history: Annotated[Sequence[Turn], Field(description="Earlier turns, from a caller that keeps them.")] = (),
        agent: Annotated[str | None, Field(description="Ask this agent, instead of letting the router choose.")] = None,
        sources: Sources = (),
        reveal: Reveal = False,
    ) -> Answer:
        """Answer a question, with citations."""
        local = self._local
        answer = local.parts.answerer.ask(
            local.within(sources),
            question,
            also=also,
            reveal=reveal,
            session=session,
            new_session=new_session,
            agent=agent,
            history=[{"role": each["role"], "content": each["content"]} for each in history],
            on_step=local.on_step,
        )
        return answer.result(for_people=local.for_people)

    def ask_in_private(self, platform: str, question: str, *, place: str = "") -> Answer:
        """Go on with the conversation that this person has with a bot, or with the one in the thread `place`."""
        from agent.conversation import chats

        local, where = self._local, chats.Where(platform, place)
        with local.parts.delivering_alerts():
            return chats.in_private(local.catalog, local.parts.answerer, local.identity(), question, where)

    def end_chat(self, platform: str, *, place: str = "") -> None:
        from catalog.agents import chats

        catalog = self._local.catalog
        chats.end(catalog, chats.key_of(catalog, self._local.identity(), platform, place))

    def rate_in_chat(self, platform: str, rating: Verdict, comment: str = "", *, place: str = "") -> Rated | None:
        """Rate the last answer that this person got there, if there is one."""
        from catalog.agents import chats
        from governance.audit import ratings

        catalog, identity = self._local.catalog, self._local.identity()
        answer = chats.last_answer(catalog, chats.key_of(catalog, identity, platform, place))
        return ratings.rate(catalog, identity, answer, rating, comment) if answer else None

    def ask_in_group(
        self, question: str, *, platform: str = "", place: str = "", is_thread: bool = False
    ) -> GroupReply:
        """Answer before a group, from what everyone may read. Later notices go to the asker alone, on `platform`."""
        from agent.conversation import chats

        local, where = self._local, chats.Where(platform, place, is_thread)
        if local.caller.is_operator:
            raise UsageError("The operator sees everything; ask before a group as a user.")
        with local.parts.delivering_alerts():
            return chats.in_group(local.catalog, local.parts.answerer, local.identity(), question, where)
