import io
import json
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
import sqlalchemy as sa
import xlsxwriter
from python_calamine import CalamineWorkbook

from agent.tables.querying import lineage, query
from catalog.schema.audit import audit_log
from ragtrail.common.errors import NotFoundError, UsageError
from tests.agent.tables.inbox import Inbox

EXAMPLE = Path(__file__).parents[3] / "examples/acme/inbox"


def workbook(*rows):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"default_date_format": "dd/mm/yyyy"}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return data.getvalue()


@pytest.fixture(scope="module")
def inbox(open_office):
    with open_office() as office:
        office.source(rules=[{"path": "hr/**", "readers": ["group:hr"]}])
        made = Inbox(office)
        made.declare({"currency": {"required": False}, "total": {"type": "number", "aliases": ["金额"]}})
        files = {
            "typed.json": json.dumps([{"number": "J1", "total": 1.234}, {"number": "J2", "total": "1.234"}]),
            "typed.xlsx": workbook(["Number", "Total", "Due"], ["X1", 1.234, date(2026, 4, 3)], ["X2", "1.234"]),
            "wan.csv": 'number,金额（万元）,supplier\nW1,1.5,"=1+1 | x"\n',
            "sum.csv": "number,total\nS1,5\nS2,6\nTotal,11\n",
            "page.json": json.dumps({"page": 1, "total": 1, "currency": "SEK", "data": [{"number": "G1", "total": 9}]}),
            "other.csv": "colour,size\nred,3\n",
            "hr/people.csv": "number,supplier,total\nP1,Maria Gonzalez (maria@example.com),70\n",
        }
        made.report = made.run(files | {path.name: path.read_bytes() for path in EXAMPLE.iterdir()})
        yield made


def ask(inbox, user=None, fields=None, **parts):
    return query.run(inbox.catalog, inbox.office.identity(user), query.TableQuery(table="invoices", **parts), fields)


def test_untidy_files_become_one_table(inbox):
    assert inbox.totals("bo") == {
        **{"RE-2201": 1200.5, "RE-2202": 2750, "RE-2203": 89.9, "INV-1001": 1200.5, "INV-1002": 4800},
        **{"INV-1003": 312.4, "FP-3301": 12000, "J1": 1.234, "X1": 1.234, "W1": 15000, "S1": 5, "S2": 6, "G1": 9},
    }
    assert {item["values"]["number"] for item in inbox.pending()} == {"INV-1004", "INV-1005", "J2", "X2"}
    assert [row["values"]["currency"] for row in inbox.rows() if row["document"] == "docs/page.json"] == ["SEK"]
    assert inbox.report["without_records"] == ["docs/other.csv"]


def test_people_read_names_and_the_rest_takes_an_audited_reveal(inbox):
    def supplier(*options):
        rows = inbox.office.json("table", "rows", "invoices", "--as", "ana", *options)["rows"]
        (row,) = (each for each in rows if each["values"]["number"] == "P1")
        assert "aria" not in row["values"]["supplier"]
        return row["display"]["supplier"]

    assert supplier().startswith("Maria Gonzalez (<EMAIL_ADDRESS_")
    assert supplier("--reveal") == "Maria Gonzalez (maria@example.com)"
    assert inbox.office.run("table", "rows", "invoices", "--as", "bo", "--reveal").status == 2
    with inbox.catalog.read() as db:
        assert db.scalars(sa.select(audit_log.c.user).filter_by(kind="reveal")).all() == ["ana"]
    assert not inbox.office.files_holding("Gonzalez", "maria@example.com")


