"""Recording answers, and changing their texts afterwards."""

import json
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.audit import chain
from catalog.database import in_groups, insert
from catalog.erasures.screening import map_texts, screen
from catalog.keys import Keys
from catalog.schema.audit import AnswerText, Referral, answer_passages, answer_texts, answers
from catalog.schema.base import now
from catalog.schema.verified import VerifiedAnswer, VerifiedUse
from catalog.store import Catalog
from catalog.verified import gaps
from ragtrail.common.errors import NotFoundError
from ragtrail.common.text.scrubbed import ScrubbedText, rewritten
from ragtrail.results.questions import Status
from ragtrail.results.steps import Step

UNKNOWN = "There is no such answer; use the id that `ragtrail ask` printed."

_IDS: sa.BindParameter[Sequence[str]] = sa.bindparam("ids")
_STORED = (
    sa.select(answers).where(answers.c.id.in_(_IDS)),
    sa.select(answer_texts).where(answer_texts.c.id.in_(_IDS)),
    sa.select(answer_passages).where(answer_passages.c.answer.in_(_IDS)).order_by(*answer_passages.primary_key),
)


class Seen(NamedTuple):
    """A passage that an answer drew on."""

    document: str
    version: int
    start: int
    end: int
    score: float
    citation: int | None = None


@dataclass(frozen=True, slots=True)
class Record:
    """`typed` is stored encrypted."""

    status: Status
    question: ScrubbedText
    answer: ScrubbedText
    passages: Sequence[Seen]
    steps: Sequence[Step]
    agent: str
    agent_version: int | None = None
    session: str | None = None
    typed: Mapping[str, str] = field(default_factory=dict)
    trace: str = field(default_factory=lambda: secrets.token_hex(16))
    referral: Referral | None = None  # without the answer's id, which is not known yet
    verified: VerifiedAnswer | None = None


def record(catalog: Catalog, identity: Identity, answer: Record) -> str:
    """Store an answer with its audit record, and return its id."""
    answer_id = f"a{secrets.token_hex(6)}"
    row = {name: getattr(answer, name) for name in ("status", "agent", "agent_version", "session", "trace")}
    row |= {"id": answer_id, "tenant": identity.tenant, "user": identity.user, "time": now()}
    typed = catalog.keys.seal_values(answer.typed)
    texts = AnswerText(answer_id, secrets.token_hex(16), answer.question, answer.answer, list(answer.steps), typed)
    passages = [{"answer": answer_id, "rank": rank, **seen._asdict()} for rank, seen in enumerate(answer.passages, 1)]
    with catalog.write() as db:
        db.execute(sa.insert(answers), row)
        if passages:
            db.execute(sa.insert(answer_passages), passages)
        erased = screen(catalog.keys, db, identity.tenant, {seen.document for seen in answer.passages})
        if not erased.blocked:
            texts = _changed(catalog.keys, texts, erased.change(answer.typed)) if erased.mentions else texts
            insert(db, texts)
            _link(db, identity.tenant, answer_id, row["time"], answer)
        stored = digests(catalog.keys, db, [answer_id])
        chain.append_by(catalog.keys, db, identity, "answer", answer_id, answers=stored)
    return answer_id


def _link(db: sa.Connection, tenant: str, answer_id: str, time: datetime, answer: Record) -> None:
    """Add the rows that go when the answer's text does."""
    if answer.referral:
        insert(db, answer.referral._replace(answer=answer_id))
    if answer.status == "refused" or answer.referral:
        gaps.note(db, tenant, answer_id, time, unanswered=True)
    if given := answer.verified:
        source = None if given.document else given.source
        insert(db, VerifiedUse(answer_id, given.id, tenant, source, given.user, given.time))


def tenant_of(catalog: Catalog, answer_id: str) -> str:
    """For the operator, who need not say which tenant an id belongs to."""
    tenant: str | None = catalog.scalar(sa.select(answers.c.tenant).where(answers.c.id == answer_id))
    if tenant is None:
        raise NotFoundError(UNKNOWN)
    return tenant


def by_model(steps: Iterable[Step]) -> bool:
    """A language model may have drawn on any passage that it saw; a quotation draws only on those that it cites."""
    return any(step["step"] == "model" for step in steps)


def record_digests(keys: Keys, db: sa.Connection, tenant: str, ids: Iterable[str], kind: str) -> None:
    """Put the answers' present state into the audit chain. Every legitimate change to an answer ends with this."""
    for group in in_groups(ids):
        chain.append(keys, db, kind, tenant=tenant, user=None, subject="answers", answers=digests(keys, db, group))


def digests(keys: Keys, db: sa.Connection, ids: Sequence[str]) -> dict[str, str]:
    """The salt is in the text row, so once that is deleted a digest confirms no guess at the text."""
    stored = defaultdict(list)
    for query in _STORED:
        for row in db.execute(query, {"ids": ids}).all():
            stored[row[0]].append(tuple(row))
    return {
        answer: keys.digest("answer", json.dumps(its, sort_keys=True, default=str)) for answer, its in stored.items()
    }


def rewrite(
    keys: Keys, db: sa.Connection, tenant: str, ids: Iterable[str], change: Callable[[str], str], kind: str
) -> None:
    """Pass each of the answers' texts through `change`, as a stricter policy or an erasure requires."""
    for group in in_groups(ids):
        stored = rows.find(db, AnswerText, answer_texts.c.id.in_(group))
        if new := [_changed(keys, each, change)._asdict() | {"which": each.id} for each in stored]:
            db.execute(sa.update(answer_texts).where(answer_texts.c.id == sa.bindparam("which")), new)
        record_digests(keys, db, tenant, group, kind)


def with_texts_changed(texts: AnswerText, change: Callable[[str], str]) -> AnswerText:
    question, answer = rewritten(texts.question, change), rewritten(texts.answer, change)
    return texts._replace(question=question, answer=answer, steps=map_texts(texts.steps, change))


def _changed(keys: Keys, texts: AnswerText, change: Callable[[str], str]) -> AnswerText:
    new, typed = with_texts_changed(texts, change), keys.unseal_values(texts.typed)
    kept = {name: value for name, value in typed.items() if name in new.question and change(value) == value}
    return new._replace(typed=keys.seal_values(kept))


def remove_texts(keys: Keys, db: sa.Connection, tenant: str, ids: Iterable[str], kind: str) -> None:
    """The record that these answers were given stays."""
    for group in in_groups(ids):
        db.execute(sa.delete(answer_texts).where(answer_texts.c.id.in_(group)))
        record_digests(keys, db, tenant, group, kind)
