import io
import shutil
import subprocess
from datetime import date
from struct import pack

import pytest
import xlsxwriter

from catalog.settings.sources import ReadLimits
from pipelines.parsers.formats import parse
from pipelines.parsers.tabular.workbooks.number_formats import exact, shown
from ragtrail.common.text import grids


def read(name, data):
    return parse(name, data, ReadLimits())


def workbook(fill):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        fill(book, book.add_worksheet("Terms"))
    return file.getvalue()


def tables(text):
    """Each block as one line: cells between commas, rows between semicolons."""
    blocks = ([line.strip("|").split("|") for line in block.splitlines()] for block in text.split("\n\n"))
    return [";".join(",".join(map(str.strip, row)) for row in rows if row[0] != " --- ") for rows in blocks]


@pytest.mark.parametrize(
    ("number", "code", "expected"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (0.0725, "0.0%", "7.3%"),
        (2.675, "0.00", "2.68"),
        (0.5, "#.##", "0.5"),
        (73, "00000", "00073"),
        (5550123, "000-0000", "555-0123"),
        (1234567.891, "[$€-407]#,##0.00", "€1,234,567.89"),
        (-1200, '"£"#,##0', "-£1,200"),
        (-1200, "#,##0_);[Red](#,##0)", "(1,200)"),
        (-1200, "#,##0;[Red]#,##0", "-1,200"),
        (-1200, '#,##0" cr";#,##0" dr"', "1,200 dr"),
        (-0.001, "0.00", "0.00"),
        (0, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$-"),
        (4_812_345, '0.0,,"M"', "4.8M"),
        (950, '[>=1000]0.0,"k";0" m"', "950 m"),
        (-5, '[>=1000]0.0,"k";0" m"', "-5 m"),
        (123456, '0!.0,"万"', "12.3万"),
        (12, 'General" kg"', "12 kg"),
        (1, '"Yes";;"No"', "Yes"),
        (7, ";;;", ""),
        (7, "@", "7"),
        (2.75, "# ?/?", "2 3/4"),
        (0.5, '# ?/8" in"', "4/8 in"),
        (0.00012345, "0.00E+00", "1.23E-04"),
        (13800138123, "0.00E+00", "13800138123"),
    ],
)
def test_numbers_read_as_their_format_shows_them(number, code, expected):
    assert shown(exact(number), code) == expected


def styled(book, sheet):
    def look(**properties):
        return book.add_format(properties)

    gone = look(font_strikeout=True)
    sheet.merge_range("A1:A2", "Item")
    sheet.merge_range("B1:C1", "Terms")
    sheet.write_row("B2", ["Rebate", "Fee"])
    sheet.write_rich_string("A3", "Tile 1 m", look(font_script=1), "2")
    sheet.write("B3", 0.0728, look(num_format="0.0%"))
    sheet.write("C3", 1250.4, look(num_format="[$€-2]#,##0"))
    sheet.write_comment("C3", "From ten boxes.")
    sheet.write_row("A4", ["Slate", 0.5, 99], gone)
    sheet.write("A5", 73, look(num_format="00000"))
    sheet.write_rich_string("B5", gone, "10", "15 days")
    sheet.write("C5", date(2026, 3, 1), look(num_format="dd/mm/yyyy"))
    sheet.insert_textbox("F1", "Prices hold until June.")


STYLED = "Item,Terms / Rebate,Terms / Fee;Tile 1 m^2,7.3%,€1,250 (Note: From ten boxes.);00073,15 days,2026-03-01"


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_a_sheet_reads_as_it_looks(tmp_path, suffix):
    (tmp_path / "a.xlsx").write_bytes(workbook(styled))
    if suffix != "xlsx":
        if not shutil.which("soffice"):
            pytest.skip("needs LibreOffice")
        profile = f"-env:UserInstallation={(tmp_path.parent / 'calc').as_uri()}"
        subprocess.run(["soffice", profile, "--convert-to", suffix, "a.xlsx"], cwd=tmp_path, capture_output=True)
    parsed = read(f"a.{suffix}", (tmp_path / f"a.{suffix}").read_bytes())
    assert tables(parsed.text)[1] == STYLED
    assert [value for _, (_, _, value) in grids.values(parsed.grids)] == ["0.0728", "1250.4", "73", "2026-03-01"]
    assert "struck-out text was left out (4 times)" in parsed.warning
    assert "text boxes" in parsed.warning if suffix == "xls" else parsed.text.endswith("Prices hold until June.")


def test_a_binary_workbook_reads_as_it_looks(zipped):
    def records(*pairs):
        heads = (bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7]) for kind, _ in pairs)
        return b"".join(head + bytes([len(body)]) + body for head, (_, body) in zip(heads, pairs, strict=True))

    def text(words):
        return pack("<I", len(words)) + words.encode("utf-16-le")

    def related(**parts):
        entries = (f'<Relationship Id="{kind}" Type="x/{kind}" Target="{name}"/>' for kind, name in parts.items())
        return f"<Relationships>{''.join(entries)}</Relationships>"

    def row(number, *cells):
        return [(0, pack("<I21x", number)), *cells]

    fonts = [(43, pack("<4H13x", 220, flags, 400, 0) + text("Arial")) for flags in (0, 8)]
    styles = [(47, pack("<3H10x", 0, code, font)) for code, font in ((0, 0), (164, 0), (0, 1))]
    cells = [
        *row(0, (6, pack("<2I", 0, 0) + text("Days")), (6, pack("<2I", 1, 0) + text("Rate"))),
        *row(1, (7, pack("<3I", 0, 0, 0)), (5, pack("<2Id", 1, 1, 0.0725))),
        *row(2, (5, pack("<2Id", 0, 2, 5)), (5, pack("<2Id", 1, 2, 6))),
    ]
    rich = b"\1" + text("1015") + pack("<I4H", 2, 0, 1, 2, 0)
    parts = {
        "_rels/.rels": related(officeDocument="xl/workbook.bin"),
        "xl/_rels/workbook.bin.rels": related(
            sheet="worksheets/s.bin", styles="styles.bin", sharedStrings="sharedStrings.bin"
        ),
        "xl/worksheets/_rels/s.bin.rels": related(comments="../notes.bin"),
        "xl/workbook.bin": records((156, bytes(8) + text("sheet") + text("Terms")), (144, b""), (132, b"")),
        "xl/styles.bin": records(
            (615, pack("<I", 1)), (44, pack("<H", 164) + text("0.0%")), *fonts, (617, pack("<I", 3)), *styles
        ),
        "xl/sharedStrings.bin": records((159, pack("<2I", 1, 1)), (19, rich)),
        "xl/worksheets/s.bin": records(
            (129, b""), (148, pack("<4I", 0, 2, 0, 1)), (145, b""), *cells, (146, b""), (130, b"")
        ),
        "xl/notes.bin": records((632, text("Kim")), (635, pack("<5I16x", 0, 1, 1, 1, 1)), (637, b"\0" + text("Net"))),
    }
    assert tables(read("a.xlsb", zipped(parts)).text) == ["# Terms", "Days,Rate;15,7.3% (Note: Net)"]


