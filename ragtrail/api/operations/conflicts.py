"""Passages that disagree, and their owners' decisions."""

from typing import Annotated

from pydantic import Field

from ragtrail.api.operations import Operations, operation
from ragtrail.results.governance.conflicts import Conflicts, ConflictState, DecidedConflict

Mine = Annotated[bool, Field(description="Only those that the caller may decide.")]
Wait = Annotated[bool, Field(description="First compare the documents that have changed.")]


class Conflicting(Operations):
    @operation("GET", "/v1/conflicts", lane=lambda arguments: "ask" if arguments.wait else None)
    def conflicts(
        self,
        *,
        decided: bool = False,
        mine: Mine = False,
        wait: Wait = True,
        limit: Annotated[int, Field(ge=0, le=1000)] = 1000,
        offset: Annotated[int, Field(ge=0, lt=2**31)] = 0,
    ) -> Conflicts:
        """The open conflicts between documents that the caller may read, or the decided ones; the newest first."""
        from governance import conflicts

        local, identity = self._local, self._local.identity()
        if wait:
            conflicts.compare(local.catalog, local.parts.searcher, identity)
            identity = local.identity()  # that may have taken long
        return conflicts.listed(local.catalog, identity, decided=decided, mine=mine, limit=limit, offset=offset)

    @operation("POST", "/v1/conflicts/{conflict}/supersede")
    def supersede(self, conflict: str, side: Annotated[int, Field(ge=1, le=2)]) -> DecidedConflict:
        """Mark one side's statement as superseded. It is no longer found or quoted, and its askers are told."""
        return self._decide_conflict(conflict, "superseded", side)

    @operation("POST", "/v1/conflicts/{conflict}/dismiss")
    def dismiss_conflict(self, conflict: str) -> DecidedConflict:
        """Say that both statements hold."""
        return self._decide_conflict(conflict, "dismissed")

    @operation("POST", "/v1/conflicts/{conflict}/reopen")
    def reopen_conflict(self, conflict: str) -> DecidedConflict:
        """Undo a decision."""
        return self._decide_conflict(conflict, "open")

    def _decide_conflict(self, conflict: str, state: ConflictState, side: int | None = None) -> DecidedConflict:
        from governance import conflicts
        from governance.impact import due

        local = self._local
        identity = local.identity(conflicts.tenant_of(local.catalog, conflict))
        conflicts.compare_its_documents(local.catalog, local.parts.searcher, identity, conflict)
        decided = conflicts.decide(local.catalog, identity, conflict, state, side)
        due.catch_up(local.catalog)
        return decided
