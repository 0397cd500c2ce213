import io
import itertools
import random

import pypdfium2
import pytest
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Spacer, Table

from catalog.settings.sources import ReadLimits
from pipelines.parsers import formats

ALL, TOP = ((0, 0), (-1, -1)), ((0, 0), (-1, 0))
LINES = {
    "grid": [("GRID", *ALL, 0.5, "black")],
    "open sides": [("INNERGRID", *ALL, 0.5, "black"), ("LINEABOVE", *TOP, 1, "black"), ("LINEBELOW", *ALL, 1, "black")],
    "rows": [("LINEBELOW", *ALL, 0.5, "black")],
    "columns": [("BOX", *ALL, 0.5, "black"), ("LINEAFTER", *ALL, 0.5, "black"), ("LINEBELOW", *TOP, 0.5, "black")],
    "header": [("LINEABOVE", *TOP, 1, "black"), ("LINEBELOW", *TOP, 1, "black")],
    "stripes": [("ROWBACKGROUNDS", *ALL, ["lightgrey", "white"])],
    "none": [],
}
BOLD = ("FONTNAME", *TOP, "Helvetica-Bold")
PROSE = "Staff who travel for work book their trains through the office and keep every receipt for the claim. " * 2
STOCK = [
    ["Part", "Name", "Stock", "Level"],
    *([f"KT-{n}", f"Hinge size {n}", f"{3 * n}", f"{n % 7}"] for n in range(90)),
]

each_style = pytest.mark.parametrize("lines", LINES)


def prose(text=PROSE):
    return Paragraph(text, ParagraphStyle("body"))


def built(*parts):
    file = io.BytesIO()
    SimpleDocTemplate(file).build(list(parts))
    return file.getvalue()


def parsed(data):
    return formats.parse("a.pdf", data, ReadLimits())


def tables(data):
    blocks = [block.splitlines() for block in parsed(data).text.split("\n\n") if block.startswith("|")]
    return [[row[2:-2].split(" | ") for row in (block[0], *block[2:])] for block in blocks]


def between_prose(table):
    return built(prose(), Spacer(1, 14), table, Spacer(1, 14), prose())


@pytest.mark.parametrize("lines", [name for name in LINES if name not in {"columns", "header"}])
@pytest.mark.parametrize("align", ["CENTER", "LEFT"])
def test_a_header_of_two_rows_labels_each_column(lines, align):
    body = [["Leeds", "1,200", "31", "1,450", "28"], ["Port Talbot", "870", "", "910", "12"], ["York", *"3057"]]
    rows = [["Depot", "2023", "", "2024", ""], ["", *["Orders", "Returns"] * 2], *body]
    spans = [("SPAN", (0, 0), (0, 1)), ("SPAN", (1, 0), (2, 0)), ("SPAN", (3, 0), (4, 0))]
    style = [*LINES[lines], *spans, ("ALIGN", *TOP, align), ("VALIGN", *ALL, "MIDDLE")]
    labels = ["Depot", "2023 / Orders", "2023 / Returns", "2024 / Orders", "2024 / Returns"]
    assert tables(between_prose(Table(rows, 70, style=style))) == [[labels, *body]]


@pytest.mark.parametrize("is_grid", [False, True])
def test_a_header_of_three_rows(is_grid):
    rows = [["Site", "2024", "", "", ""], ["", "H1", "", "H2", ""], ["", *["Plan", "Actual"] * 2]]
    body = [["Leeds", *"1234"], ["Bath", *"5678"]]
    spans = [((0, 0), (0, 2)), ((1, 0), (4, 0)), ((1, 1), (2, 1)), ((3, 1), (4, 1))]
    lines = LINES["grid"] if is_grid else [("LINEABOVE", (0, y), (-1, y), 1, "black") for y in (0, 3)]
    style = [*lines, *(("SPAN", *span) for span in spans), ("ALIGN", *ALL, "CENTER"), ("VALIGN", *ALL, "MIDDLE")]
    labels = ["Site", *(f"2024 / {half} / {kind}" for half in ("H1", "H2") for kind in ("Plan", "Actual"))]
    assert tables(between_prose(Table(rows + body, 50, style=style))) == [[labels, *body]]


