"""Naming, in an answer, what another document says against a passage that it cites."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from agent.answering.draft import Draft
from agent.answering.phrases import say
from agent.citations.checking import cite
from agent.conflicts.comparing import Comparer, Pair
from agent.questions.task import Task
from catalog.access.identity import Identity
from catalog.database import Connection
from catalog.documents import comparisons, conflicts
from catalog.schema.base import now
from inference import runtime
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
    editions = {each.document_id for each in draft.editions}
    named: set[frozenset[str]] = set()
    for number, other in found:
        pair = frozenset((citations[number - 1].document_id, other.document_id))
        if pair & editions or pair in named or validities[other.document_id].has_ended(now().date()):
            continue
        if len(named) < _MOST_NAMED and not any(other.text in each.text for each in draft.editions):
            named.add(pair)
            marks = {"mark": phrase("[{}]", number), "other": phrase("[{}]", cite(citations, other))}
            draft = draft.noting(say("conflicts", task.question.typed, document=other.document, **marks))
    return replace(draft, citations=citations)


def _against(task: Task, cited: Sequence[Passage]) -> Iterator[tuple[int, Passage]]:
    """A citation's number, and the statement that disagrees with it."""
    with task.catalog.read() as db:
        known = list(_stored(task, db, cited))
        is_behind = conflicts.is_behind(db, task.scope)
        unchecked = [
            (n, each) for n, each in enumerate(cited, 1) if is_behind and not comparisons.is_clear(db, each.place)
        ]
    yield from known
    if unchecked and not runtime.is_prepared(task.catalog.settings.models.judge, "entail"):
        return  # no answer waits for a download
    for number, passage in unchecked:
        yield from ((number, each) for each in _compared_now(task, passage))


def _stored(task: Task, db: Connection, cited: Sequence[Passage]) -> Iterator[tuple[int, Passage]]:
    found = conflicts.against(db, task.scope, {each.document_id for each in cited})
    for number, passage in enumerate(cited if found else (), 1):
        said = {(passage.document_id, each.key(task.catalog.keys)) for each in statements(passage.text)}
        for place in (place for statement, place in found if statement in said):
            if other := versions.passage_at(task.catalog, db, task.scope, place):
                yield number, other


def _compared_now(task: Task, passage: Passage) -> list[Passage]:
    """With the whole tenant's documents, so that a passage without conflicts is clear for every asker."""
    catalog = task.catalog
    comparer = Comparer(catalog, task.searcher, Identity.operator(catalog.settings, task.identity.tenant))
    if not task.is_dry_run:
        with catalog.write() as db:
            comparisons.begin_check(db, passage.place)
    # The judge is slow, so an answer gives it only the plainest clash. The full comparison reads the rest.
    plain = comparer.plain_clashes(passage)
    readable = [(pair, other) for pair in plain for other in _if_open(task, pair)]
    found = [other for pair, other in readable[:1] if comparer.confirmed([pair])]
    if not (found or task.is_dry_run) and len(readable) == len(plain):
        with catalog.write() as db:
            comparisons.note_clear(db, passage.place)
    return found


def _if_open(task: Task, pair: Pair) -> list[Passage]:
    """The other statement, if the asker may read it and no owner has settled the matter."""
    keys, said = task.catalog.keys, pair.other.claim.statement
    place = pair.other.passage.place._replace(start=said.start, end=said.end)
    with task.catalog.read() as db:
        conflict = conflicts.between(db, pair.statements(keys))
        other = versions.passage_at(task.catalog, db, task.scope, place)
        return superseded.left_of(keys, db, [other]) if other and (not conflict or conflict.state == "open") else []