def test_an_export_keeps_text_as_text(inbox, tmp_path):
    inbox.office.json("table", "rows", "invoices", "--as", "bo", "--export", tmp_path / "out.xlsx")
    _, *rows = (
        CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    by_key = {row[0]: row for row in rows}
    assert (by_key["W1"][1], by_key["X1"][3], len(rows)) == ("=1+1 | x", date(2026, 4, 3), 13)


def test_lineage_leads_to_the_words_behind_each_cell(inbox):
    found = lineage.of_row(inbox.catalog, inbox.office.identity("bo"), "invoices", "RE-2202").to_json()
    cell, text = found["cells"]["total"], inbox.office.json("show", found["document"])["text"]
    assert text[cell["start"] : cell["end"]] == cell["text"] == "2.750"
    assert found["handoff"]["batch"] == found["batch"]["id"] and "records" not in found["handoff"]
    with pytest.raises(NotFoundError, match="no row"):
        lineage.of_row(inbox.catalog, inbox.office.identity("bo"), "invoices", "P1").to_json()


def test_a_sum_keeps_currencies_apart_and_cites_every_document(inbox):
    due = [{"field": "Due", "op": "<", "value": "5 April 2026"}, {"field": "currency", "op": "!=", "value": None}]
    result, passages = ask(inbox, where=due, aggregates=[{"function": "sum", "field": "total"}], order_by="sum_total")
    assert [tuple(row.values()) for row in result["rows"]] == [("EUR", 1200.5), ("USD", 6000.5), ("CNY", 12000)]
    assert {each.document for each in passages} == {"docs/europe.csv", "docs/march-export.csv", "docs/portal.json"}
    assert result["left_out_for_review"] == 4


def test_a_query_stays_within_rights_and_granted_fields(inbox):
    by_name = [{"field": "supplier", "op": "contains", "value": "Maria Gonzalez"}]
    assert [ask(inbox, user, where=by_name)[0]["matched"] for user in ("ana", "bo")] == [1, 0]
    result, passages = ask(inbox, fields=["number"], where=[{"field": "number", "value": "RE-2202"}])
    assert (result["rows"], [each.text for each in passages]) == ([{"number": "RE-2202"}], ["RE-2202"])
    for parts in ({"where": by_name}, {"order_by": "total"}, {"group_by": ["due"]}, {"select": ["total"]}):
        with pytest.raises(UsageError, match="no such field"):
            ask(inbox, fields=["number"], **parts)


def test_a_field_name_is_recognised_behind_its_pseudonym(office):
    office.source(pii={"patterns": {"PROJECT": "Falcon"}})
    inbox = Inbox(office)
    inbox.declare({"total": {"type": "number", "aliases": ["Falcon cost"]}})
    inbox.run({"a.csv": "number,Falcon cost\nFalcon-1,5\n"})
    (row,) = inbox.rows()
    assert row["values"]["total"] == 5 and row["values"]["number"].startswith("<PROJECT_")
    assert lineage.of_row(inbox.catalog, office.identity(), "invoices", "Falcon-1").to_json()["values"] == row["values"]


def test_an_unquoted_comma_gives_no_wrong_row_and_line_items_give_none_at_all(office):
    inbox, line = Inbox(office), {"description": "Paper", "quantity": 2, "total": 5}
    files = {
        "last.csv": "number,total\nA1,1,200.50\nA2,5,\nA3,6,paid late\n",
        "inner.csv": "number,total,status\nB1,1,200.50,paid\nB2,7,open\n",
        "lines.json": json.dumps({"number": "C1", "total": 100, "lines": [line] * 20}),
        "numbered.json": json.dumps({"number": "E1", "total": 9, "lines": [{"number": 1, "total": 9}]}),
        "keyless.json": json.dumps([{"number": "D1", "total": 1}, {"ref": "D2", "total": 2}]),
    }
    assert inbox.run(files)["error"] is None
    assert inbox.totals() == {"A2": 5, "A3": 6, "B2": 7, "C1": 100, "D1": 1, "E1": 9}
    faults = {item["values"]["number"]: item["faults"] for item in inbox.pending()}
    assert faults.keys() == {"A1", "B1", None} and "more cells than the header" in faults["A1"]["total"]


def test_a_wrapper_and_what_it_wraps_are_never_both_rows_unasked(office):
    def wrapped(number, name, *inner):
        entries = [{"number": each, "total": 1, "supplier": "mill"} for each in inner]
        return json.dumps({"number": number, "total": 2, name: entries})

    inbox = Inbox(office)
    files = {
        "lines.json": wrapped("A1", "lines", 1, 2),
        "named.json": wrapped(7, "invoices", "B1", "B2"),
        "page.json": wrapped(8, "content", "C1", "C2"),
    }
    inbox.run(files)
    assert inbox.totals() == {"A1": 2, "B1": 1, "B2": 1, "C1": 1, "C2": 1}
    (doubtful,) = inbox.pending()
    assert doubtful["written"]["number"] == "8" and "only wrap" in doubtful["faults"]["number"]
    inbox.decide(doubtful, "drop")
    assert not inbox.pending()


def test_dollars_are_not_added_to_euros_in_a_table_without_a_currency(office):
    inbox, total = Inbox(office), [{"function": "sum", "field": "total"}]
    inbox.run({"a.csv": "number,total\nA1,$1\nA2,2 USD\nA3,4\nB1,€8\n"})
    with pytest.raises(UsageError, match="several currencies"):
        ask(inbox, aggregates=total)
    dollars = [{"field": "number", "op": "contains", "value": "A"}]
    assert ask(inbox, where=dollars, aggregates=total)[0]["rows"] == [{"sum_total": 7}]


def test_sql_rows_become_table_rows_and_an_empty_export_has_its_header(office, tmp_path):
    def synced(script):
        with closing(sqlite3.connect(office.home / "books.db")) as database:
            database.executescript(script)
        office.sync("books", allow_deletes=True)
        office.json("table", "run", "invoices")
        return {row["values"]["number"]: (row["values"]["total"], row["values"]["due"]) for row in inbox.rows()}

    office.source("books", location="sqlite:///books.db", sql={"query": "select * from bills", "key": "id"})
    inbox = Inbox(office)
    inbox.declare(source="books")
    assert synced(
        """create table bills (id, invoice_no, total, due_date);
        insert into bills values (1, 'A1', 1.234, '2026-03-05 00:00:00'), (2, 42, '1.200,50', null),
        (3, 'A3', '1.234', '')"""
    ) == {"A1": (1.234, "2026-03-05"), "42": (1200.5, None)}
    assert [item["values"]["number"] for item in inbox.pending()] == ["A3"]
    assert synced("update bills set total = 9; delete from bills where id > 1") == {"A1": (9, "2026-03-05")}

    assert synced("update bills set total = 'none'") == {}
    office.json("table", "rows", "invoices", "--export", tmp_path / "none.csv")
    header = "number,supplier,total,due,_document,_version,_batch,_handoff,_corrected\n"
    assert (tmp_path / "none.csv").read_text(encoding="utf-8-sig") == header
