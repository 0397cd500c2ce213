"""What the operator must hear about the sources."""

from collections.abc import Iterator

import sqlalchemy as sa

from catalog import notices, rows
from catalog.documents import indexes
from catalog.documents.freshness import is_fresh
from catalog.schema.knowledge import Source, documents, sources
from catalog.settings.sources import SourceSettings
from catalog.store import Catalog
from governance.alerts import delivery


def announce(catalog: Catalog) -> None:
    """Tell the webhook of failed and stale sources, and of whatever else waits in the outbox.

    An incident lasts from one successful sync to the next.
    """
    if not catalog.settings.notify:
        return
    stored = rows.find(catalog, Source)
    for row in stored:
        if (source := catalog.settings.sources.get(row.name)) and source.tenant == row.tenant:
            for kind, message in _troubles(source, row):
                notices.queue(catalog, f"{kind} {row.name} {row.last_success}", row.tenant, kind, message)
    delivery.deliver(catalog)


def _troubles(source: SourceSettings, row: Source) -> Iterator[tuple[str, str]]:
    if row.error:
        yield "sync_failed", f"The sync of source '{row.name}' failed: {row.error}"
    if row.last_success and not is_fresh(row.last_success, source.fresh_within):
        yield "source_stale", f"Source '{row.name}' is stale: its last sync was at {row.last_success:%F %R} UTC."


def retired_sources(catalog: Catalog) -> list[tuple[str, str, int]]:
    """The tenant, name and number of documents of each source that is stored but no longer configured."""
    configured = {(source.tenant, name) for name, source in catalog.settings.sources.items()}
    count = sa.select(sa.func.count()).select_from(documents).where(indexes.SERVED)
    with catalog.read() as db:
        stored = db.execute(sa.select(sources.c.tenant, sources.c.name).order_by(sources.c.name))
        retired = [(tenant, name) for tenant, name in stored if (tenant, name) not in configured]
        counts = [db.scalar(count.filter_by(tenant=tenant, source=name)) for tenant, name in retired]
    return [(tenant, name, count) for (tenant, name), count in zip(retired, counts, strict=True) if count]