@pytest.mark.parametrize("underlined", [False, True])
def test_one_label_over_some_of_the_columns(underlined):
    rows = [["", "", "Sales in euros", ""], ["Shop", "Staff", "Food", "Drink"], ["Bath", "4", "90", "12"]]
    rows.append(["Hull", "6", "70", "15"])
    style = [("SPAN", (2, 0), (3, 0)), ("ALIGN", (1, 0), (-1, -1), "CENTER")]
    style += [("LINEBELOW", (2, 0), (3, 0), 0.5, "black")] * underlined
    labels = ["Shop", "Staff", "Sales in euros / Food", "Sales in euros / Drink"]
    assert tables(between_prose(Table(rows, 70, style=style))) == [[labels, *rows[2:]]]


@each_style
@pytest.mark.parametrize("valign", ["TOP", "MIDDLE"])
def test_cells_that_wrap_stay_whole(lines, valign):
    rows = [
        ["Term", "Meaning", "Days"],
        ["Leave", "Time away from work that is paid in full. Ask Human Resources two weeks before it begins", "25"],
        ["Training", "Courses", "5"],
        ["Care of a relative", "Time to look after a child or a parent who is ill at home", "10"],
    ]
    cells = [rows[0], *([prose(cell) for cell in row] for row in rows[1:])]
    table = Table(cells, [60, 170, 50], style=[*LINES[lines], BOLD, ("VALIGN", *ALL, valign)])
    assert tables(between_prose(table)) == [rows]


@pytest.mark.parametrize("lines", ["grid", "open sides", "rows", "none"])
def test_a_label_beside_several_rows_stands_in_each(lines):
    rows = [["Region", "Grade", "Limit"], ["North", "A", "900"], ["North", "B", "400"], ["North", "C", "300"]]
    rows += [["South", "A", "500"], ["South", "B", "200"]]
    style = [*LINES[lines], ("SPAN", (0, 1), (0, 3)), ("SPAN", (0, 4), (0, 5)), ("VALIGN", *ALL, "MIDDLE")]
    assert tables(between_prose(Table(rows, 70, style=style))) == [rows]


@pytest.mark.parametrize(("valign", "size"), [("TOP", 3), ("BOTTOM", 4)])
def test_a_label_at_one_end_of_its_rows_stands_in_each_over_pages(valign, size):
    rows = [["Region", "Depot", "Stock"], *([f"Area {n // size}", f"Depot {n}", str(n)] for n in range(size * 26))]
    end = 0 if valign == "TOP" else size - 1
    drawn = [rows[0], *(row if n % size == end else ["", *row[1:]] for n, row in enumerate(rows[1:]))]
    assert tables(built(Table(drawn, 80, repeatRows=1))) == [rows]


def test_a_cell_of_several_paragraphs_that_a_page_cuts_stays_one_cell():
    rows = [["Clause", "Duty", "Fine"], ["A1", [prose(), Spacer(1, 9)] * 5, "20"], ["A2", "Last duty", "30"]]
    table = Table(rows, [50, 300, 50], style=[*LINES["grid"], ("VALIGN", *ALL, "TOP")], splitInRow=1, splitByRow=0)
    data = built(prose("Terms."), Spacer(1, 560), table)
    assert len(parsed(data).pages) == 2
    assert tables(data) == [[rows[0], ["A1", (PROSE * 5).strip(), "20"], rows[2]]]


def test_lines_between_groups_of_rows_do_not_fuse_the_rows():
    rows = [["Size", "Model", "Score", "Time"], ["6", "Old", "0.96", "2.7"], ["6", "New", "0.97", "5.3"]]
    rows += [["4", "Old", "0.93", "1.9"], ["4", "New", "0.95", "3.7"]]
    style = [*LINES["columns"], ("LINEBELOW", (0, 2), (-1, 2), 0.5, "black"), ("VALIGN", *ALL, "MIDDLE")]
    style += [("SPAN", (0, 1), (0, 2)), ("SPAN", (0, 3), (0, 4))]
    assert tables(between_prose(Table(rows, style=style))) == [rows]


@each_style
@pytest.mark.parametrize("repeated", [0, 1])
def test_a_table_over_pages_is_one_and_knows_its_pages(lines, repeated):
    data = between_prose(Table(STOCK, 90, style=LINES[lines], repeatRows=repeated))
    assert tables(data) == [STOCK]
    result = parsed(data)
    for number, page in enumerate(pypdfium2.PdfDocument(data)):
        first = next(word for word in page.get_textpage().get_text_bounded().split() if word.startswith("KT-"))
        assert sum(start <= result.text.index(f"| {first} ") for start in result.pages) == number + 1


