"""Choosing the passages, turns and memories that the agent at work is shown."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from agent.answering.ranking import Evidence
from agent.conversation import memory
from agent.conversation.history import from_session
from agent.llm import ToolSchema, tokens
from agent.llm.replies import dumped
from agent.questions import searching
from agent.questions.task import Task
from agent.specialists import specialist, specs
from agent.specialists.context import Context, Source
from catalog.settings.agents import Llm
from privacy import vault
from ragtrail.common.text.characters import PLACEHOLDER
from ragtrail.common.text.scrubbed import EMPTY, ScrubbedText, joined, phrase, rewritten, trusted
from retrieval.passages import Passage

_MOST_FOUND = 3  # by a second search


def context_for(
    task: Task,
    asked: list[ScrubbedText],
    found: list[Evidence],
    handed: list[Source],
    tools: list[ToolSchema],
    llm: Llm,
) -> Context:
    """`asked` are the router's wordings of the question, and `handed` the result of the agent before."""
    ranked = (each for row in zip_longest(*(evidence.passages for evidence in found)) for each in row if each)
    best = list({each.place: each for each in ranked}.values())[: max(llm.passages, len(found))]
    sources = _sources(task, best, found)
    question = joined("\n", dict.fromkeys([task.question.scrubbed, *asked]))
    instructions = specialist.instructions(task.agent, bool(tools), task.may_search_again)
    budget = llm.context_tokens - llm.output_tokens
    context = Context(budget, instructions, _aligned(task, question, best), tokens(dumped(tools)) if tools else 0)
    is_narrowed = task.turns and task.scope != task.identity
    turns = from_session(task.catalog, task.scope, task.session) if task.session and is_narrowed else task.turns
    task.saw(places=context.open(turns, sources, [*handed, *_memories(task, question)]))
    return context


def search_again(task: Task, context: Context, words: str) -> None:
    """Show the model the best passages for its words that it has not seen."""
    shown = {passage.place for source in context.sources for passage in source.passages}
    found = searching.gather(task, [words])
    new = [each for each in found[0].passages if each.place not in shown][:_MOST_FOUND]
    numbered = context.numbered(_sources(task, new, found))
    content = phrase("More sources:\n{}\n\nNow answer, or reply NO_ANSWER.", numbered)
    context.add({"role": "user", "content": content}, counted=True)


def _sources(task: Task, passages: Sequence[Passage], found: Sequence[Evidence]) -> list[Source]:
    remarks = {each.place: phrase("an older edition") for evidence in found for each in evidence.older}
    remarks |= {each.place: phrase("not in force at that time") for evidence in found for each in evidence.newer}
    return [_source(task, each, remarks.get(each.place, EMPTY)) for each in passages]


def _source(task: Task, passage: Passage, remark: ScrubbedText) -> Source:
    if task.agent.name == specs.CATALOG:
        owner = task.scrub(f"owner {passage.owner}", lambda kind: True)
        state = "stale, may be out of date" if passage.stale else "fresh, up to date"
        facts = trusted(f"version {passage.version}; last modified {passage.modified:%Y-%m-%d}; {state}")
        remark = joined("; ", [owner, facts])
    source = Source.of(passage, remark)
    return replace(source, text=rewritten(source.text, task.masked))


def _aligned(task: Task, question: ScrubbedText, passages: Sequence[Passage]) -> ScrubbedText:
    """A surname and the full name have unrelated pseudonyms. Where it is clear who is meant, use the passages'."""
    held = {name: set(value.casefold().split()) for each in passages for name, value in each.shown.items()}
    same: dict[str, str] = {}
    for match in PLACEHOLDER.finditer(question):
        if match["type"] == "PERSON" and match[0] not in held and (typed := task.typed.get(match[0])):
            parts = set(typed.casefold().split())
            alike = [name for name, each in held.items() if name.startswith("<PERSON_") and parts <= each]
            same |= {match[0]: alike[0]} if len(alike) == 1 else {}
    return rewritten(question, lambda text: vault.restore(text, same))


def _memories(task: Task, question: str) -> list[Source]:
    rows = [] if task.is_dry_run else memory.recall(task.catalog, task.scope, task.agent.name, question)
    for row in rows:
        task.saw(places=row.passages)
        task.looked_up |= task.catalog.keys.unseal_values(row.typed)
    return [Source(specs.MEMORY, row.text) for row in rows]
