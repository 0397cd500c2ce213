import csv
import io
import json
from datetime import date, datetime

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from msoffcrypto.format.ooxml import OOXMLFile

from pipelines.parsers import UnreadableError

TABLE = "| id | total | note |\n| --- | --- | --- |\n| 007 | 1.234,50 | a; b |\n| 008 | 9,00 |  |"


def workbook(fill):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_date_format": "dd/mm/yyyy"}) as book:
        fill(book)
    return file.getvalue()


@pytest.mark.parametrize(
    "typed",
    [
        'id,total,note\n007,"1.234,50",a; b\n008,"9,00",\n',
        'id;total;note\n007;1.234,50;"a; b"\n008;9,00;',
        "id\ttotal\tnote\n\n007\t1.234,50\ta; b\n\t\t\n008\t9,00\n",
        'sep=|\nid|total|note\n="007"|1.234,50|"a;\nb"\n008|9,00|\n',
        ',,,\n,id, total, note,\n,007, "1.234,50", a; b,\n,008, "9,00",,\n',
    ],
)
def test_csv_as_people_save_it(text_of, typed):
    assert text_of("a.CSV", typed) == TABLE


def test_titles_above_the_header_become_paragraphs(text_of):
    rows = [f"P{number},{number},EUR" for number in range(60)]
    text = text_of("a.csv", "\n".join(["Price list,,", "Printed:,2025-03-01,", ",,", "part,price,currency", *rows]))
    *titles, table = text.split("\n\n")
    assert titles == ["Price list", "Printed: 2025-03-01"]
    assert table.splitlines() == [
        f"| {row.replace(',', ' | ')} |" for row in ["part,price,currency", "---,---,---", *rows]
    ]


def test_an_unclosed_quote_names_its_line(text_of):
    with pytest.raises(UnreadableError, match="line 3"):
        text_of("a.csv", 'a,b\n1,2\n3,"oops\n5,6\n')


@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    st.lists(st.lists(st.text('a1张,;"|.', min_size=1, max_size=6), min_size=3, max_size=3), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
)
def test_csv_cells_come_back_as_typed(pool, rows, separator):
    rows = [["first", "second", "third"], *rows]
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(rows)
    header, _, *body = pool.parse("a.csv", file.getvalue().encode()).text.splitlines()
    assert [[cell.replace("\\|", "|") for cell in line[2:-2].split(" | ")] for line in [header, *body]] == rows


def test_a_workbook_has_a_heading_for_each_sheet_with_plain_dates_and_numbers(pool):
    def fill(book):
        sheet = book.add_worksheet("发票")
        sheet.merge_range("B2:E2", "Open invoices")
        sheet.write_row("B4", ["team", "due", "total", "paid"])
        sheet.merge_range("B5:B6", "Sales")
        sheet.write_row("C5", [date(2025, 3, 1), 0.1 + 0.2, True])
        sheet.write_row("C6", [datetime.fromisoformat("2025-03-02 09:30"), 13800138000, 1e-7])
        sheet.write_row("B8", ["Rates"])
        sheet.write_row("B9", ["code", "rate"])
        sheet.write_row("B10", ["EUR", 1.5])
        book.add_worksheet("Empty")
        hidden = book.add_worksheet("Workings")
        hidden.write("A1", "margin")
        hidden.hide()

    parsed = pool.parse("a.xlsx", workbook(fill))
    assert parsed.text.split("\n\n") == [
        "# 发票",
        "Open invoices",
        "| team | due | total | paid |\n| --- | --- | --- | --- |\n"
        "| Sales | 2025-03-01 | 0.3 | TRUE |\n| Sales | 2025-03-02 09:30:00 | 13800138000 | 0.0000001 |",
        "Rates",
        "| code | rate |\n| --- | --- |\n| EUR | 1.5 |",
    ]
    assert "hidden" in parsed.warning


@pytest.mark.parametrize("content", ["a\tb\n1\t2\n", "<table><tr><td>a<td>b<tr><td>1<td>2</table>"])
def test_exports_that_only_call_themselves_xls(text_of, content):
    assert text_of("a.xls", content) == "| a | b |\n| --- | --- |\n| 1 | 2 |"


def test_an_opendocument_workbook(text_of, zipped):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in ("ab", "12"))
    kinds = ("office", "table", "text")
    names = " ".join(f'xmlns:{kind}="urn:oasis:names:tc:opendocument:xmlns:{kind}:1.0"' for kind in kinds)
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<office:body {names}><table:table table:name="Rates">{rows}</table:table></office:body>',
    }
    assert text_of("a.ods", zipped(parts)) == "# Rates\n\n| a | b |\n| --- | --- |\n| 1 | 2 |"


def test_encrypted_office_files_say_so(text_of):
    locked = io.BytesIO()
    OOXMLFile(io.BytesIO(workbook(lambda book: book.add_worksheet()))).encrypt("secret", locked)
    for name in ("a.xlsx", "a.docx", "a.pptx"):
        with pytest.raises(UnreadableError, match="password"):
            text_of(name, locked.getvalue())


RECORDS = [{"id": 1, "to": {"name": "张三"}, "tags": ["a", "b"]}, {"id": 2, "note": "two\nlines", "lines": [{"n": 3}]}]


@pytest.mark.parametrize(
    "typed",
    [
        json.dumps(RECORDS, indent=2),
        json.dumps({"data": {"invoices": RECORDS}}),
        "\n\n".join(map(json.dumps, RECORDS)),
    ],
)
def test_json_is_one_block_for_each_record(text_of, typed):
    assert text_of("a.json", typed) == "id: 1\nto.name: 张三\ntags: a, b\n\nid: 2\nnote: two lines\nlines.1.n: 3"


def test_json_numbers_stay_as_written_and_faults_name_their_line(text_of):
    assert text_of("a.json", '{"price": 19.90, "paid": false, "note": null}') == "price: 19.90\npaid: false"
    with pytest.raises(UnreadableError, match="line 2"):
        text_of("a.jsonl", '{"a": 1}\n{"a": }\n')
