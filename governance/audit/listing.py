"""Lists of recorded answers, and the audit log itself, as one person may see them."""

from collections import defaultdict
from collections.abc import Generator, Sequence
from contextlib import closing
from datetime import datetime
from itertools import islice
from typing import NamedTuple

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.audit.answers import UNKNOWN
from catalog.database import in_groups
from catalog.documents import names
from catalog.schema.audit import AuditRecord, answer_passages, answers, audit_log
from catalog.schema.knowledge import documents
from catalog.store import Catalog
from catalog.verified.answers import forbidden_use
from governance.audit import visibility
from governance.audit.searching import Search
from governance.audit.visibility import Recorded
from ragtrail.common.errors import NotFoundError
from ragtrail.common.text.characters import PLACEHOLDER
from ragtrail.results.governance.audit import AuditLog, CitedVersion, LogRecord, PastAnswer, PastAnswers, State
from retrieval import versions
from retrieval.passages import Passage, for_display

_CITED = answer_passages.c.citation.is_not(None)
_NEWEST_FIRST = (answers.c.time.desc(), answers.c.id.desc())
_SCANNED_AT_ONCE = 2000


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
    catalog: Catalog,
    identity: Identity,
    wanted: Filter,
    limit: int,
    before: str | None,
    *,
    for_people: bool = True,
    display: bool = False,
) -> PastAnswers:
    """Newest first. With `display`, other people's answers show the values that their citations do."""
    with catalog.read() as db:
        identity = identity.with_retired_sources(db)
        conditions = _conditions(catalog, db, identity, wanted)
        conditions += [_older_than(db, identity, before)] if before else []
        if wanted.text and wanted.text.strip():
            search = Search(catalog, identity, wanted.text, for_people=for_people)
            with closing(_matching(db, identity, search, conditions, limit + 1)) as ids:
                conditions = [answers.c.id.in_(list(islice(ids, limit + 1)))]
        query = visibility.recorded(identity).where(*conditions).order_by(*_NEWEST_FIRST)
        found = rows.fetch(db, Recorded, query.limit(limit + 1))
        uses = _uses(db, identity, [each.id for each in found[:limit]])
        restored = [each for each in found[:limit] if for_people and (display or identity.did(each))]
        named = [each.id for each in restored if PLACEHOLDER.search(f"{each.question} {each.answer}")]
        shown = {answer: versions.cited_by(catalog, db, identity, answer) for answer in named}
    entries = [_entry(catalog, identity, each, uses[each.id], shown.get(each.id, ())) for each in found[:limit]]
    return PastAnswers(answers=entries, next=entries[-1].id if len(found) > limit else None)


def _matching(
    db: sa.Connection, identity: Identity, search: Search, conditions: Sequence[sa.ColumnElement[bool]], wanted: int
) -> Generator[str, None, None]:
    """The ids of the answers that match, newest first. A withheld text matches nothing."""
    query = visibility.recorded(identity, with_steps=False).where(*conditions, search.condition())
    with db.execute(query.order_by(*_NEWEST_FIRST).execution_options(yield_per=_SCANNED_AT_ONCE)) as result:
        for part in result.partitions():
            batch = list(map(Recorded._make, part))
            search.learn_values(db, batch)
            for group in in_groups(filter(search.matches, batch), wanted):
                withheld = _withheld(db, identity, [each.id for each in group])
                yield from (
                    each.id for each in group if each.id not in withheld or search.matches(each._replace(answer=None))
                )


def _withheld(db: sa.Connection, identity: Identity, ids: Sequence[str]) -> set[str]:
    uses = _uses(db, identity, ids)
    hidden = {answer: [use.citation for use in its if not use.readable] for answer, its in uses.items()}
    drew_on_hidden = answers.c.id.in_([answer for answer in hidden if hidden[answer]])
    suspects = visibility.recorded(identity).where(answers.c.id.in_(ids), drew_on_hidden | forbidden_use(identity))
    found = rows.stream(db, Recorded, suspects)
    return {each.id for each in found if visibility.is_tainted(each, hidden.get(each.id, ()))}


def _conditions(
    catalog: Catalog, db: sa.Connection, identity: Identity, wanted: Filter
) -> list[sa.ColumnElement[bool]]:
    equal = {"user": wanted.user, "status": wanted.status, "agent": wanted.agent, "session": wanted.session}
    found = [answers.c[name] == value for name, value in equal.items() if value is not None]
    found += [answers.c.time >= wanted.since] if wanted.since else []
    found += [answers.c.time < wanted.until] if wanted.until else []
    if wanted.document is not None:
        cited = answer_passages.c.document == names.find(catalog.keys, db, identity, wanted.document).id
        found.append(answers.c.id.in_(sa.select(answer_passages.c.answer).where(cited, _CITED)))
    if wanted.out_of_date:
        its_own = sa.exists().select_from(versions.SEEN).where(answer_passages.c.answer == answers.c.id)
        found.append(its_own.where(_CITED, identity.readable(), versions.OUT_OF_DATE))
    return found


def _older_than(db: sa.Connection, identity: Identity, answer_id: str) -> sa.ColumnElement[bool]:
    moment = db.scalar(sa.select(answers.c.time).where(answers.c.id == answer_id, visibility.visible_to(identity)))
    if moment is None:
        raise NotFoundError(UNKNOWN)
    return sa.and_(answers.c.time <= moment, (answers.c.time < moment) | (answers.c.id < answer_id))


def _uses(db: sa.Connection, identity: Identity, ids: Sequence[str]) -> dict[str, list[_Use]]:
    """Each answer's citations, and whatever forbidden passages it retrieved."""
    at, found = answer_passages.c, defaultdict(list)
    is_old, readable = versions.OUT_OF_DATE, identity.readable()
    query = rows.select(_Use, answer_passages, documents, state=versions.STATE, out_of_date=is_old, readable=readable)
    query = query.select_from(versions.SEEN).where(at.answer.in_(ids), _CITED | ~readable)
    for use in rows.stream(db, _Use, query.order_by(at.citation)):
        found[use.answer].append(use)
    return found


def _entry(
    catalog: Catalog, identity: Identity, answer: Recorded, uses: Sequence[_Use], shown: Sequence[Passage]
) -> PastAnswer:
    cited, hidden = [each for each in uses if each.readable], [each.citation for each in uses if not each.readable]
    withheld = visibility.is_tainted(answer, hidden)
    text = None if withheld else answer.answer
    text = text and for_display(text, shown, visibility.typed_by(catalog, identity, answer))
    return PastAnswer(
        **answer._replace(question=visibility.question_of(catalog, identity, answer, shown), answer=text)._asdict(),
        citations=[CitedVersion(document=each.name, version=each.version, state=each.state) for each in cited],
        out_of_date=any(each.out_of_date for each in cited),
        withheld=withheld,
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
