"""Giving a question the verified answer that answers it."""

from collections.abc import Mapping, Sequence

from agent.answering.draft import Draft
from agent.conversation import follow_ups
from agent.questions import completing
from agent.questions.task import Task
from agent.specialists import specs
from agent.verified import display, vectors
from agent.verified.matching import CANDIDATES, SERVES, Candidate, Judge, Wording
from agent.verified.vectors import QuestionVectors
from catalog.access.identity import Identity
from catalog.database import in_groups
from catalog.schema.verified import VerifiedAnswer
from catalog.store import Catalog
from catalog.verified import stored
from catalog.verified.stored import Known
from privacy import questions, vault
from ragtrail.common.text.questions import LONGEST_QUESTION
from ragtrail.common.text.scrubbed import joined, phrase
from ragtrail.results.questions import Verification
from retrieval import grounds
from retrieval.passages import Passage

_HITS = 8


def served(task: Task) -> Draft | None:
    """Not through an agent that hands its result on, or must give it as JSON."""
    catalog, agent = task.catalog, task.agent
    identity = task.identity if agent.name == specs.ROUTER else task.scope
    if agent.returns or agent.then or not (known := stored.current(catalog, identity)):
        return None
    with task.steps.step("verified"):
        asked = _whole_question(task)
        row = _best(catalog, identity, asked, known)
        if row is None or (citations := _citations(task, identity, row)) is None:
            return None
    with task.steps.step("search") as step:
        hits = task.searcher.search(identity, vault.restore(asked.text, asked.values)[:LONGEST_QUESTION], _HITS)
        step["hits"] = len(hits)
    task.shown |= display.shown(catalog, identity, row)
    marks = joined("", (phrase("[{}]", number) for number in range(1, len(citations) + 1)))
    return Draft("answered", phrase("{} {}", row.answer, marks).strip(), citations, [*citations, *hits], verified=row)


def mark(row: VerifiedAnswer, shown: Mapping[str, str]) -> Verification:
    return Verification(id=row.id, by=row.user, time=row.time, question=vault.restore(row.question, shown))


def _whole_question(task: Task) -> Wording:
    question = task.question
    if task.turns and follow_ups.leans_on_earlier(question.typed):
        whole = vault.restore(completing.completed(task), task.typed)[:LONGEST_QUESTION]
        question = questions.scrub(task.catalog, task.identity.tenant, whole)
    return Wording(question.scrubbed, question.values)


def _best(catalog: Catalog, identity: Identity, asked: Wording, known: Sequence[Known]) -> VerifiedAnswer | None:
    embedder = QuestionVectors(catalog)
    (vector,) = embedder.of([asked.text])
    near = vectors.nearest(vectors.unpacked(_up_to_date(catalog, embedder, known), len(vector)), vector, CANDIDATES)
    found = [(row, cosine) for number, cosine in near for row in stored.whole(catalog, known[number])]
    candidates = [candidate(catalog, row, cosine) for row, cosine in found]
    place = Judge(catalog, identity.tenant, embedder).best(asked, candidates, SERVES)
    return None if place is None else found[place][0]


def candidate(catalog: Catalog, row: VerifiedAnswer, cosine: float) -> Candidate:
    return Candidate(Wording(row.question, catalog.keys.unseal_values(row.originals)), cosine, row.answer)


def _up_to_date(catalog: Catalog, embedder: QuestionVectors, known: Sequence[Known]) -> list[bytes]:
    """Vectors are made again after a change of the embedder, or an erasure in their question."""
    made: dict[str, bytes] = {}
    for group in in_groups([each for each in known if each.model != embedder.model], 64):
        new = [vectors.packed(each) for each in embedder.of([each.question for each in group])]
        stored.set_vectors(catalog, embedder.model, zip(group, new, strict=True))
        made |= {each.id: vector for each, vector in zip(group, new, strict=True)}
    return [made.get(each.id, each.vector) for each in known]


def _citations(task: Task, identity: Identity, row: VerifiedAnswer) -> list[Passage] | None:
    """None if its document gives no passage, since an answer's citations decide who may see it later."""
    if row.document is None:
        return []
    with task.catalog.read() as db:
        found = grounds.load(task.catalog, db, identity, row, newest=True)
    return found or grounds.find(task.searcher, identity, row.document, row.question, row.answer) or None
