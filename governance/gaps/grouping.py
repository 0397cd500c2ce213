"""Grouping questions by meaning. Each is grouped once, when gaps are next wanted."""

import secrets
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from agent.verified import matching, vectors
from agent.verified.matching import Candidate, Wording
from agent.verified.vectors import QuestionVectors
from catalog import rows
from catalog.database import in_groups, insert
from catalog.schema.audit import answer_texts
from catalog.schema.verified import Gap, gap_questions, gaps
from catalog.store import Catalog
from governance.gaps.visibility import IS_OPEN
from ragtrail.common.text.scrubbed import ScrubbedText

_AT_ONCE = 32


class Known(NamedTuple):
    id: str
    question: ScrubbedText
    vector: bytes


class _Waiting(NamedTuple):
    answer: str
    question: ScrubbedText


def catch_up(catalog: Catalog, tenant: str, most: int | None = None) -> None:
    """Group the newest questions that wait: so many at most, or all."""
    embedder = QuestionVectors(catalog)
    outdated = (gaps.c.tenant == tenant) & (gaps.c.model != embedder.model)
    if catalog.scalar(sa.select(sa.exists().where(outdated))):
        with catalog.write() as db:
            db.execute(sa.delete(gaps).where(outdated))
    while _waiting(catalog, tenant, 1):
        with catalog.lock("gaps"):  # or two requests would each make a group for one question
            _group(catalog, tenant, embedder, _waiting(catalog, tenant, most or _AT_ONCE))
        if most:
            return


def known(catalog: Catalog, tenant: str, model: str) -> list[Known]:
    query = rows.select(Known, gaps, answer_texts).select_from(gaps.join(answer_texts))
    return rows.fetch(catalog, Known, query.where(gaps.c.tenant == tenant, gaps.c.model == model))


def _waiting(catalog: Catalog, tenant: str, most: int) -> list[_Waiting]:
    at = gap_questions.c
    query = rows.select(_Waiting, gap_questions, answer_texts).select_from(gap_questions.join(answer_texts))
    query = query.where(at.gap.is_(None), at.tenant == tenant, IS_OPEN).order_by(at.time.desc())
    return rows.fetch(catalog, _Waiting, query.limit(most))


def _group(catalog: Catalog, tenant: str, embedder: QuestionVectors, waiting: Sequence[_Waiting]) -> None:
    by_wording: dict[ScrubbedText, list[str]] = defaultdict(list)
    for each in waiting:
        by_wording[each.question].append(each.answer)
    if not by_wording:
        return
    groups, embedded = known(catalog, tenant, embedder.model), embedder.of(list(by_wording))
    stored = np.vstack([vectors.unpacked([each.vector for each in groups], embedded.shape[1]), embedded])
    judge = matching.Judge(catalog, tenant, embedder)
    new, members = dict[ScrubbedText, Gap](), defaultdict[str, list[str]](list)
    for (question, answers), vector in zip(by_wording.items(), embedded, strict=True):
        near = vectors.nearest(stored[: len(groups)], vector, matching.CANDIDATES)
        candidates = [Candidate(Wording(groups[row].question, {}), cosine) for row, cosine in near]
        if (place := judge.best(Wording(question, {}), candidates, matching.GROUPS)) is not None:
            gap = groups[near[place][0]].id
        else:
            gap, stored[len(groups)] = f"g{secrets.token_hex(6)}", vector
            new[question] = Gap(gap, tenant, answers[0], embedder.model, vectors.packed(vector))
            groups.append(Known(gap, question, new[question].vector))
        members[gap] += answers
    with catalog.write() as db:
        _save(db, new, members)


def _save(db: sa.Connection, new: Mapping[ScrubbedText, Gap], members: Mapping[str, Sequence[str]]) -> None:
    """An erasure may have come in between. The questions that it touched go on waiting."""
    texts = sa.select(answer_texts.c.id, answer_texts.c.question)
    stored = set(map(tuple, db.execute(texts.where(answer_texts.c.id.in_([each.answer for each in new.values()])))))
    for question, gap in new.items():
        if (gap.answer, question) in stored:
            insert(db, gap)
    for gap_id in db.scalars(sa.select(gaps.c.id).where(gaps.c.id.in_(members))).all():
        for group in in_groups(members[gap_id]):
            db.execute(sa.update(gap_questions).where(gap_questions.c.answer.in_(group)).values(gap=gap_id))
