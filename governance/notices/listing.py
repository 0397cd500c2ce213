"""One person's notices, as far as their rights go now."""

from collections.abc import Iterator, Sequence
from itertools import islice

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.schema.audit import answers
from catalog.schema.base import now
from catalog.schema.notices import Notice, notices
from catalog.store import Catalog
from governance.audit import visibility
from governance.audit.visibility import Recorded
from governance.notices import news
from ragtrail.results.owners import notices as results
from retrieval import passages, versions


def page(catalog: Catalog, identity: Identity, *, with_seen: bool, limit: int) -> results.Notices:
    with catalog.read() as db:
        found = list(islice(described(catalog, db, identity, *([] if with_seen else [_UNSEEN])), limit + 1))
    return results.Notices(notices=found[:limit], more=len(found) > limit)


def mark_seen(catalog: Catalog, identity: Identity, ids: Sequence[str]) -> int:
    own = sa.exists().where(answers.c.id == notices.c.answer, _asked_by(identity))
    with catalog.write() as db:
        return db.execute(sa.update(notices).where(notices.c.id.in_(ids), own, _UNSEEN).values(seen=now())).rowcount


def described(
    catalog: Catalog, db: sa.Connection, identity: Identity, *conditions: sa.ColumnElement[bool]
) -> Iterator[results.Notice]:
    """Newest first."""
    query = sa.select(notices).join(answers, answers.c.id == notices.c.answer).where(_asked_by(identity), *conditions)
    for notice in rows.fetch(db, Notice, query.order_by(notices.c.created.desc(), answers.c.time.desc())):
        if told := news.BY_KIND[notice.kind](catalog, db, identity, notice):
            yield _with_answer(catalog, db, identity, notice, told)


_UNSEEN = notices.c.seen.is_(None)


def _asked_by(identity: Identity) -> sa.ColumnElement[bool]:
    return (answers.c.tenant == identity.tenant) & identity.own(answers.c.user, answers.c.time)


def _with_answer(
    catalog: Catalog, db: sa.Connection, identity: Identity, notice: Notice, told: results.News
) -> results.Notice:
    answer = rows.one(db, Recorded, visibility.recorded(identity).where(answers.c.id == notice.answer))
    used = versions.seen_by(catalog, db, identity, answer.id)
    cited = [each.passage for each in used if each.citation and each.passage]
    is_tainted = visibility.is_tainted(answer, (each.citation for each in used if not identity.may_read(each.stored)))
    typed = visibility.typed_by(catalog, identity, answer)
    return results.Notice(
        **dict(told),
        id=notice.id,
        kind=notice.kind,
        time=notice.created,
        seen=notice.seen is not None,
        by_name=told.by and catalog.settings.tenant(identity.tenant).name_of(told.by),
        answer=answer.id,
        asked=answer.time,
        question=visibility.question_of(catalog, identity, answer, cited) or "",
        old=None if is_tainted else passages.for_display(answer.answer or "", cited, typed),
    )