@pytest.mark.parametrize("lines", ["grid", "none"])
@pytest.mark.parametrize("count", [2, 39])
def test_a_page_may_end_after_the_header_or_before_the_last_row(lines, count):
    table = Table(STOCK[:count], 90, style=[*LINES[lines], BOLD])
    data = built(prose("Stock."), Spacer(1, 645), table) if count == 2 else built(table)
    assert len(parsed(data).pages) == 2
    assert tables(data) == [STOCK[:count]]


@pytest.mark.parametrize("lines", ["grid", "none"])
def test_another_table_on_the_next_page_keeps_its_own_header(lines):
    other = [["Tool", "Maker", "Weight", "Price"], ["Saw", "Acme", "2", "30"], ["Drill", "Bolt", "3", "80"]]
    first, second = (Table(rows, 90, style=LINES[lines]) for rows in (STOCK[:37], other))
    assert tables(built(first, PageBreak(), second)) == [STOCK[:37], other]


@each_style
def test_tables_side_by_side_stay_apart(lines):
    grades = [["Grade", "Rate"], ["A", "40"], ["B", "55"], ["C", "70"]]
    cities = [["City", "Allowance"], ["Paris", "120"], ["Rome", "95"]]
    pair = [Table(rows, 60, style=LINES[lines]) for rows in (grades, cities)]
    assert tables(between_prose(Table([pair], 200, style=[("VALIGN", *ALL, "TOP")]))) == [grades, cities]


@pytest.mark.parametrize("lines", ["grid", "none"])
def test_a_table_right_under_another_keeps_its_own_header(lines):
    other = [["City", "Allowance"], ["Paris", "120"], ["Rome", "95"]]
    style = [*LINES[lines], BOLD]
    assert tables(built(Table(STOCK[:4], 90, style=style), Table(other, [140, 220], style=style))) == [STOCK[:4], other]


@pytest.mark.parametrize("pitch", [7.5, 9, 30])
def test_digits_in_narrow_columns_are_not_fused(pitch):
    rows, file = ["ABCD", "3012", "7005", "1190"], io.BytesIO()
    canvas = Canvas(file)
    canvas.grid([100 + pitch * x for x in range(5)], [700 - 14 * y for y in range(5)])
    for y, row in enumerate(rows):
        canvas.setFont("Courier", 10)
        canvas.drawString(100.7, 690 - 14 * y, row, charSpace=pitch - 6)  # one string, as some writers draw a row
    canvas.save()
    assert tables(file.getvalue()) == [[list(row) for row in rows]]


def test_accounts_keep_their_sections_and_signs():
    rows = [["", "", "2024", "", "2023"], ["Current assets", *[""] * 4], ["Cash", "$", "1,200", "$", "900"]]
    rows += [["Stock", "", "300", "", "(250)"], ["Fixed assets", *[""] * 4], ["Land", "", "5,000", "", "5,000"]]
    rows += [["Total", "$", "6,500", "$", "5,650"]]
    style = [("ALIGN", (2, 0), (-1, -1), "RIGHT"), ("LINEABOVE", (1, -1), (-1, -1), 0.5, "black")]
    style += [("LINEBELOW", (1, 0), (-1, 0), 0.5, "black")]
    expected = [[row[0], f"{row[1]} {row[2]}".strip(), f"{row[3]} {row[4]}".strip()] for row in rows]
    assert tables(between_prose(Table(rows, [160, 20, 60, 30, 60], 13, style=style))) == [expected]


def test_close_rows_in_small_letters_are_not_one_that_wraps():
    rows = [["option", "meaning"], ["--output FILE", "the file to write"], ["--name NAME", "the name of the array"]]
    rows += [["--check only", "test the syntax only"], ["--help please", "show this help and stop"]]
    assert tables(between_prose(Table(rows, rowHeights=12))) == [rows]


def test_a_form_of_labels_and_values_has_no_header():
    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
    rows = [["部门", "财务部", "岗位", "会计"], ["工龄", "12", "学历", "本科"], ["地点", "上海", "状态", "在职"]]
    table = Table(rows, 80, style=[*LINES["grid"], ("FONTNAME", *ALL, "STSong-Light")])
    assert tables(built(table)) == [[[""] * 4, *rows]]


