"""Erasing, verifying, backing up and moving."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import Field, StrictBool

from ragtrail.api.operations import Operations, operation
from ragtrail.results.governance.kafka import AcceptedRollback, Published
from ragtrail.results.governance.upkeep import Moved, Receipt, Saved, Verification

if TYPE_CHECKING:
    from catalog.access.identity import Identity
    from ragtrail.api.local import Local


class Governance(Operations):
    @operation("POST", "/v1/erase", lane="ask")
    def erase(
        self,
        *,
        document: Annotated[str | None, Field(description="SOURCE/PATH; every version goes.")] = None,
        subject: Annotated[str | Sequence[str], Field(description="A person's names, numbers and addresses.")] = (),
        user: Annotated[str | None, Field(description="This user's history.")] = None,
        confirm: Annotated[StrictBool, Field(description="Do it. Without this, only say what would go.")] = False,
    ) -> Receipt:
        """Remove one document, person or user's history from everything stored, for good. Takes the admin role."""
        from governance import erasure

        local = self._local
        identity = _in_retired_tenant(local) or local.identity_for(document or "")
        target = erasure.Target(document, [subject] if isinstance(subject, str) else subject, user)
        return erasure.erase(local.catalog, local.parts.projection, identity, target, confirmed=confirm)

    @operation("POST", "/v1/verify", lane="ask")
    def verify(
        self, *, repair: Annotated[bool, Field(description="Rebuild the index from the catalog.")] = False
    ) -> Verification:
        """Check the audit chain, the stored answers and texts, and the index. For the operator of all tenants."""
        from governance import verification

        local = self._local.operator("Verifying", of_all_tenants=True)
        return verification.verify(local.catalog, local.parts.projection, repair=repair)

    def publish_events(self) -> Published:
        """Send the audit records that wait to Kafka. A running server does that by itself."""
        catalog = self._local.on_machine().operator("Publishing events").catalog
        from governance.kafka import events

        return Published(events=events.publish_waiting(catalog))

    def accept_rollback(self) -> AcceptedRollback:
        """Record that the audit records which only Kafka holds are known to be lost."""
        catalog = self._local.on_machine().operator("Accepting a rollback").catalog
        from governance.kafka import rollbacks

        return AcceptedRollback(records=rollbacks.accept(catalog))

    def backup(self, file: str | PathLike[str]) -> Saved:
        """Save the catalog and the settings of all tenants to a new file, or into a folder."""
        from governance.backup import saving

        return saving.save(self._local.on_machine().operator("Backing up").catalog, Path(file))

    def move(self, *, catalog: str | None = None, qdrant: str | None = None) -> Moved:
        """Move the catalog, the index or both to the servers at these URLs. Then close this and open it again."""
        from governance.backup import moving

        local = self._local.on_machine().operator("Moving")
        return moving.move(local.catalog, local.parts.projection, database=catalog, qdrant=qdrant)


def _in_retired_tenant(local: "Local") -> "Identity | None":
    """The operator on the machine may name a tenant that has left the settings. Its keys open nothing any more."""
    from catalog.access.identity import Identity
    from catalog.documents import tenancy

    caller = local.caller
    if not (caller.is_operator and caller.proof == "machine" and caller.tenant):
        return None
    local.catalog.reload_settings()
    is_retired = caller.tenant in tenancy.retired(local.catalog)
    return Identity(caller.tenant, None, (), is_operator=True) if is_retired else None
