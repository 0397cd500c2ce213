"""What a monitor is told."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Literal

import sqlalchemy as sa

from catalog.documents import indexes
from catalog.documents.freshness import is_fresh
from catalog.schema.audit import answers
from catalog.schema.base import now
from catalog.schema.knowledge import documents, sources
from catalog.store import Catalog
from ragtrail.common import space
from ragtrail.common.errors import UnavailableError
from ragtrail.results.serving.server import AnswerCount, Figures, Health, SourceFigures
from retrieval.projection import Projection


def health(catalog: Catalog, projection: Projection) -> Health:
    index: Literal["ok", "missing", "unavailable"]
    try:
        with catalog.read() as db:
            index = "missing" if projection.is_missing(db) else "ok"
    except UnavailableError:
        index = "unavailable"
    is_full = space.is_low(catalog.state)
    return Health(
        status="ok" if index == "ok" and not is_full else "degraded",
        configuration="broken" if catalog.settings_problem else "stale" if catalog.settings_outage else "ok",
        index=index,
        disk="full" if is_full else "ok",
    )


def figures(catalog: Catalog, tenants: Sequence[str]) -> Figures:
    troubled = (documents.c.state == "present") & documents.c.problem.is_not(None)
    by_source, by_status = documents.c["tenant", "source"], answers.c["tenant", "status"]
    counted = sa.select(*by_source, *map(sa.func.count().filter, (indexes.SERVED, troubled))).group_by(*by_source)
    recent = sa.select(*by_status, sa.func.count().label("count")).group_by(*by_status)
    recent = recent.where(answers.c.tenant.in_(tenants), answers.c.time > now() - timedelta(hours=1))
    with catalog.read() as db:
        synced = {(row.tenant, row.name): row.last_success for row in db.execute(sa.select(sources))}
        counts = {(tenant, name): pair for tenant, name, *pair in db.execute(counted)}
        asked = [AnswerCount(**row) for row in db.execute(recent).mappings()]
    found = []
    for name, source in catalog.settings.sources.items():
        if (tenant := source.tenant) in tenants:
            served, problems = counts.get((tenant, name), (0, 0))
            fresh = is_fresh(synced.get((tenant, name)), source.fresh_within)
            found.append(
                SourceFigures(tenant=tenant, source=name, fresh=fresh, documents=served, problem_files=problems)
            )
    return Figures(sources=found, answers_last_hour=asked, is_configuration_broken=bool(catalog.settings_problem))
