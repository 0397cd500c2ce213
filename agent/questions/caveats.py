"""What the asker must know about an answer's sources, whoever wrote the answer."""

from collections.abc import Callable

from agent.answering.draft import Draft
from agent.answering.phrases import say
from agent.conflicts import warning
from agent.questions.task import Task
from catalog.schema.base import now
from ragtrail.common.text.characters import PLACEHOLDER
from ragtrail.common.text.scrubbed import joined, phrase
from retrieval.passages import Passage, for_display


def added(task: Task, draft: Draft, *, reveal: bool) -> Draft:
    draft = warning.added(task, draft)
    displayed = for_display(draft.text, draft.citations, task.shown | task.typed)
    hidden = set() if reveal else {match[0] for match in PLACEHOLDER.finditer(displayed)}
    validities, today = task.searcher.validities(draft.citations), now().date()
    concerns: dict[str, Callable[[Passage], bool]] = {
        "stale": lambda passage: passage.stale,
        "ended": lambda passage: validities[passage.document_id].has_ended(today),
        "to_come": lambda passage: validities[passage.document_id].is_to_come(today),
        "hidden": lambda passage: not hidden.isdisjoint(passage.originals),
    }
    for name, applies in concerns.items():
        numbers = [number for number, passage in enumerate(draft.citations, 1) if applies(passage)]
        if marks := joined("", (phrase("[{}]", number) for number in numbers)):
            draft = draft.noting(say(name, task.question.typed, marks=marks))
    return draft
