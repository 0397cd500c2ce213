"""The state of the sources, a document's versions, and what their changes have put out of date."""

import os
from typing import Annotated

from pydantic import Field

from ragtrail.api.operations import Operations, operation
from ragtrail.api.operations.audit import Moment
from ragtrail.api.operations.questions import Reveal
from ragtrail.results.documents.status import ExcludedFiles, SourceSummaries, StatusReport
from ragtrail.results.documents.versions import Difference, Document, DocumentImpact, RecentImpact

Name = Annotated[
    str, Field(description="SOURCE/PATH, as in a passage's `document`; or SOURCE/#ID, by its `document_id`.")
]
Version = Annotated[int | None, Field(ge=1, description="By default, the one that is indexed.")]
Offset = Annotated[int | None, Field(ge=0, description="A passage's offset, to get `highlight`.")]
Described = Annotated[int, Field(ge=0, description="How many changes to give word by word.")]
MostAnswers = Annotated[int | None, Field(ge=0, description="By default, all are listed.")]


class Documents(Operations):
    @operation("GET", "/v1/sources")
    def status(self) -> StatusReport:
        """Each source's freshness, problem files, duplicates and personal data, over what you may read."""
        from governance import status

        local = self._local
        viewers = local.identities()
        sources = [each for identity in viewers for each in status.status(local.catalog, identity)]
        notices, dagster = [], None
        if local.caller.is_operator:
            tenants = [each.tenant for each in viewers]
            notices = status.operator_notices(local.catalog, tenants, beyond_tenants=local.spans_tenants)
            dagster = os.environ.get("RAGTRAIL_DAGSTER_URL") or None
        ok = all(each.is_current for each in sources)
        return StatusReport(sources=sources, ok=ok, notices=notices, dagster_url=dagster)

    @operation("GET", "/v1/source-summaries")
    def source_summaries(self) -> SourceSummaries:
        """The sources in which you may read something. It costs much less than `status`."""
        from catalog.documents import overview

        return SourceSummaries(sources=overview.summaries(self._local.catalog, self._local.identity()))

    @operation("GET", "/v1/sources/{source}/excluded")
    def excluded_files(
        self, source: str, *, limit: Annotated[int, Field(ge=0, le=200)] = 50, offset: Annotated[int, Field(ge=0)] = 0
    ) -> ExcludedFiles:
        """The files that the last sync left out, and why. For the source's owner."""
        from governance import exclusions

        local = self._local
        return exclusions.page(local.catalog, local.identity_for(source), source, limit, offset)

    @operation("GET", "/v1/document")
    def show(
        self, name: Name, *, version: Version = None, start: Offset = None, end: Offset = None, reveal: Reveal = False
    ) -> Document:
        """One version of a document. With `start` and `end`, `highlight` says where that passage lies in `display`."""
        from governance.audit import fates
        from retrieval import passages, versions

        local = self._local
        identity = local.identity_for(name)
        whole = versions.whole(local.catalog, identity, name, version)
        if reveal:
            (whole,) = passages.reveal(local.catalog, identity, [whole], "show")
        highlight = None if start is None or end is None else whole.highlight(start, end)
        place = whole.place._replace(start=start, end=end) if start is not None and end is not None else None
        fate = fates.of_version(local.catalog, identity, whole.document_id, whole.version, place)
        return Document(**dict(whole.result(for_people=local.for_people)), **fate._asdict(), highlight=highlight)

    @operation("GET", "/v1/document/diff", lane="ask")
    def diff(
        self,
        name: Name,
        *,
        version: Version = None,
        against: Annotated[int | None, Field(ge=1, description="By default, the version before.")] = None,
        reveal: Reveal = False,
    ) -> Difference:
        """What a version of a document changed."""
        from governance.impact import differences

        local = self._local
        return differences.between(local.catalog, local.identity_for(name), name, against, version, reveal=reveal)

    @operation("GET", "/v1/document/impact")
    def impact(self, name: Name, *, limit: Described = 20, most_answers: MostAnswers = None) -> DocumentImpact:
        """The answers that cited a document, and the changes that put some of them out of date."""
        from governance.impact import answers

        local = self._local
        return answers.of_document(local.catalog, local.identity_for(name), name, limit, most_answers)

    @operation("GET", "/v1/impact")
    def recent_impact(self, since: Moment | None = None, *, limit: Described = 20) -> RecentImpact:
        """The answers that changes to any document have put out of date."""
        from governance.impact import answers

        local = self._local
        return answers.since(local.catalog, local.identity(), since, limit)
