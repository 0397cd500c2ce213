"""What a source's owner looks after: out-of-date answers, and the documents themselves."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from ragtrail.api.operations import Operations, operation
from ragtrail.api.operations.documents import Name
from ragtrail.results.documents.versions import Verdict
from ragtrail.results.owners.documents import (
    Acknowledged,
    ManagedDocument,
    ManagedDocuments,
    OutdatedChanges,
    ToldAnswers,
    Uploaded,
)

Limit = Annotated[int, Field(ge=0, le=500)]
Offset = Annotated[int, Field(ge=0, le=10**9)]


class Owners(Operations):
    @operation("GET", "/v1/changes")
    def outdated(
        self,
        *,
        verdict: Verdict | None = None,
        with_read: Annotated[bool, Field(description="Also those that are marked as read.")] = False,
        limit: Limit = 20,
        offset: Offset = 0,
    ) -> OutdatedChanges:
        """The changes to your documents that have put answers out of date, with who was told what."""
        from governance.impact import outdated

        local = self._local
        return outdated.page(local.catalog, local.identity(), verdict, with_read=with_read, limit=limit, offset=offset)

    @operation("GET", "/v1/changes/{change}/answers")
    def outdated_answers(self, change: str, *, limit: Limit = 50, offset: Offset = 0) -> ToldAnswers:
        """All the answers that one change has put out of date."""
        from governance.impact import outdated

        return outdated.told(self._local.catalog, self._local.identity(), change, limit, offset)

    @operation("POST", "/v1/changes/read")
    def mark_changes_read(
        self, changes: Annotated[Sequence[str], Field(max_length=500)], *, read: bool = True
    ) -> Acknowledged:
        """Take changes off your list, or put them back."""
        from governance.impact import outdated

        return outdated.acknowledge(self._local.catalog, self._local.identity(), changes, read=read)

    @operation("GET", "/v1/documents")
    def documents(
        self,
        *,
        source: str | None = None,
        text: Annotated[str | None, Field(max_length=200, description="Words in the name.")] = None,
        only: Literal["problems", "retired", "unused"] | None = None,
        order: Literal["name", "oldest", "newest", "cited"] = "name",
        limit: Limit = 50,
        offset: Offset = 0,
    ) -> ManagedDocuments:
        """The documents that you own, or for an admin all that you may read: readers, age, use and problems."""
        from governance.documents import listing

        local, wanted = self._local, listing.Filter(source, text, only)
        return listing.page(local.catalog, local.identity_for(source or ""), wanted, order, limit, offset)

    @operation("POST", "/v1/document/retire", lane="ask")
    def retire_document(
        self, name: Name, *, undo: Annotated[bool, Field(description="Use it in answers again.")] = False
    ) -> ManagedDocument:
        """Keep a document out of searches, answers and tables. Its file and its versions stay."""
        from governance.documents import retiring

        local = self._local
        return retiring.set_retired(local.catalog, local.identity_for(name), name, retired=not undo)

    @operation("PUT", "/v1/document/file", lane="ask")
    def upload(
        self,
        name: Name,
        content: bytes,
        *,
        replace: Annotated[bool, Field(description="Take the place of a file of that name, which is kept.")] = False,
    ) -> Uploaded:
        """Put a file into a source that takes uploads, and sync the source. The request's body is the file."""
        from governance.documents import uploading

        local = self._local
        identity = local.identity_for(name)
        return uploading.upload(local.catalog, local.parts.projection, identity, name, content, replace=replace)
