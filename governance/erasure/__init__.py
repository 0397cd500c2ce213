"""Erasing a document, a person or a user's history, for good.

An erasure is first recorded, as keyed digests by which to recognise what goes, and then carried out from that record
alone. So the same code finishes one that was interrupted, and repeats one on a catalog restored from before it.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

import sqlalchemy as sa

from catalog.access.identity import Identity
from catalog.audit import chain
from catalog.documents import names, tenancy
from catalog.erasures import record_folder, records
from catalog.schema.base import now
from catalog.schema.erasure import Erasure, Marks, erasures
from catalog.store import Catalog
from governance.erasure import documents, leftovers, receipt, subjects, users
from governance.erasure.receipt import Extent
from governance.erasure.subjects import Sieves
from governance.text_removal import rewriting
from pipelines.indexing import housekeeping
from pipelines.tables import updating
from ragtrail.common.errors import NotFoundError, RagtrailError, UsageError, describe
from ragtrail.results.governance.upkeep import ErasureKind, Receipt
from retrieval.projection import Projection


class Target(NamedTuple):
    """Exactly one of these."""

    document: str | None = None
    subject: Sequence[str] = ()  # a person's names and numbers
    user: str | None = None


class _Plan(NamedTuple):
    tenant: str
    kind: ErasureKind
    marks: Marks
    sieves: Sieves = Sieves()


def erase(catalog: Catalog, projection: Projection, identity: Identity, target: Target, *, confirmed: bool) -> Receipt:
    """Return a receipt; or, unless `confirmed`, what would go."""
    identity.require("admin", "Erasing")
    if (target.document is not None) + bool(target.subject) + (target.user is not None) != 1:
        raise UsageError("Say what to erase with exactly one of --document, --subject and --user.")
    resume(catalog)
    identity = identity.with_retired_sources(catalog)
    plan, former = _plan(catalog, identity, target), list(_in_former_tenants(catalog, identity, target))
    left = leftovers.of(catalog, plan.tenant, plan.marks, target.subject)
    told = partial(receipt.describe, identity, plan.kind, left, [each.tenant for each in former])
    if not confirmed:
        return told(_reach(catalog, plan, carry_out=False))
    recorded: dict[str, _Plan] = {}
    with _saying_what_stands(recorded):
        with rewriting.lock(catalog):
            for each in (plan, *former):
                recorded[records.begin(catalog, each.tenant, each.kind, each.marks)] = each
            done = _carry_out_all(catalog, recorded, identity.user)
        rewritten = housekeeping.finish_purge(catalog, projection).files_rewritten
    record, extent = done[next(iter(recorded))]
    return told(extent, record, files_rewritten=rewritten)


def resume(catalog: Catalog) -> int:
    """Carry out the erasures that are unfinished in this catalog, and count them. The files are then due a purge."""
    if not (waiting := record_folder.reconcile(catalog).unfinished):
        return 0
    with _saying_what_stands([each.id for each in waiting]), rewriting.lock(catalog):
        return len(_carry_out_all(catalog, {}, None))


@contextmanager
def _saying_what_stands(recorded: Collection[str]) -> Iterator[None]:
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        if not recorded:
            raise
        cause = describe(error) if isinstance(error, Exception) else "It was interrupted."
        raise RagtrailError(
            f"Erasure {', '.join(recorded)} is not finished. It stays recorded, and the next command or a running "
            f"server will carry it out. {cause}"
        ) from None


def _plan(catalog: Catalog, identity: Identity, target: Target) -> _Plan:
    if target.document is not None:
        return _Plan(identity.tenant, "document", documents.marks(catalog, identity, target.document))
    if target.user is not None:
        return _Plan(identity.tenant, "user", users.marks(catalog, identity.tenant, target.user))
    return _Plan(identity.tenant, "subject", *subjects.marks(catalog, identity.tenant, target.subject))


def _reach(catalog: Catalog, plan: _Plan, *, carry_out: bool) -> Extent:
    if "documents" in (marks := plan.marks):
        return documents.reach(catalog, plan.tenant, marks, carry_out)
    if "user" in marks:
        return users.reach(catalog, plan.tenant, marks, carry_out)
    return subjects.reach(catalog, plan.tenant, marks, carry_out, plan.sieves)


def _in_former_tenants(catalog: Catalog, identity: Identity, target: Target) -> Iterator[_Plan]:
    """Renaming a tenant leaves a whole copy under its old name."""
    retired = tenancy.retired(catalog)
    if identity.tenant in retired or not retired:
        return
    with catalog.read() as db:
        former = retired.intersection(tenancy.former(db, identity.tenant, identity.sources))
        operators = [Identity(tenant, None, (), is_operator=True).with_retired_sources(db) for tenant in sorted(former)]
        if target.document is not None:  # by its real path, since pseudonyms differ between tenants
            row = names.find(catalog.keys, db, identity, target.document)
            target = Target(document=f"{row.source}/{catalog.keys.unseal(row.path)}")
    for operator in operators:
        with suppress(NotFoundError):
            yield _plan(catalog, operator, target)


def _carry_out_all(catalog: Catalog, plans: Mapping[str, _Plan], by: str | None) -> dict[str, tuple[Erasure, Extent]]:
    done = {}
    for record in record_folder.reconcile(catalog).unfinished:
        plan = plans.get(record.id, _Plan(record.tenant, record.kind, record.marks))
        extent = _reach(catalog, plan, carry_out=True)
        _finish(catalog, record, extent, by if record.id in plans else None)
        done[record.id] = record, extent
    redacted = (row for record, extent in done.values() if record.kind == "subject" for row, _ in extent.documents)
    for source in sorted({row.source for row in redacted}):  # their tables' rows are to be read from the new text
        updating.update(catalog, source)
    return done


def _finish(catalog: Catalog, record: Erasure, extent: Extent, by: str | None) -> None:
    details = {"documents": len(extent.documents), "answer_count": extent.counts.get("answers", 0)}
    with catalog.write() as db:
        housekeeping.order_purge(db)
        db.execute(sa.update(erasures).where(erasures.c.id == record.id).values(finished=now()))
        chain.append(
            catalog.keys, db, "erase", tenant=record.tenant, user=by, subject=record.id, erased=record.kind, **details
        )
