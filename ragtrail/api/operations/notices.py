"""What the caller has to be told about their answers."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from ragtrail.api.operations import Operations, operation
from ragtrail.common.errors import UsageError
from ragtrail.results.owners.notices import Notices, NoticesSeen


class Notifying(Operations):
    @operation("GET", "/v1/notices")
    def notices(
        self,
        *,
        with_seen: Annotated[bool, Field(description="Also those that are marked as seen.")] = False,
        limit: Annotated[int, Field(ge=1, le=1000)] = 50,
    ) -> Notices:
        """Your answers that have changed, your questions that have been answered, and your tool calls' outcomes."""
        from governance.notices import listing

        local, identity = self._local, self._local.identity()
        if identity.is_operator:
            raise UsageError("Notices go to users; name one with --as.")
        return listing.page(local.catalog, identity, with_seen=with_seen, limit=limit)

    @operation("POST", "/v1/notices/seen")
    def mark_notices_seen(self, ids: Annotated[Sequence[str], Field(max_length=1000)]) -> NoticesSeen:
        """Take some of your notices off the list."""
        from governance.notices import listing

        return NoticesSeen(seen=listing.mark_seen(self._local.catalog, self._local.identity(), ids))
