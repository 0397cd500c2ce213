"""A second look at a sample of a source's passages, for personal data that the scrubber missed."""

from collections import defaultdict

import sqlalchemy as sa

from catalog.documents import indexes
from catalog.schema.knowledge import chunks, documents, versions
from catalog.store import Catalog

SAMPLE = 20


def suspects(catalog: Catalog, source: str) -> dict[str, set[str]]:
    """For each document with a suspect passage, the types that it may still hold."""
    settings = catalog.settings.source(source)
    if settings.pii.keeps("all") or not (sample := _sample(catalog, settings.tenant, source)):
        return {}
    from privacy.second_look import suspected

    found: dict[str, set[str]] = defaultdict(set)
    for name, text in sample:
        found[name] |= suspected(text, settings.pii, catalog.settings.models.names)
    return {name: kinds for name, kinds in found.items() if kinds}


def _sample(catalog: Catalog, tenant: str, source: str) -> list[tuple[str, str]]:
    """What the last change brought comes first. Keys are hashes, so their order is random, and the same each time."""
    own = (documents.c.tenant == tenant, documents.c.source == source, indexes.SERVED)
    newest = sa.select(versions.c.batch).select_from(indexes.NEWEST).where(*own).order_by(versions.c.created.desc())
    joined = indexes.NEWEST.join(chunks, chunks.c.content == versions.c.content)
    with catalog.read() as db:
        order = ((versions.c.batch == db.scalar(newest.limit(1))).desc(), chunks.c.key)
        query = sa.select(documents.c.name, chunks.c.text).select_from(joined).where(*own).order_by(*order)
        return [(name, text) for name, text in db.execute(query.limit(SAMPLE))]
