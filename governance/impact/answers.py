"""Which answers a change to a document has put out of date."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple, get_args

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.documents import names, renames
from catalog.schema.agents import Place
from catalog.schema.audit import answer_passages, answer_texts, answers
from catalog.schema.knowledge import Document, documents
from catalog.schema.notices import OutdatedAnswer, outdated_answers
from catalog.store import Catalog
from governance.audit import visibility
from governance.impact import citing, due
from governance.impact.citing import Citing
from governance.impact.describing import Described, Describer
from ragtrail.results.documents import versions as results
from ragtrail.results.governance.audit import State
from retrieval.passages import for_display
from retrieval.versions import state, with_versions

_AT = answer_passages.c


class _Use(NamedTuple):
    """One answer's citing of one document."""

    answer: Citing
    document: Document
    state: State
    outdated: OutdatedAnswer | None


def of_document(
    catalog: Catalog, identity: Identity, name: str, described: int, most: int | None = None
) -> results.DocumentImpact:
    """Every answer that cited a document under any of its names, the out-of-date ones first, and their changes."""
    due.catch_up(catalog)
    with catalog.read() as db:
        identity = identity.with_retired_sources(db)
        document = names.find(catalog.keys, db, identity, name)
        uses = [*_uses(db, identity, document), *_earlier_uses(db, identity, document)]
        report = _report(catalog, db, identity, uses, described, most)
    return results.DocumentImpact(
        **dict(report), document=document.name, version=document.version, state=document.state
    )


def since(catalog: Catalog, identity: Identity, moment: datetime | None, described: int) -> results.RecentImpact:
    """Every answer that a change at or after `moment` has put out of date, however long ago it was given."""
    due.catch_up(catalog)
    lately = sa.select(outdated_answers).where(outdated_answers.c.since >= moment if moment else sa.true())
    uses = []
    with catalog.read() as db:
        identity = identity.with_retired_sources(db)
        changed = documents.c.id.in_(lately.with_only_columns(outdated_answers.c.document))
        for document in rows.find(db, Document, changed, identity.readable()):
            its = lately.with_only_columns(outdated_answers.c.answer).where(outdated_answers.c.document == document.id)
            uses += _uses(db, identity, document, answers.c.id.in_(its))
        return results.RecentImpact(**dict(_report(catalog, db, identity, uses, described, None)), since=moment)


def visible_to(identity: Identity) -> sa.ColumnElement[bool]:
    """Of the answers that cite a document, its owner sees all. This is a condition on answers and documents."""
    if identity.has("auditor"):
        return visibility.visible_to(identity)
    return visibility.visible_to(identity) | (documents.c.owner == identity.user)


def questions(catalog: Catalog, db: sa.Connection, identity: Identity, asked: Sequence[Citing]) -> dict[str, str]:
    """By id. Only their asker sees the values that they typed."""
    found = {each.id: each.question for each in asked if each.question is not None}
    for each in asked:
        if each.question and "<" in each.question and identity.did(each):
            typed = db.scalar(sa.select(answer_texts.c.typed).filter_by(id=each.id))
            found[each.id] = for_display(each.question, (), catalog.keys.unseal_values(typed))
    return found


def _uses(db: sa.Connection, identity: Identity, document: Document, *conditions: sa.ColumnElement[bool]) -> list[_Use]:
    visible = sa.true() if document.owner == identity.user else visibility.visible_to(identity)
    outdated = {row.answer: row for row in rows.find(db, OutdatedAnswer, document=document.id)}
    states = _states(db, document.id)
    return [
        _Use(each, document, _worst([states[place] for place in each.places]), outdated.get(each.id))
        for each in citing.of_document(db, document.id, visible, *conditions)
    ]


