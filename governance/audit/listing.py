"""Lists of recorded answers, and the audit log itself, as one person may see them."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.audit.answers import UNKNOWN
from catalog.documents import names
from catalog.schema.audit import AuditRecord, answer_passages, answer_texts, answers, audit_log
from catalog.schema.knowledge import documents
from catalog.store import Catalog
from governance.audit import visibility
from governance.audit.visibility import Recorded
from privacy import vault
from privacy.scrubber import tenant_policy
from ragtrail.common.errors import NotFoundError
from ragtrail.common.text.characters import PLACEHOLDER
from ragtrail.results.audit import AuditLog, CitedVersion, LogRecord, PastAnswer, PastAnswers, State
from retrieval import versions
from retrieval.passages import Passage, for_display

_CITED = answer_passages.c.citation.is_not(None)


class Filter(NamedTuple):
    user: str | None = None
    status: str | None = None
    agent: str | None = None
    session: str | None = None
    document: str | None = None
    text: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    out_of_date: bool = False


class _Use(NamedTuple):
    answer: str
    citation: int | None
    version: int
    name: str
    state: State
    out_of_date: bool
    readable: bool


def page(
    catalog: Catalog, identity: Identity, wanted: Filter, limit: int, before: str | None, *, for_people: bool = True
) -> PastAnswers:
    """Newest first."""
    with catalog.read() as db:
        identity = identity.with_retired_sources(db)
        query = visibility.recorded(identity).where(*_conditions(catalog, db, identity, wanted))
        query = query.where(_older_than(db, identity, before)) if before else query
        found = rows.fetch(db, Recorded, query.order_by(answers.c.time.desc(), answers.c.id.desc()).limit(limit + 1))
        uses = _uses(db, identity, [each.id for each in found[:limit]])
        own = [each for each in found[:limit] if for_people and identity.did(each)]
        named = [each.id for each in own if PLACEHOLDER.search(f"{each.question} {each.answer}")]
        shown = {answer: versions.cited_by(catalog, db, identity, answer) for answer in named}
    entries = [_entry(catalog, identity, each, uses[each.id], shown.get(each.id, ())) for each in found[:limit]]
    return PastAnswers(answers=entries, next=entries[-1].id if len(found) > limit else None)


def _conditions(
    catalog: Catalog, db: sa.Connection, identity: Identity, wanted: Filter
) -> list[sa.ColumnElement[bool]]:
    equal = {"user": wanted.user, "status": wanted.status, "agent": wanted.agent, "session": wanted.session}
    found = [answers.c[name] == value for name, value in equal.items() if value is not None]
    found += [answers.c.time >= wanted.since] if wanted.since else []
    found += [answers.c.time < wanted.until] if wanted.until else []
    found += [_mentioning(catalog, identity, wanted.text.strip())] if wanted.text else []
    if wanted.document is not None:
        cited = answer_passages.c.document == names.find(catalog.keys, db, identity, wanted.document).id
        found.append(answers.c.id.in_(sa.select(answer_passages.c.answer).where(cited, _CITED)))
    if wanted.out_of_date:
        found.append(_drew_on(_CITED, identity.readable(), versions.out_of_date(answer_passages, identity)))
    return found


def _drew_on(*conditions: sa.ColumnElement[bool]) -> sa.Exists:
    return sa.exists().select_from(versions.SEEN).where(answer_passages.c.answer == answers.c.id, *conditions)


def _mentioning(catalog: Catalog, identity: Identity, text: str) -> sa.ColumnElement[bool]:
    """A name or number is sought as its pseudonym too. An answer that may be withheld is not searched."""
    kinds = tenant_policy(catalog.settings, identity.tenant).types
    forms = [vault.Value.of(catalog.keys, identity.tenant, kind, text).pseudonym()[:-1] for kind in kinds]

    def holds(column: sa.ColumnElement[str]) -> sa.ColumnElement[bool]:
        as_pseudonym = column.contains("<") & sa.or_(*(column.contains(form, autoescape=True) for form in forms))
        return column.icontains(text, autoescape=True) | as_pseudonym

    return holds(answer_texts.c.question) | (holds(answer_texts.c.answer) & ~_drew_on(~identity.readable()))


def _older_than(db: sa.Connection, identity: Identity, answer_id: str) -> sa.ColumnElement[bool]:
    moment = db.scalar(sa.select(answers.c.time).where(answers.c.id == answer_id, visibility.visible_to(identity)))
    if moment is None:
        raise NotFoundError(UNKNOWN)
    return sa.and_(answers.c.time <= moment, (answers.c.time < moment) | (answers.c.id < answer_id))


def _uses(db: sa.Connection, identity: Identity, ids: Sequence[str]) -> dict[str, list[_Use]]:
    """Each answer's citations, and whatever forbidden passages it retrieved."""
    at, found = answer_passages.c, defaultdict(list)
    is_old, readable = versions.out_of_date(answer_passages, identity), identity.readable()
    query = rows.select(_Use, answer_passages, documents, state=versions.STATE, out_of_date=is_old, readable=readable)
    query = query.select_from(versions.SEEN).where(at.answer.in_(ids), _CITED | ~readable)
    for use in rows.stream(db, _Use, query.order_by(at.citation)):
        found[use.answer].append(use)
    return found


def _entry(
    catalog: Catalog, identity: Identity, answer: Recorded, uses: Sequence[_Use], shown: Sequence[Passage]
) -> PastAnswer:
    cited, hidden = [each for each in uses if each.readable], [each.citation for each in uses if not each.readable]
    text = None if visibility.is_tainted(answer, hidden) else answer.answer
    text = text and for_display(text, shown, visibility.typed_by(catalog, identity, answer))
    return PastAnswer(
        **answer._replace(question=visibility.question_of(catalog, identity, answer, shown), answer=text)._asdict(),
        citations=[CitedVersion(document=each.name, version=each.version, state=each.state) for each in cited],
        out_of_date=any(each.out_of_date for each in cited),
        withheld=bool(hidden),
    )


def log_page(catalog: Catalog, identity: Identity, only: Filter, limit: int, before: int | None) -> AuditLog:
    """Newest first: a user's own records, or for an auditor the tenant's. Only the user and the times filter."""
    at = audit_log.c
    wanted = [at.tenant == identity.tenant, sa.true() if identity.has("auditor") else identity.own(at.user, at.time)]
    wanted += [at.user == only.user] if only.user else []
    wanted += [at.time >= only.since] if only.since else []
    wanted += [at.time < only.until] if only.until else []
    wanted += [] if before is None else [at.number < before]
    query = sa.select(audit_log).where(*wanted).order_by(at.number.desc())
    found = rows.fetch(catalog, AuditRecord, query.limit(limit + 1))
    # The details may count or identify documents, whoever may read them.
    hidden = {} if identity.is_operator else {"details": None}
    records = [LogRecord.model_validate(each._asdict() | hidden) for each in found[:limit]]
    return AuditLog(records=records, next=str(records[-1].number) if len(found) > limit else None)
