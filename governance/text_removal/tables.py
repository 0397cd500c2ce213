"""Tables' records, the hand-offs that they came from, and reviewers' decisions."""

import json
from collections.abc import Mapping
from functools import cache

import sqlalchemy as sa

from catalog.database import in_groups
from catalog.erasures.screening import Change, map_texts, still_used, texts_in
from catalog.schema import tables as schema
from catalog.schema.base import TABLES
from catalog.schema.knowledge import documents
from catalog.schema.tables import Cell, FormerRecord, HandoffDocument, TableDecision, TableRecord
from catalog.store import Catalog
from catalog.tables import decisions
from catalog.tables.declaration import Table
from governance.text_removal.contract import Changes, Edit, Edits, ErasedUser, Expiry, Origin, R, Rewrite, StoredText


class TableRecords(StoredText):
    """Those of a text that is rewritten are read again afterwards, and their decisions handed on."""

    columns = (*schema.table_records.c["data", "cells", "faults"], schema.handoff_documents.c.records)

    def rewrite(self, catalog: Catalog, rewrite: Rewrite) -> Edits:
        tables = {name: Table(catalog, name) for name in catalog.settings.tables}
        change_in = cache(lambda document: rewrite.revision(Origin([document])).change)

        def record(row: TableRecord) -> TableRecord:
            change = change_in(row.document)
            data, faults = map_texts(row.data, change), map_texts(row.faults, change)
            new = row._replace(data=data, faults=faults, cells=_cells(row.cells, change))
            return new._replace(**tables[row.table].digests(data)) if data != row.data and row.table in tables else new

        def entry(row: HandoffDocument) -> HandoffDocument:
            change = change_in(row.document)
            return row._replace(records=[each._replace(cells=_cells(each.cells, change)) for each in row.records])

        own = _in(schema.table_records, rewrite.tenant)
        yield Edit("table_rows", TableRecord, own, record, _keep_conflicts_settled)
        yield Edit(None, HandoffDocument, _in(schema.handoff_documents, rewrite.tenant), entry)

    def expire(self, catalog: Catalog, expiry: Expiry) -> Edits:
        yield from _deleting("table_rows", TableRecord, expiry)
        yield from _deleting(None, HandoffDocument, expiry)


class TableDecisions(StoredText):
    """A decision goes only with its document. One by an erased user stays, without their name."""

    columns = tuple(schema.table_decisions.c["corrections", "originals", "user"])

    def erase_user(self, catalog: Catalog, user: ErasedUser) -> Edits:
        at = schema.table_decisions.c
        theirs = _in(schema.table_decisions, user.tenant) & (at.user == user.name) & (at.time <= user.until)
        yield Edit("table_decisions", TableDecision, theirs, lambda row: row._replace(user=None))

    def rewrite(self, catalog: Catalog, rewrite: Rewrite) -> Edits:
        def revise(row: TableDecision) -> TableDecision:
            originals = json.loads(catalog.keys.unseal(row.originals))
            revision = rewrite.revision(Origin([row.document], originals, corrected=list(texts_in(row.corrections))))
            corrections = revision.of_fields(row.corrections)
            if corrections == row.corrections and revision.originals.keys() >= originals.keys():
                return row
            kept = still_used(revision.originals, corrections)
            return row._replace(corrections=corrections, originals=catalog.keys.seal(json.dumps(kept)))

        yield Edit("table_decisions", TableDecision, _in(schema.table_decisions, rewrite.tenant), revise)

    def expire(self, catalog: Catalog, expiry: Expiry) -> Edits:
        yield from _deleting("table_decisions", TableDecision, expiry)
        yield from _deleting(None, FormerRecord, expiry)


def _in(table: sa.Table, tenant: str) -> sa.ColumnElement[bool]:
    return sa.exists().where(documents.c.id == table.c.document, documents.c.tenant == tenant)


def _deleting(name: str | None, row: type[R], expiry: Expiry) -> Edits:
    return (Edit(name, row, TABLES[row].c.document.in_(group)) for group in in_groups(expiry.documents))


def _cells(cells: Mapping[str, Cell], change: Change) -> dict[str, Cell]:
    return {name: _cell(cell, change) for name, cell in cells.items()}


def _cell(cell: Cell, change: Change) -> Cell:
    text = change(cell.text)
    keeps_value = cell.value and (text, change(cell.value)) == (cell.text, cell.value)
    return cell._replace(text=text, value=cell.value if keeps_value else "")


def _keep_conflicts_settled(db: sa.Connection, changes: Changes[TableRecord]) -> None:
    for old, new in changes:
        if new and new.digest != old.digest:
            decisions.keep_beaten(db, old.table, old.digest, new.digest)
