"""Checking that nothing stored is damaged or has been tampered with."""

import sqlalchemy as sa

from catalog.database import count, in_groups
from catalog.documents import indexes
from catalog.schema.audit import answers, audit_log
from catalog.schema.knowledge import contents, vectors
from catalog.store import Catalog
from governance.verification import personal_data, tampering
from governance.verification.index import damaged_vectors, index_problems
from pipelines.indexing import housekeeping, rebuilding
from ragtrail.common import progress
from ragtrail.results.governance.upkeep import Checked, Verification
from retrieval.projection import Projection


def verify(catalog: Catalog, projection: Projection, *, repair: bool = False) -> Verification:
    """It covers every tenant. A repair can mend the index, but never the record."""
    with catalog.read() as db, progress.task("Checking the catalog"):
        problems = tampering.problems(catalog.keys, db)
        checked = Checked(audit_records=count(db, audit_log), answers=count(db, answers), texts=count(db, contents))
    before = after = _repairable_problems(catalog, projection)
    if repair:
        _repair(catalog, projection)
        after = _repairable_problems(catalog, projection)
    repaired = [problem for problem in before if problem not in after]
    warnings = [] if problems else _warnings(catalog)
    if catalog.settings.kafka and catalog.settings.kafka.events:
        from governance.kafka import rollbacks

        with progress.task("Comparing the audit log with Kafka"):
            lost, doubts = rollbacks.findings(catalog)
        problems, warnings = problems + lost, warnings + doubts
    problems += after
    return Verification(ok=not problems, problems=problems, repaired=repaired, warnings=warnings, checked=checked)


def _warnings(catalog: Catalog) -> list[str]:
    with progress.task("Looking for personal data in a sample"):
        found = (
            each for source in catalog.settings.sources for each in personal_data.suspects(catalog, source).items()
        )
        return [f"{name} may still hold personal data: {', '.join(sorted(kinds))}." for name, kinds in found]


def _repairable_problems(catalog: Catalog, projection: Projection) -> list[str]:
    with catalog.read() as db:
        damaged = sum(1 for _ in damaged_vectors(db))
    if damaged:
        return [f"The catalog has {damaged:,} damaged vector{'s' * (damaged > 1)}."]
    return index_problems(catalog, projection, with_vectors=True)


def _repair(catalog: Catalog, projection: Projection) -> None:
    with catalog.read() as db:
        damaged = [(row.key, row.model) for row in damaged_vectors(db)]
        is_unbuilt = indexes.is_unbuilt(db)
    for group in in_groups(damaged):  # a rebuild embeds what has no vector
        with catalog.write() as db:
            db.execute(sa.delete(vectors).where(sa.tuple_(vectors.c.key, vectors.c.model).in_(group)))
    if is_unbuilt:
        rebuilding.rebuild(catalog, projection)
    housekeeping.purge(catalog, projection)
