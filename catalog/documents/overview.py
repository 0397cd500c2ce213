"""The plain facts of each source, counted over the documents that the viewer may read."""

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.documents.freshness import is_fresh
from catalog.documents.indexes import SERVED
from catalog.schema.knowledge import Source, documents
from catalog.store import Catalog
from ragtrail.results.documents.status import SourceSummary


def summaries(catalog: Catalog, identity: Identity) -> list[SourceSummary]:
    """A user sees only their own sources, and those in which they may read something."""
    at, settings = documents.c, catalog.settings.sources
    counts = sa.select(at.source, sa.func.count().filter(SERVED)).where(identity.readable(), at.state == "present")
    counts = counts.where(at.version.is_not(None) | at.problem.is_not(None)).group_by(at.source)
    with catalog.read() as db:
        served = dict(db.execute(counts).all())
        synced = {row.name: row.last_success for row in rows.find(db, Source, tenant=identity.tenant)}
    return [
        SourceSummary(
            name=name,
            description=settings[name].description,
            owner=settings[name].owner,
            documents=served.get(name, 0),
            last_sync=synced.get(name),
            fresh=is_fresh(synced.get(name), settings[name].fresh_within),
        )
        for name in identity.sources
        if identity.is_operator or name in served or f"user:{settings[name].owner}" in identity.principals
    ]
