"""The audit of one answer, as one person may see it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import sqlalchemy as sa

from agent.tools.approvals import telling
from catalog import rows
from catalog.access.identity import Identity
from catalog.audit.answers import UNKNOWN, by_model
from catalog.erasures.screening import map_texts
from catalog.schema.agents import Place
from catalog.schema.audit import answers
from catalog.schema.knowledge import batches
from catalog.store import Catalog
from governance.audit import fates, ratings, visibility
from governance.audit.visibility import Recorded
from governance.verified import marks
from privacy import vault
from ragtrail.common.errors import NotFoundError
from ragtrail.common.text.scrubbed import trusted
from ragtrail.results.governance.audit import Audit, Moved, RemovedPassage, SeenPassage, SyncBatch
from ragtrail.results.steps import Step
from retrieval import passages, versions
from retrieval.passages import Passage
from retrieval.versions import Used


def audit(
    catalog: Catalog,
    identity: Identity,
    answer_id: str,
    *,
    reveal: bool = False,
    for_people: bool = True,
    as_turn: bool = False,
) -> Audit:
    """Whatever comes from a document that the viewer may not read now is left out, and the result says so.

    As a turn of a conversation, an answer that waited for a tool call says what has become of that.
    """
    with catalog.read() as db:
        if (answer := rows.first(db, Recorded, visibility.recorded(identity).where(answers.c.id == answer_id))) is None:
            raise NotFoundError(UNKNOWN)
        if as_turn and answer.answer:
            text = telling.brought_up_to_date(db, identity, trusted(answer.answer), answer.steps or ())
            answer = answer._replace(answer=text)
        identity = identity.with_retired_sources(db)
        everything = versions.seen_by(catalog, db, identity, answer.id)
        seen = [each for each in everything if identity.may_read(each.stored)]
        hidden = [each.citation for each in everything if not identity.may_read(each.stored)]
        origins = sync_batches(db, {each.stored.batch for each in seen})
        withheld = visibility.is_tainted(answer, hidden)
        rated = ratings.of_answer(db, identity, answer.id, with_comments=for_people and not withheld)
        verified, values = marks.of_answer(catalog, db, identity, answer.id, for_people=for_people)
        gone = [each.passage.place for each in seen if each.passage and each.state == "deleted"]
        moves = {place: fates.holder_of(db, identity, place) for place in gone}
        edited = {place for place in gone if not moves[place] and fates.renamed_to(db, identity, place.document)}
    seen = [
        each._replace(state="superseded") if each.passage and each.passage.place in edited else each for each in seen
    ]
    if reveal:
        revealed = iter(passages.reveal(catalog, identity, [each.passage for each in seen if each.passage], answer.id))
        seen = [each._replace(passage=next(revealed)) if each.passage else each for each in seen]
    cited = sorted((each for each in seen if each.citation), key=lambda each: each.citation or 0)
    shown = [each.passage for each in cited if each.passage] if for_people else None
    answer = answer._replace(answer=answer.answer and vault.restore(answer.answer, values))
    return Audit(
        **_as_shown(catalog, identity, answer, hidden, shown)._asdict(),
        withheld=withheld,
        verified=None if withheld else verified,
        passages_left_out=bool(hidden),
        citations=[_described(each, moves, for_people) for each in cited],
        retrieved=[_described(each, moves, for_people) for each in seen],
        batches=list(origins.values()),
        ratings=rated,
    )


def sync_batches(db: sa.Connection, ids: Collection[str]) -> dict[str, SyncBatch]:
    query = sa.select(batches).where(batches.c.id.in_(ids))
    return {row.id: SyncBatch.model_validate(row) for row in db.execute(query)}


def _as_shown(
    catalog: Catalog, identity: Identity, answer: Recorded, hidden: Sequence[int | None], shown: list[Passage] | None
) -> Recorded:
    """`shown` are the passages whose values the viewer may read, or none for a model."""
    if answer.answer is None or answer.steps is None:
        return answer._replace(steps=[])
    is_tainted = visibility.is_tainted(answer, hidden)
    outline = [Step(step=step["step"], ms=step["ms"]) for step in answer.steps]
    if shown is None and identity.did(answer):
        # The asker's model may get their words neither as typed nor as pseudonyms (see `visibility.typed_by`).
        # So it gets no text that could hold them, whether or not it does: withholding some would tell the same.
        is_quoted = not (is_tainted or by_model(answer.steps))
        return answer._replace(question=None, answer=answer.answer if is_quoted else None, steps=outline)
    typed = visibility.typed_by(catalog, identity, answer)
    return answer._replace(
        question=visibility.question_of(catalog, identity, answer, shown or []),
        answer=None if is_tainted else passages.for_display(answer.answer, shown or [], typed),
        steps=outline if hidden else map_texts(answer.steps, lambda text: vault.restore(text, typed)),
    )


def _described(seen: Used, moves: Mapping[Place, Moved | None], for_people: bool) -> SeenPassage | RemovedPassage:
    stored, score = seen.stored, round(seen.score, 4)
    if seen.passage:
        passage = replace(seen.passage, score=score).result(for_people=for_people)
        return SeenPassage(
            **dict(passage), state=seen.state, citation=seen.citation, moved_to=moves.get(seen.passage.place)
        )
    return RemovedPassage(
        document=stored.name,
        document_id=stored.id,
        version=seen.version,
        batch=stored.batch,
        owner=stored.owner,
        state=seen.state,
        citation=seen.citation,
        score=score,
    )
