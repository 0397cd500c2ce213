"""Listing and deciding what waits for a person."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from pydantic import Field, FiniteFloat

from ragtrail.api.operations import Operations, operation
from ragtrail.api.operations.questions import Reveal
from ragtrail.results.documents.tables import DecidedRecord
from ragtrail.results.governance.review import Action, Decisions, ReferredQuestion, ReviewedCall, ReviewItems

Values = Annotated[Mapping[str, str | bool | int | FiniteFloat | None] | None, Field(description="For `correct`.")]


class Review(Operations):
    @operation("GET", "/v1/review")
    def review(
        self,
        *,
        reveal: Reveal = False,
        limit: Annotated[int | None, Field(ge=0, description="By default, all.")] = None,
    ) -> ReviewItems:
        """The tool calls, questions and records that wait."""
        from governance.review import pending

        local = self._local
        return pending(local.catalog, local.identities(), reveal=reveal, limit=limit)

    @operation("GET", "/v1/decisions")
    def decisions(
        self,
        *,
        table: Annotated[str | None, Field(description="Only those on this table's records.")] = None,
        offset: Annotated[int, Field(ge=0, le=1_000_000)] = 0,
        limit: Annotated[int, Field(ge=0, le=1000)] = 50,
    ) -> Decisions:
        """The decisions on tool calls, and those on records that still hold. For whoever could have made them."""
        from catalog.tables.declaration import Table
        from governance.review import decided

        local = self._local
        if table is None:
            return decided(local.catalog, local.identities(), None, offset, limit)
        identity = local.identity_for_table(table)
        return decided(local.catalog, [identity], Table(local.catalog, table, identity).name, offset, limit)

    @operation("POST", "/v1/review/{item}", lane="ask")
    def decide(
        self,
        item: str,
        action: Action,
        values: Values = None,
        *,
        keep: Annotated[Sequence[str], Field(description="For `correct`: the fields that are right as written.")] = (),
        reason: Annotated[str, Field(max_length=1000, description="For a tool call. Its asker is told.")] = "",
        confirm: Annotated[bool, Field(description="Go ahead even if that takes a row out of its table.")] = False,
        dry_run: Annotated[bool, Field(description="For a record: change nothing, and only give `takes_out`.")] = False,
    ) -> ReviewedCall | ReferredQuestion | DecidedRecord:
        """Accept, correct or drop a record, or approve or reject a tool call. Approving runs it.

        A call whose outcome is unknown takes `done`, `failed` or `retry`. A question takes `close`, and a decision on
        a record `undo`.
        """
        from governance.review import Choice, decide

        choice = Choice(action, values or {}, keep, reason, "dry run" if dry_run else "given" if confirm else "none")
        return decide(self._local.catalog, self._local.identities(), item, choice)
