"""Naming, in an answer, what another document says against a passage that it cites."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from agent.answering.draft import Draft
from agent.answering.phrases import say
from agent.conflicts.comparing import Comparer
from agent.questions.task import Task
from catalog.database import Connection
from catalog.documents import conflicts
from catalog.schema.base import now
from ragtrail.common.text.scrubbed import phrase
from retrieval import versions
from retrieval.passages import Passage
from retrieval.statements import statements, superseded

_MOST_NAMED = 3


def added(task: Task, draft: Draft) -> Draft:
    """A note for each other document, unless the answer has already named it, or its words, as another edition."""
    if not draft.citations:
        return draft
    found = list(_against(task, draft.citations))
    validities, citations = task.searcher.validities(other for _, other in found), list(draft.citations)
    editions = {each.document_id for each in citations if f"{each.document} [" in draft.text}
    named: set[frozenset[str]] = set()
    for number, other in found:
        pair = frozenset((citations[number - 1].document_id, other.document_id))
        if pair & editions or pair in named or validities[other.document_id].has_ended(now().date()):
            continue
        is_repeated = any(other.text in each.text for each in citations if each.document_id in editions)
        if not is_repeated and len(named) < _MOST_NAMED:
            named.add(pair)
            marks = {"mark": phrase("[{}]", number), "other": phrase("[{}]", _cite(citations, other))}
            draft = draft.noting(say("conflicts", task.question.typed, document=other.document, **marks))
    return replace(draft, citations=citations)


def _cite(citations: list[Passage], passage: Passage) -> int:
    for number, each in enumerate(citations, 1):
        if each.document_id == passage.document_id and each.start <= passage.start < each.end:
            return number
    citations.append(passage)
    return len(citations)


def _against(task: Task, cited: Sequence[Passage]) -> Iterator[tuple[int, Passage]]:
    """A citation's number, and the statement that disagrees with it. Changed documents are compared on the spot."""
    with task.catalog.read() as db:
        known = list(_stored(task, db, cited))
        is_behind = conflicts.is_behind(db, task.scope)
    yield from known
    if not is_behind:
        return
    keys, comparer = task.catalog.keys, Comparer(task.catalog, task.searcher, task.scope)
    for number, passage in enumerate(cited, 1):
        for pair in comparer.conflicts(passage):
            said = pair.other.claim.statement
            with task.catalog.read() as db:
                conflict = conflicts.between(db, pair.statements(keys))
                left = superseded.left_of(keys, db, [superseded.narrowed(pair.other.passage, said.start, said.end)])
            if conflict is None or conflict.state == "open":
                yield from ((number, each) for each in left)


def _stored(task: Task, db: Connection, cited: Sequence[Passage]) -> Iterator[tuple[int, Passage]]:
    found = conflicts.against(db, task.scope, {each.document_id for each in cited})
    for number, passage in enumerate(cited if found else (), 1):
        said = {(passage.document_id, each.key(task.catalog.keys)) for each in statements(passage.text)}
        for place in (place for statement, place in found if statement in said):
            if other := versions.passage_at(task.catalog, db, task.scope, place):
                yield number, other