def test_charts_are_read_and_a_rule_that_may_strike_cells_is_reported():
    def fill(book, sheet):
        sheet.write_column("A1", ["Month", "May", "June"])
        sheet.write_column("B1", ["Sold", 3, 4])
        sheet.write_comment("B1", "Kim:\nIn pallets.", {"author": "Kim"})
        sheet.write_comment("D3", "Ask the depot.")
        chart = book.add_chart({"type": "column"})
        chart.add_series({"categories": "=Terms!$A$2:$A$3", "values": "=Terms!$B$2:$B$3"})
        chart.set_title({"name": "Early summer"})
        sheet.insert_chart("F1", chart)
        gone = book.add_format({"font_strikeout": True})
        sheet.conditional_format("B2:B3", {"type": "cell", "criteria": ">", "value": 3, "format": gone})

    parsed = read("a.xlsx", workbook(fill))
    expected = ["Sold (Note: In pallets.)", "Month,Sold;May,3;June,4", "Note in row 3: Ask the depot.", "Early summer"]
    assert tables(parsed.text)[1:5] == expected
    assert (len(parsed.grids), parsed.text.count("| May | 3 |")) == (1, 2)
    assert "conditional format" in parsed.warning


@pytest.mark.parametrize(
    ("laid_out", "expected"),
    [
        (",2025,,2026,;Site,Plan,Real,Plan,Real;Ayr,1,2,3,4;Rye,5,6,7,8", None),
        ("Site,2025,,2026,;,Plan,Real,Plan,Real;Ayr,1,2,3,4;Rye,5,6,7,8", None),
        ("Site,2025,2025,2026,2026;Site,Plan,Real,Plan,Real;Ayr,1,2,3,4;Rye,5,6,7,8", None),
        ("Town,Cap,,Ride,Rate;Ayr,1,,Bus,2;Rye,3,,Van,4", ["Town,Cap;Ayr,1;Rye,3", "Ride,Rate;Bus,2;Van,4"]),
        ("A,,,B,;a,b,,c,d;e,f,,g,h;i,j,,k,l", ["A", "a,b;e,f;i,j", "B", "c,d;g,h;k,l"]),
        ("a,b,,c,d;e,f,,g,h;i,j,,k,l;,,,m,n", ["a,b;e,f;i,j", "c,d;g,h;k,l;m,n"]),
        ("a,b;c,d;;e,f,g;h,i,j;k,l,m", ["a,b;c,d", "e,f,g;h,i,j;k,l,m"]),
        ("Town,Code,,Q1,Q2;Ayr,7,,1,2;Rye,8,,3,4", ["Town,Code,Q1,Q2;Ayr,7,1,2;Rye,8,3,4"]),
        ("No,Sum,,Unit,Tax;A,1,,EUR,2;B,3,,EUR,4", ["No,Sum,Unit,Tax;A,1,EUR,2;B,3,EUR,4"]),
        ("Name,Team,,Desk,Wing;Al,IT,,A1,East;Bo,HR,,B2,West", ["Name,Team,Desk,Wing;Al,IT,A1,East;Bo,HR,B2,West"]),
        ("Name,Team,Pin;Al,IT,x;Bo,HR,y;;Cy,IT,z", ["Name,Team,Pin;Al,IT,x;Bo,HR,y;Cy,IT,z"]),
        ("Stock,May,,;Part,Bin,Count,Cost;P,Q,1,2;R,S,3,4", ["Stock May", "Part,Bin,Count,Cost;P,Q,1,2;R,S,3,4"]),
        ("In,,Out,;a,b,c,d;P,Q,1,2;R,S,3,4", ["In / a,In / b,Out / c,Out / d;P,Q,1,2;R,S,3,4"]),
        ("Part,Mass,Cost;,(kg),EUR;P,1,2;R,3,4", ["Part,Mass / (kg),Cost / EUR;P,1,2;R,3,4"]),
    ],
)
def test_headers_of_two_rows_and_neighbouring_tables_without_merged_cells(laid_out, expected):
    years = ["Site,2025 / Plan,2025 / Real,2026 / Plan,2026 / Real;Ayr,1,2,3,4;Rye,5,6,7,8"]
    assert tables(read("a.csv", laid_out.replace(";", "\n").encode()).text) == (expected or years)


def test_a_header_of_three_rows_under_a_title_and_a_second_table_of_words():
    def fill(book, sheet):
        bold = book.add_format({"bold": True})
        for cells, words in {"A1:E1": "Staff", "A2:A4": "Site", "B2:E2": "2026", "B3:C3": "H1", "D3:E3": "H2"}.items():
            sheet.merge_range(cells, words)
        sheet.write_row("B4", ["In", "Out"] * 2)
        for number, row in enumerate([["Ayr", 1, 2, 3, 4], ["Rye", 5, 6, 7, 8], [], "ab", "cd", [], "ef", "gh"], 4):
            sheet.write_row(number, 0, row, bold if row in ("ab", "ef") else None)

    labels = ",".join(f"2026 / {half} / {way}" for half in ("H1", "H2") for way in ("In", "Out"))
    expected = ["Staff", f"Site,{labels};Ayr,1,2,3,4;Rye,5,6,7,8", "a,b;c,d", "e,f;g,h"]
    assert tables(read("a.xlsx", workbook(fill)).text)[1:] == expected
