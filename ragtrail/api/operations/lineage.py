"""Where a document, an answer or a table row came from."""

from typing import Annotated

from pydantic import Field

from ragtrail.api.operations import Operations, operation
from ragtrail.api.operations.audit import identity_for_answer
from ragtrail.api.operations.documents import Name
from ragtrail.results.documents.tables import RowLineage
from ragtrail.results.governance.lineage import AnswerLineage, DocumentLineage, OpenLineage


class Lineage(Operations):
    @operation("GET", "/v1/document/lineage")
    def document_lineage(self, name: Name) -> DocumentLineage:
        """A document's source, versions and batches."""
        from governance.lineage import tracing

        local = self._local
        return tracing.of_document(local.catalog, local.identity_for(name), name)

    @operation("GET", "/v1/answers/{answer_id}/lineage")
    def answer_lineage(self, answer_id: str) -> AnswerLineage:
        """Each citation of an answer with its version, batch and source."""
        from governance.lineage import tracing

        local = self._local
        return tracing.of_answer(local.catalog, identity_for_answer(local, answer_id), answer_id)

    @operation("GET", "/v1/tables/{table}/lineage")
    def row_lineage(
        self,
        table: str,
        key: Annotated[str, Field(max_length=1000, description="Several fields have commas between them.")],
    ) -> RowLineage:
        """A row's hand-off, batch, version and passages."""
        from agent.tables.querying import lineage

        local = self._local
        return lineage.of_row(local.catalog, local.identity_for_table(table), table, key)

    @operation("GET", "/v1/openlineage", lane="ask")
    def openlineage(
        self, target: Annotated[str | None, Field(description="SOURCE/PATH, or an answer's id.")] = None
    ) -> OpenLineage:
        """The OpenLineage events behind a document or an answer; by default, those of every sync."""
        from governance.lineage import openlineage

        local = self._local
        if target is None:
            events = [event for each in local.identities() for event in openlineage.of_tenant(local.catalog, each)]
        elif "/" in target:
            events = openlineage.of_document(self.document_lineage(target))
        else:
            events = openlineage.of_answer(self.answer_lineage(target))
        return OpenLineage(events=events)
