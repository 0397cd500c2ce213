"""The audit log itself, as one person may see it."""

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.schema.audit import AuditRecord, audit_log
from catalog.store import Catalog
from governance.audit.listing import Filter
from ragtrail.results.audit import AuditLog, LogRecord


def page(catalog: Catalog, identity: Identity, only: Filter, limit: int, before: int | None) -> AuditLog:
    """Newest first: a user's own records, or for an auditor the tenant's. Only the user and the times filter."""
    at = audit_log.c
    wanted = [at.tenant == identity.tenant, sa.true() if identity.has("auditor") else identity.own(at.user, at.time)]
    wanted += [at.user == only.user] if only.user else []
    wanted += [at.time >= only.since] if only.since else []
    wanted += [at.time < only.until] if only.until else []
    wanted += [] if before is None else [at.number < before]
    query = sa.select(audit_log).where(*wanted).order_by(at.number.desc())
    found = rows.fetch(catalog, AuditRecord, query.limit(limit + 1))
    # The details may count or identify documents, whoever may read them.
    hidden = {} if identity.is_operator else {"details": None}
    records = [LogRecord.model_validate(each._asdict() | hidden) for each in found[:limit]]
    return AuditLog(records=records, next=str(records[-1].number) if len(found) > limit else None)
