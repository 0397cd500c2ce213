"""Lineage as OpenLineage run events. They hold scrubbed names, ids and times, and no text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from uuid import NAMESPACE_URL, uuid5

import sqlalchemy as sa
from pydantic import JsonValue

from catalog.access.identity import Identity
from catalog.schema.knowledge import batches, documents, versions
from catalog.store import Catalog
from ragtrail.results.governance.audit import SyncBatch
from ragtrail.results.governance.lineage import AnswerLineage, DocumentLineage

Event = dict[str, JsonValue]
Dataset = dict[str, JsonValue]

_PRODUCER = "urn:ragtrail"
_EVENT = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent"
_VERSION = "https://openlineage.io/spec/facets/1-0-1/DatasetVersionDatasetFacet.json#/$defs/DatasetVersionDatasetFacet"
_OWNERSHIP = "https://openlineage.io/spec/facets/1-0-1/OwnershipDatasetFacet.json#/$defs/OwnershipDatasetFacet"


def of_document(lineage: DocumentLineage) -> list[Event]:
    """The syncs that made its versions."""
    made = {
        each.batch: [_dataset(lineage.tenant, lineage.document, each.version, lineage.owner)]
        for each in reversed(lineage.versions)
    }
    return [event for batch, outputs in made.items() for event in _sync(lineage.tenant, batch, outputs)]


def of_answer(lineage: AnswerLineage) -> list[Event]:
    """The syncs that made what it cites, and then the answer itself."""
    tenant, made = lineage.tenant, defaultdict[SyncBatch, dict[str, Dataset]](dict)
    for each in lineage.citations:
        made[each.batch][each.document] = _dataset(tenant, each.document, each.version, each.owner)
    syncs = [event for batch, outputs in made.items() for event in _sync(tenant, batch, [*outputs.values()])]
    inputs = [dataset for outputs in made.values() for dataset in outputs.values()]
    answer = _named(tenant, f"answers/{lineage.id}")
    return syncs + _run(tenant, f"agent.{lineage.agent}", lineage.id, lineage.time, lineage.time, inputs, [answer])


def of_tenant(catalog: Catalog, identity: Identity) -> Iterator[Event]:
    """Every sync that made a version of a document that the viewer may read."""
    query = sa.select(versions.c.batch, documents.c.name, versions.c.number, documents.c.owner).join(documents)
    outputs, tenant = defaultdict(list), identity.tenant
    with catalog.read() as db:
        for batch, *version in db.execute(query.where(identity.with_retired_sources(db).readable())):
            outputs[batch].append(version)
        runs = sa.select(batches).where(batches.c.tenant == tenant, batches.c.id.in_(sa.select(versions.c.batch)))
        runs = runs.order_by(batches.c.started)
        found = [SyncBatch.model_validate(row) for row in db.execute(runs) if row.id in outputs]
    for batch in found:
        yield from _sync(tenant, batch, [_dataset(tenant, *version) for version in outputs[batch.id]])


def _namespace(tenant: str) -> str:
    return f"ragtrail://{tenant}"


def _named(tenant: str, name: str) -> Dataset:
    return {"namespace": _namespace(tenant), "name": name}


def _dataset(tenant: str, name: str, version: int, owner: str) -> Dataset:
    facets: JsonValue = {
        "version": {"_producer": _PRODUCER, "_schemaURL": _VERSION, "datasetVersion": str(version)},
        "ownership": {"_producer": _PRODUCER, "_schemaURL": _OWNERSHIP, "owners": [{"name": f"user:{owner}"}]},
    }
    return _named(tenant, name) | {"facets": facets}


def _sync(tenant: str, batch: SyncBatch, made: Sequence[Dataset]) -> list[Event]:
    origin = _named(tenant, f"sources/{batch.source}")
    return _run(tenant, f"sync.{batch.source}", batch.id, batch.started, batch.finished, [origin], made)


def _run(
    tenant: str,
    job: str,
    run: str,
    started: datetime,
    finished: datetime | None,
    inputs: Sequence[Dataset],
    outputs: Sequence[Dataset],
) -> list[Event]:
    def event(kind: str, time: datetime, made: Sequence[Dataset]) -> Event:
        return {
            "eventType": kind,
            "eventTime": time.isoformat(),
            "producer": _PRODUCER,
            "schemaURL": _EVENT,
            "run": {"runId": str(uuid5(NAMESPACE_URL, f"{_namespace(tenant)}/{run}"))},
            "job": _named(tenant, job),
            "inputs": [*inputs],
            "outputs": [*made],
        }

    return [event("START", started, []), *([event("COMPLETE", finished, outputs)] if finished else [])]