def _earlier_uses(db: sa.Connection, identity: Identity, document: Document) -> list[_Use]:
    """Those under its former names."""
    renamed = renames.of_cited(identity.within([document.source]).readable()).c
    former = sa.select(renamed.former).where(renamed.later == document.id, renamed.former != document.id)
    found = [use for each in rows.find(db, Document, documents.c.id.in_(former)) for use in _uses(db, identity, each)]
    return [use if use.outdated else use._replace(state="current") for use in found]


def _states(db: sa.Connection, document: str) -> dict[Place, State]:
    """Many answers cite the same passage, so each is looked at once."""
    places = sa.select(_AT.document, _AT.version, _AT.start, _AT.end).distinct()
    cited = places.where(_AT.document == document, _AT.citation.is_not(None)).subquery()
    found = db.execute(sa.select(cited, state(cited)).select_from(with_versions(cited)))
    return {Place(*place): its for *place, its in found}


def _worst(states: Sequence[State]) -> State:
    return states[0] if len(states) == 1 else max(states, key=get_args(State).index)


def _report(
    catalog: Catalog, db: sa.Connection, identity: Identity, uses: Sequence[_Use], described: int, most: int | None
) -> results.Impact:
    """The first `described` changes, by how many answers cite them, are given word by word."""
    groups, by_answer = defaultdict(list), defaultdict(list)
    for use in uses:
        by_answer[use.answer.id].append(use)
        if use.outdated:
            groups[use.document.id, use.outdated.change].append(use)
    ranked = sorted(groups.items(), key=lambda each: (len(each[1]), each[1][0].answer.time), reverse=True)
    describer = Describer(catalog, db, identity)
    edits = {key: found for key, group in ranked[:described] if (found := describer.of(group[0].answer))}
    order = sorted(by_answer.values(), key=lambda its: (_is_old(its), its[0].answer.time), reverse=True)
    asked = questions(catalog, db, identity, [its[0].answer for its in order[:most]])
    counts = Counter(its[0].answer.user for its in order if _is_old(its))
    return results.Impact(
        cited_by=len(order),
        out_of_date=counts.total(),
        askers=[results.Asker(user=user, answers=count) for user, count in counts.most_common()],
        changes=[_change(group, edits.get(key)) for key, group in ranked],
        answers=[_entry(its, asked, edits) for its in order[:most]],
    )


def _is_old(uses: Sequence[_Use]) -> bool:
    return any(each.outdated or each.state == "erased" for each in uses)


def _entry(
    uses: Sequence[_Use], asked: Mapping[str, str], edits: Mapping[tuple[str, str], Described]
) -> results.AffectedAnswer:
    answer, outdated = uses[0].answer, [each.outdated for each in uses if each.outdated]
    its = [edits[key] for row in outdated if (key := (row.document, row.change)) in edits]
    reasons: list[results.Reason] = [row.reason for row in outdated] or ["deleted"] * _is_old(uses)
    reason = min(reasons, key=get_args(results.Reason).index, default=None)
    return results.AffectedAnswer(
        id=answer.id,
        state=_worst([each.state for each in uses]),
        out_of_date=reason is not None,
        verdict=reason and results.verdict_of(reason),
        reason=reason,
        user=answer.user,
        time=answer.time,
        question=asked.get(answer.id),
        told="\n".join("".join(edit.text for edit in each.edits if edit.kind != "added") for each in its) or None,
        outdated_words=[word for each in its for word in each.repeated_in(answer.answer or "")],
    )


def _change(uses: Sequence[_Use], described: Described | None) -> results.ChangedPassage:
    answer, document, its_state, outdated = uses[0]
    assert outdated
    shown = described.passage.result() if described else None
    return results.ChangedPassage(
        document=shown.display_document if shown else document.name,
        owner=document.owner,
        state=its_state,
        verdict=results.verdict_of(outdated.reason),
        reason=outdated.reason,
        from_=answer.places[0].version,
        to=document.version if its_state == "superseded" else None,
        time=outdated.time,
        heading=shown.display_heading if shown else None,
        edits=described.edits if described else None,
        answers=[each.answer.id for each in uses],
    )
