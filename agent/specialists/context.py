"""What a model is shown, within a token budget."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from agent.conversation.history import Turn
from agent.llm import Message, tokens
from agent.llm.replies import dumped
from catalog.schema.agents import Place
from ragtrail.common.errors import ModelError
from ragtrail.common.text import markdown
from ragtrail.common.text.scrubbed import EMPTY, ScrubbedText, joined, phrase, rewritten, trusted
from ragtrail.common.text.sentences import sentences
from retrieval.passages import Passage

MARKS = re.compile(r"(?:[ \t]{0,3}[\[【]\d{1,4}(?: ?[,，] ?\d{1,4})*[\]】])+")
# Shares of the room that the instructions and the question leave. Sources get the rest.
_HISTORY, _TOOL_RESULTS, _REVISION = 0.2, 0.3, 0.1
_WHOLE_TURNS, _SUMMARY_TOKENS, _LEAST_ROOM, _MESSAGE_TOKENS = 3, 60, 100, 12


@dataclass(frozen=True, slots=True)
class Source:
    """Something that a claim may rest on: a passage, a tool's result or a memory."""

    label: ScrubbedText
    text: ScrubbedText
    passages: Sequence[Passage] = ()  # what a claim that rests on it cites

    @classmethod
    def of(cls, passage: Passage, remark: ScrubbedText = EMPTY) -> "Source":
        label = joined(" > ", filter(None, [passage.document, passage.heading]))
        text = rewritten(joined("\n", [passage.context, passage.text]), markdown.plain)
        return cls(phrase("{} ({})", label, remark) if remark else label, text, [passage])

    @classmethod
    def of_tool(cls, name: str, arguments: object, text: ScrubbedText, passages: Sequence[Passage] = ()) -> "Source":
        """`arguments` are as the model gave them, in a reply that was scrubbed."""
        return cls(trusted(f"result of {name} {dumped(arguments)}"), text, passages)

    def numbered(self, number: int) -> ScrubbedText:
        """Indented, so that no line of a document can pass for the start of another source or for the question."""
        return rewritten(phrase("[{}] {}\n{}", number, self.label, self.text), partial(re.sub, r"\n+", "\n  "))


def clipped(text: ScrubbedText, most: int) -> ScrubbedText:
    if tokens(text) <= most:
        return text
    start = text.encode()[: max(most - 2, 0) * 3].decode(errors="ignore")
    whole = re.sub(r"<?[\w.,]{0,40}\Z", "", start, count=1, flags=re.ASCII)  # half a number is another number
    return phrase("{}…", text[: len(whole)])


def conversation(turns: Sequence[Turn], room: int) -> tuple[ScrubbedText, list[Place]]:
    """The latest turns whole and older ones summarised by their opening, with the passages behind them."""
    lines: list[ScrubbedText] = []
    places: list[Place] = []
    for age, turn in enumerate(reversed(turns)):
        question, answer = rewritten(turn.question, _one_line), rewritten(turn.answer, _one_line)
        line = phrase("User: {}\nAssistant: {}", question, answer)
        if age >= _WHOLE_TURNS or tokens(line) > room:
            _, end = next(sentences(answer, 0, len(answer)), (0, 0))
            question, answer = clipped(question, _SUMMARY_TOKENS), clipped(answer[:end], _SUMMARY_TOKENS)
            line = phrase("User: {}\nAssistant: {}", question, answer)
        if (room := room - tokens(line)) < 0:
            break
        lines.insert(0, line)
        places += turn.places
    return phrase("Conversation so far:\n{}", joined("\n", lines)) if lines else EMPTY, places


def _one_line(text: str) -> str:
    return " ".join(MARKS.sub("", text).split())


class Context:
    """One specialist's messages and the numbered sources in them."""

    def __init__(self, budget: int, instructions: ScrubbedText, question: ScrubbedText, tool_tokens: int = 0) -> None:
        self._instructions, self.question = instructions, question
        self._room = budget - tokens(instructions + question) - tool_tokens - 4 * _MESSAGE_TOKENS
        if self._room < _LEAST_ROOM:
            raise ModelError("limit", "The instructions and the question fill the context; raise llm.context_tokens.")
        self._whole, self._has_tools = self._room, bool(tool_tokens)
        self.messages: list[Message] = []
        self.sources: list[Source] = []

    def open(self, turns: Sequence[Turn], passages: Iterable[Source], notes: Sequence[Source] = ()) -> list[Place]:
        """`passages` come best first, and the last are left out first. Returns the passages behind the turns shown."""
        history, places = conversation(turns, int(self._whole * _HISTORY))
        self._room -= tokens(history)
        held = int(self._whole * (_REVISION + _TOOL_RESULTS * self._has_tools))
        for_notes = min(sum(tokens(each.numbered(99)) for each in notes), (self._room - held) // 2)
        found = joined("\n\n", filter(None, [self._fitted(passages, held + for_notes), self._fitted(notes, held)]))
        parts = [history, found and phrase("Sources:\n{}", found), phrase("Question: {}", self.question)]
        self.messages += [
            {"role": "system", "content": self._instructions},
            {"role": "user", "content": joined("\n\n", filter(None, parts))},
        ]
        return places

    def numbered(self, sources: Iterable[Source]) -> ScrubbedText:
        """Number as many of a tool's results as fit."""
        return self._fitted(sources, int(self._whole * _REVISION)) or phrase("There is nothing more to show.")

    def add(self, message: Message, *, counted: bool = False) -> None:
        """`counted` says that its content came from `numbered`."""
        if not counted:
            message = message | {"content": clipped(message["content"], max(self._room // 2, _SUMMARY_TOKENS))}
            self._room -= tokens(message["content"] + str(message.get("tool_calls", "")))
        self._room -= _MESSAGE_TOKENS
        self.messages.append(message)

    def _fitted(self, sources: Iterable[Source], held: int) -> ScrubbedText:
        shown: list[ScrubbedText] = []
        for source in sources:
            room = self._room - held - tokens(source.label) - _MESSAGE_TOKENS
            if room < _MESSAGE_TOKENS or (shown and tokens(source.text) > room):
                break
            self.sources.append(replace(source, text=clipped(source.text, room)))
            shown.append(self.sources[-1].numbered(len(self.sources)))
            self._room -= tokens(shown[-1])
        return joined("\n\n", shown)
