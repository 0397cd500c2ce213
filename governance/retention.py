"""Removing text whose time is up. A wrong clock must not make text look old."""

import logging
from collections import Counter
from collections.abc import Collection
from datetime import datetime, timedelta

import sqlalchemy as sa

from catalog import facts
from catalog.audit import chain
from catalog.database import in_groups, insert_new
from catalog.documents import indexes
from catalog.erasures import pending_rewrites
from catalog.schema.base import now
from catalog.schema.erasure import removed_sources
from catalog.schema.knowledge import documents, sources, versions
from catalog.store import Catalog
from pipelines.indexing import housekeeping

#: A step that is believed at once: the clock may have moved this far since the last sync.
_STEP = timedelta(days=2)
#: A longer one is believed when a sync at least this much later finds the clock still running from there.
_PROBATION = timedelta(days=1)

_BELIEVED, _DOUBTED = "clock believed", "clock doubted"


def apply(catalog: Catalog) -> Counter[str]:
    """Count what went, by kind. When nothing is due, that takes a few queries."""
    periods, present, counts = catalog.settings.retention, read_clock(catalog), Counter[str]()
    _note_removed_sources(catalog)
    if not (periods.versions or periods.answers or periods.memories):
        return counts
    if now() - present > _STEP:
        logging.getLogger("ragtrail").warning(
            "The clock has leapt ahead since %s. In case it is wrong, retention goes by that day until a sync a day "
            "or more from now.",
            present.date(),
        )

    def cutoff(period: timedelta | None) -> datetime | None:
        return present - period if period else None

    for tenant in sorted({*catalog.settings.tenant_names, *catalog.scalars(sa.select(sources.c.tenant))}):
        counts.update(_remove(catalog, tenant, cutoff(periods.answers), cutoff(periods.memories or periods.answers)))
        if before := cutoff(periods.versions):
            _end_removed_sources(catalog, tenant, before)
            counts.update(_expire_versions(catalog, tenant, before))
    if counts:
        pending_rewrites.clear_deleted(catalog)
    return counts


def _remove(
    catalog: Catalog, tenant: str, answers: datetime | None, memories: datetime | None, gone: Collection[str] = ()
) -> dict[str, int]:
    from governance.text_removal import contract, remove  # most knowledge bases keep everything

    return remove(catalog, contract.Expiry(tenant, answers, memories, gone), carry_out=True)


def _note_removed_sources(catalog: Catalog) -> None:
    with catalog.write() as db:
        noted = {(row.tenant, row.name) for row in db.execute(sa.select(removed_sources))}
        for tenant, name in db.execute(sa.select(sources.c.tenant, sources.c.name)).all():
            if not catalog.settings.has_source(tenant, name):
                insert_new(db, removed_sources, [{"tenant": tenant, "name": name, "since": now()}])
            elif (tenant, name) in noted:
                db.execute(sa.delete(removed_sources).filter_by(tenant=tenant, name=name))


def _end_removed_sources(catalog: Catalog, tenant: str, cutoff: datetime) -> None:
    """Their documents count as deleted when the source left, but not before their text is due: it may come back."""
    long_gone = sa.select(removed_sources).where(removed_sources.c.tenant == tenant, removed_sources.c.since < cutoff)
    with catalog.write() as db:
        for source in db.execute(long_gone).all():
            present = sa.update(documents).filter_by(tenant=tenant, source=source.name, state="present")
            ids = db.scalars(present.values(state="deleted", problem=None).returning(documents.c.id)).all()
            for group in in_groups(ids):
                newest = sa.update(versions).where(versions.c.document.in_(group), versions.c.ended.is_(None))
                db.execute(newest.values(ended=source.since))
                indexes.enqueue(db, group)


def _expire_versions(catalog: Catalog, tenant: str, cutoff: datetime) -> dict[str, int]:
    due = (versions.c.ended < cutoff) & versions.c.content.is_not(None)
    is_last = (documents.c.state == "deleted") & (documents.c.version == versions.c.number)
    query = sa.select(documents.c.id, is_last.label("is_last")).join(versions).where(due, documents.c.tenant == tenant)
    if not (rows := catalog.execute(query).all()):
        return {}
    counts = _remove(catalog, tenant, None, None, {row.id for row in rows if row.is_last})
    with catalog.write() as db:
        for group in in_groups({row.id for row in rows}):
            db.execute(sa.update(versions).where(due, versions.c.document.in_(group)).values(content=None, url=None))
        housekeeping.sweep(db)
        chain.append(catalog.keys, db, "retention", tenant=tenant, user=None, subject="versions", count=len(rows))
    return counts | {"versions": len(rows)}


def read_clock(catalog: Catalog) -> datetime:
    """Note what the clock says, and return the latest time to believe: that or, after a leap, the time before it."""
    with catalog.write() as db:
        known, moment = facts.read(db), now()
        noted = {name: datetime.fromisoformat(known[name]) for name in (_BELIEVED, _DOUBTED) if name in known}
        believed = noted.get(_BELIEVED) or db.scalar(sa.select(sa.func.max(sources.c.last_success))) or moment
        doubted = noted.get(_DOUBTED)
        if doubted and moment >= doubted + _PROBATION:
            believed, doubted = doubted, None
        if moment <= believed + _STEP:
            believed, doubted = moment, None
        else:
            doubted = min(doubted or moment, moment)
        facts.put(db, _BELIEVED, believed.isoformat())
        facts.put(db, _DOUBTED, doubted.isoformat() if doubted else None)
    return believed