def test_turned_labels_stay_over_their_columns():
    file = io.BytesIO()
    canvas = Canvas(file)
    canvas.grid([100, 220, 245, 270], [700, 640, 620, 600])
    for (y, row), (x, at) in itertools.product(
        [(625, ["Leeds depot", "3", "0"]), (605, ["York depot", "1", "8"])], [(105, 0), (228, 1), (253, 2)]
    ):
        canvas.drawString(x, y, row[at])
    canvas.drawString(105, 645, "Depot")
    canvas.rotate(90)
    canvas.drawString(645, -237, "Vans")
    canvas.drawString(645, -262, "Trucks")
    canvas.save()
    assert tables(file.getvalue()) == [
        [["Depot", "Vans", "Trucks"], ["Leeds depot", "3", "0"], ["York depot", "1", "8"]]
    ]


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_table_keeps_its_lines_when_it_is_turned_and_nested(turn):
    rows = [["Region", "Rule"], ["North\nAmerica", "Business class\nOver six hours"], ["Europe", "Coach"]]
    source = pypdfium2.PdfDocument(built(Table(rows, style=LINES["grid"])))
    document, file = pypdfium2.PdfDocument.new(), io.BytesIO()
    form = source.page_as_xobject(0, document).as_pageobject()
    form.transform(pypdfium2.PdfMatrix().translate(-300, -420).rotate(turn).translate(450, 450))
    page = document.new_page(900, 900)
    page.insert_obj(form)
    page.gen_content()
    document.save(file)
    assert tables(file.getvalue()) == [[[cell.replace("\n", " ") for cell in row] for row in rows]]


def test_a_scan_that_lay_askew_is_read_by_its_lines():
    rows = [["Region", "Grade", "Rule"], ["North\nAmerica", "Staff", "Business class\nOver six hours"]]
    rows += [["North\nAmerica", "Guest", "Coach"], ["Europe", "Staff", "Train"]]
    style = [*LINES["grid"], ("SPAN", (0, 1), (0, 2))]
    page, file = pypdfium2.PdfDocument(built(Table(rows, style=style)))[0], io.BytesIO()
    page.render(scale=2.2, crop=(150, 640, 150, 50)).to_pil().rotate(1, 3, fillcolor="white").save(
        file, "PDF", resolution=158
    )
    assert tables(file.getvalue()) == [[[cell.replace("\n", " ") for cell in row] for row in rows]]


def test_numbered_lines_are_prose_but_numbered_rows_are_a_table():
    lines = ["Q.   Where were you on the evening of the day", "when the alarm at the north gate went off?"]
    lines += ["A.   I was in the yard with the driver, who had", "just come back from the harbour."]
    file = io.BytesIO()
    canvas = Canvas(file)
    canvas.setFont("Courier", 12)
    canvas.line(95, 0, 95, 842)
    for number, line in enumerate([*lines * 3, "", ""]):
        canvas.drawRightString(85, 760 - 24 * number, str(number + 1))
        canvas.drawString(110, 760 - 24 * number, line)
    canvas.save()
    assert parsed(file.getvalue()).text.split() == " ".join(lines * 3).split()
    rows = [["No.", "Task"], *([str(n), "Check that the doors of the hall are shut"] for n in range(1, 9))]
    assert tables(built(Table(rows))) == [rows]


@pytest.mark.parametrize("seed", range(40))
def test_any_plain_table_comes_out_as_it_went_in(seed):
    generator = random.Random(seed)
    words = ["North", "Depot", "Annual fee", "Spare parts", "Rate", "Open", "Paid in full", "Tax"]
    kinds = [lambda: generator.choice(words), lambda: f"{generator.randint(0, 10 ** generator.randint(1, 6)):,}"]
    columns = [kinds[0], *generator.choices(kinds, k=generator.randint(1, 4))]
    rows = [generator.sample(words, len(columns))]
    for _ in range(generator.choice([3, 8, 60])):
        rows.append([make() if at < 2 or generator.random() < 0.9 else "" for at, make in enumerate(columns)])
    style = [*generator.choice(list(LINES.values())), *[BOLD] * generator.randint(0, 1)]
    style += [("ALIGN", (at, 0), (at, -1), generator.choice(["LEFT", "RIGHT"])) for at in range(1, len(columns))]
    style += [("ALIGN", *TOP, "CENTER")] * generator.randint(0, 1)
    table = Table(rows, generator.choice([None, 85]), generator.choice([None, 13]), style=style)
    assert tables(between_prose(table)) == [rows]
