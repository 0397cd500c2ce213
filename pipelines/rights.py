"""Refreshing a source's rights by themselves. It need not wait for a long sync, and embeds nothing."""

from collections.abc import Iterable
from contextlib import closing

import sqlalchemy as sa

from catalog.access.rules import Rules
from catalog.schema.base import now
from catalog.schema.knowledge import sources
from catalog.store import Catalog
from pipelines.sources.opening import open_with_state
from pipelines.steps import listing, mirroring
from ragtrail.common.errors import describe
from ragtrail.results.documents.sources import Refreshed, RefreshedSource
from retrieval.projection import Projection


def refresh_all(catalog: Catalog, projection: Projection, names: Iterable[str]) -> Refreshed:
    """Those of the sources that have rights, and have been synced."""
    synced = set(catalog.execute(sa.select(sources.c.tenant, sources.c.name).where(sources.c.rights_key != "")))
    chosen = [name for name in names if (catalog.settings.source(name).tenant, name) in synced]
    return Refreshed(sources=[_refresh(catalog, projection, name) for name in chosen])


def _refresh(catalog: Catalog, projection: Projection, name: str) -> RefreshedSource:
    """After a failure, the rights stay as they were until they are too old to be trusted."""
    rules, changed = Rules(catalog.settings, name), 0
    try:
        with listing.lock(catalog, name), closing(open_with_state(catalog, rules)) as source:
            started = now()
            found = listing.survey(catalog, rules, source, check_rules=False)
            changed, error = mirroring.store(catalog, rules, source, found, started).changed, found.shortfall
    except Exception as failure:
        error = describe(failure)
    if error:
        with catalog.write() as db:
            db.execute(sa.update(sources).where(rules.row).values(rights_error=error))
    if changed and (index := projection.current()):
        projection.catch_up(index)
    return RefreshedSource(source=name, changed=changed, error=error)
