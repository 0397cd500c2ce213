"""Tokens, budgets and how questions fared."""

from typing import Annotated

from pydantic import Field

from ragtrail.api.operations import Operations, operation
from ragtrail.results.agents.usage import Usage

Months = Annotated[int, Field(ge=1, le=120, description="How many months, this one included.")]


class Spending(Operations):
    @operation("GET", "/v1/usage")
    def usage(self, *, months: Months = 3) -> Usage:
        """Tokens against budgets, rates and ratings: the tenant's for auditors and admins, else the caller's own."""
        from governance.usage import report

        return report(self._local.catalog, self._local.identity(), months)
