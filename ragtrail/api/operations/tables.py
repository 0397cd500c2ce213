"""Tables."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from ragtrail.api.operations import Operations, operation
from ragtrail.api.operations.questions import Reveal
from ragtrail.common import export
from ragtrail.results.documents.tables import DeclaredTable, DeclaredTables, ExportedFile, TableRows, TableRun

Words = Annotated[str, Field(max_length=200, description="Words, each of which is in a value or the document's name.")]
Where = Annotated[Sequence[str], Field(max_length=20, description="Filters like total>=100; ~ means 'contains'.")]
Reviewed = Annotated[bool, Field(description="Only the rows that a reviewer has corrected or accepted.")]


class Tables(Operations):
    @operation("GET", "/v1/tables")
    def tables(self) -> DeclaredTables:
        """The tables of the sources that the caller may read, as they are declared."""
        from catalog.tables.declaration import declared

        local = self._local
        names = [name for identity in local.identities() for name in declared(local.catalog, identity)]
        return DeclaredTables(
            tables=[
                DeclaredTable(name=name, fields=list(each.fields), key=list(each.key), description=each.description)
                for name, each in local.catalog.settings.tables.items()
                if name in names
            ]
        )

    @operation("GET", "/v1/tables/{table}/rows")
    def table_rows(
        self,
        table: str,
        *,
        text: Words = "",
        where: Where = (),
        reviewed: Reviewed = False,
        order_by: str | None = None,
        descending: bool = False,
        offset: Annotated[int, Field(ge=0)] = 0,
        limit: Annotated[int | None, Field(ge=0, description="By default, all.")] = None,
        reveal: Reveal = False,
    ) -> TableRows:
        """The rows that come from documents which the caller may read, each with its origin and corrections."""
        from agent.tables.querying import browsing

        local, wanted = self._local, browsing.Wanted(text, where, reviewed, order_by, descending, offset, limit)
        return browsing.rows(local.catalog, local.identity_for_table(table), table, wanted, reveal=reveal)

    @operation("GET", "/v1/tables/{table}/export", lane="ask")
    def export_table(
        self,
        table: str,
        *,
        format: export.Format = "xlsx",
        text: Words = "",
        where: Where = (),
        reviewed: Reviewed = False,
        order_by: str | None = None,
        descending: bool = False,
        reveal: Reveal = False,
    ) -> ExportedFile:
        """The same rows as a file. A spreadsheet takes none of its text for a formula."""
        found = self.table_rows(
            table, text=text, where=where, reviewed=reviewed, order_by=order_by, descending=descending, reveal=reveal
        )
        content = export.encoded(found.flat(), format, found.columns)
        return ExportedFile(name=f"{table}.{format}", content=content, rows=found.total)

    @operation("POST", "/v1/tables/{table}/run", lane="ask")
    def run_table(
        self,
        table: str,
        *,
        force: Annotated[bool, Field(description="Send records to review even if most of them fail.")] = False,
    ) -> TableRun:
        """Bring a table up to date with its synced source. For the operator. A flow that stops says why in `error`."""
        from catalog.tables.declaration import Table
        from pipelines.tables import flow

        local = self._local.operator("Running a table")
        first, *others = local.identities()
        known = Table(local.catalog, table, None if others else first)  # another tenant's table looks like none
        return flow.run(local.catalog, known.name, force=force)
