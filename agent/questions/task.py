"""The working memory of one question. It lives in this process and ends with the answer."""

import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from agent.answering.steps import Steps
from agent.conversation.history import Turn
from agent.limits.allowance import Allowance
from agent.specialists.specs import AgentSpec
from catalog.access.identity import Identity
from catalog.schema.agents import Place
from catalog.schema.audit import Referral
from catalog.store import Catalog
from privacy.questions import Question
from privacy.scrubber import Scrubber
from ragtrail.common.text.replacing import replacer
from ragtrail.common.text.scrubbed import EMPTY, ScrubbedText
from retrieval.passages import Passage
from retrieval.search import Searcher


@dataclass(slots=True, repr=False)
class Task:
    catalog: Catalog
    searcher: Searcher
    identity: Identity
    agent: AgentSpec  # the one at work
    session: str | None
    steps: Steps
    allowance: Allowance
    question: Question = field(default_factory=lambda: Question("", EMPTY, {}, {}))
    also: list[list[str]] = field(default_factory=list, kw_only=True)  # other wordings of each part; never stored
    turns: Sequence[Turn] = ()
    trace: str = field(default_factory=lambda: secrets.token_hex(16))
    typed: dict[str, str] = field(default_factory=dict)  # the asker's own values, by pseudonym
    looked_up: dict[str, str] = field(default_factory=dict)  # as in `Question`, with those of turns and memories
    shown: dict[str, str] = field(default_factory=dict)  # values from outside the documents that people may read
    passages: dict[Place, Passage] = field(default_factory=dict)
    inherited: dict[Place, None] = field(default_factory=dict)  # behind the turns and memories that a model saw
    counts: Counter[str] = field(default_factory=Counter)
    fallback: str | None = None  # why the answer is quoted although a model is set
    approval: str | None = None
    referral: Referral | None = None
    independent_results: list[str] = field(default_factory=list)  # of tool calls that owe nothing to a passage
    notes: list[ScrubbedText] = field(default_factory=list)  # what the asker must be told, whatever the model writes
    is_dry_run: bool = False  # for an evaluation: it writes nothing, and uses no rate and no memory

    def begin(self, question: Question, turns: Sequence[Turn]) -> None:
        self.question, self.turns = question, turns
        asked: list[Turn | Question] = [*turns, question]
        for each in asked:
            self.looked_up |= each.looked_up
            self.typed |= {**each.looked_up, **each.values}

    @property
    def scope(self) -> Identity:
        """The asker, limited to what the agent at work may read."""
        return self.agent.limit(self.identity)

    @property
    def may_search_again(self) -> bool:
        """Not for an agent that must reply in JSON."""
        llm = self.catalog.settings.llm
        return bool(llm and llm.reword and self.scope.sources and not self.agent.returns)

    @property
    def is_rated(self) -> bool:
        return not self.identity.is_operator and not self.is_dry_run

    @property
    def payer(self) -> Identity:
        """Whose token budgets a model call draws on. A dry run is the operator's, so it costs the tenant alone."""
        return replace(self.identity, user=None, groups=(), is_operator=True) if self.is_dry_run else self.identity

    @property
    def places(self) -> list[Place]:
        return list({**self.passages, **self.inherited})

    def saw(self, passages: Iterable[Passage] = (), places: Iterable[Place] = ()) -> None:
        for passage in passages:
            self.passages.setdefault(passage.place, passage)
        self.inherited |= dict.fromkeys(places)

    def masked(self, text: str) -> str:
        """Call the asker's values by their pseudonyms, as the question does, also where a source keeps their type."""
        return replacer({value: name for name, value in self.typed.items()})(text)

    def scrub(self, text: str, shows: Callable[[str], bool]) -> ScrubbedText:
        """For text from outside the documents. The types that it `shows` are restored in the answer."""
        scrubbed = Scrubber(self.catalog, self.identity.tenant).scrub(self.masked(text))
        self.shown |= {name: value for name, value in scrubbed.restorable.items() if shows(name[1:].rpartition("_")[0])}
        return scrubbed.text
