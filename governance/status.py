"""The state of each source, counted over the documents that the viewer may read."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from catalog import alerts, rows
from catalog.access import readers
from catalog.access.identity import Identity, readers_of
from catalog.access.rules import Rules
from catalog.agents import chats
from catalog.documents import indexes, overview
from catalog.notices import outbox
from catalog.schema.knowledge import Batch, Source, batches, contents, documents, sources, versions
from catalog.store import Catalog
from governance import synced_rights
from ragtrail.results.documents.status import Problem, ReaderRule, SourceStatus, SourceSummary
from retrieval.likeness import near_groups


class _File(NamedTuple):
    id: str
    name: str
    problem: str | None
    outdated: bool
    version: int | None
    content: str | None
    pii: dict[str, int] | None
    sketch: bytes | None


_FILES = (
    rows.select(_File, documents, versions, contents)
    .select_from(documents.outerjoin(versions, indexes.NEWEST.onclause).outerjoin(contents))
    .where(documents.c.state == "present")
    .order_by(documents.c.name)
)


def status(catalog: Catalog, identity: Identity) -> list[SourceStatus]:
    summaries = overview.summaries(catalog, identity)
    with catalog.read() as db:
        return [_status(catalog, db, identity, each) for each in summaries]


def _status(catalog: Catalog, db: sa.Connection, identity: Identity, summary: SourceSummary) -> SourceStatus:
    name = summary.name
    stored = rows.first(db, Source, sa.select(sources).filter_by(tenant=identity.tenant, name=name))
    files = rows.fetch(db, _File, _FILES.where(identity.within([name]).readable()))
    served = [each for each in files if each.version]
    duplicates, near_duplicates = _duplicates(served)
    found = SourceStatus(
        **dict(summary),
        tenant=identity.tenant,
        ownerless=catalog.settings.is_ownerless(name),
        system=stored.system if stored else None,
        schedule=catalog.settings.sources[name].schedule,
        last_attempt=stored.last_attempt if stored else None,
        failing=bool(stored and stored.error),
        coverage=round(sum(not each.outdated for each in served) / len(files), 4) if files else None,
        problems=[
            Problem(
                document=each.name,
                document_id=each.id,
                reason=each.problem,
                partly_read=bool(each.version and not each.outdated),
            )
            for each in files
            if each.problem
        ],
        outdated=[each.name for each in served if each.outdated],
        pii=_personal_data(served),
        duplicates=duplicates,
        near_duplicates=near_duplicates,
    )
    return _for_the_operator(catalog, db, found, stored) if identity.is_operator else found


def _for_the_operator(catalog: Catalog, db: sa.Connection, found: SourceStatus, stored: Source | None) -> SourceStatus:
    rules = Rules(catalog.settings, found.name)
    batch = rows.first(db, Batch, sa.select(batches).filter_by(id=stored.last_batch)) if stored else None
    more = {
        "error": stored and stored.error,
        "excluded": batch.steps.get("files", {}).get("excluded", {}) if batch else {},
        "held": [each.name for each in readers.held(catalog.keys, db, rules)],
        "readers": list(readers_of(rules.source)),
        "rules": [ReaderRule.model_validate(rule) for rule in rules.source.rules],
        "empty_groups": rules.empty_groups,
    }
    if stored and stored.rights_key:
        listed = ["everyone"] if rules.source.readers is None else more["readers"]
        return found.model_copy(update=more | {"readers": listed, "rights": synced_rights.status(catalog, db, stored)})
    return found.model_copy(update=more)


def _personal_data(served: Sequence[_File]) -> dict[str, int]:
    counts = Counter[str]()
    for each in served:
        counts.update(each.pii)
    return dict(counts.most_common())


def _duplicates(served: Sequence[_File]) -> tuple[list[list[str]], list[list[str]]]:
    """The names in each group of exact copies, and in each of near ones."""
    copies: dict[tuple[str | None, bytes], list[str]] = defaultdict(list)
    for each in served:
        if each.sketch:
            copies[each.content, each.sketch].append(each.name)
    distinct, near = list(copies.values()), near_groups([sketch for _, sketch in copies])
    exact = [names for names in distinct if len(names) > 1]
    return exact, [[name for position in group for name in distinct[position]] for group in near]


def operator_notices(catalog: Catalog, tenants: Collection[str], *, beyond_tenants: bool) -> list[str]:
    """What lies outside the configured sources. Former tenants, Nacos and the webhook are `beyond_tenants`."""
    found = [
        f"Source '{name}' of tenant '{tenant}' has left ragtrail.yaml. Its {count:,} documents are not served, "
        "but stay stored for audits."
        for tenant, name, count in _retired_sources(catalog)
        if tenant in tenants or (beyond_tenants and tenant not in catalog.settings.tenant_names)
    ]
    for name, channel in catalog.settings.channels.configured.items():
        if catalog.settings.choose_tenant(channel.tenant) in tenants and (trouble := chats.trouble(catalog, name)):
            found.append(f"A server could not connect to the {name} channel {trouble}")
    for tenant in tenants:
        if unsent := outbox.problems(catalog, tenant):
            found.append(f"{len(unsent):,} notices of tenant '{tenant}' wait for a chat platform: {unsent[-1]}")
    if beyond_tenants and (outage := catalog.settings_outage):
        found.append(f"{outage} The last copy of the settings stays in force.")
    if beyond_tenants and (waiting := alerts.undelivered(catalog)):
        found.append(f"{len(waiting):,} messages wait for the webhook: {waiting[-1]}.")
    return found


def _retired_sources(catalog: Catalog) -> list[tuple[str, str, int]]:
    """The tenant, name and number of documents of each source that is stored but no longer configured."""
    retired = (row for row in rows.find(catalog, Source) if not catalog.settings.has_source(row.tenant, row.name))
    served = sa.select(sa.func.count()).select_from(documents).where(indexes.SERVED)
    return [
        (row.tenant, row.name, count)
        for row in sorted(retired, key=lambda row: row.name)
        if (count := catalog.scalar(served.filter_by(tenant=row.tenant, source=row.name)))
    ]
