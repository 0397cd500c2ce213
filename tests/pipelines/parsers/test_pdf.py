import io
import textwrap

import pypdfium2
import pytest
import reportlab
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import SimpleDocTemplate, Table

from catalog.settings.sources import ReadLimits
from pipelines.parsers import UnreadableError, formats
from pipelines.parsers.pdf_and_ocr import pdf as pdf_parser

LEFT = (
    "Staff who travel for work book their trains through the office and keep every receipt, because the finance "
    "team pays nothing without one and checks each claim against the"
)
RIGHT = (
    "calendar of the month. Claims that arrive late are paid with the next salary, unless a director has agreed to "
    "an earlier date in writing."
)


def pdf(*pages, **options):
    """Each page is a picture, or a list of (x, distance from the top, text[, size[, font]])."""
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=(595, 842), **options)
    for page in pages:
        if isinstance(page, Image.Image):
            canvas.drawImage(ImageReader(page), 0, 0, 595, 842)
        for x, y, text, *style in page if isinstance(page, list) else ():
            canvas.setFont(*[*style[1:], "Helvetica"][:1], *[*style[:1], 10][:1])
            canvas.drawString(x, 842 - y, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def wrapped(text, x, y, width):
    return [(x, y + 12 * number, line) for number, line in enumerate(textwrap.wrap(text, width))]


def picture(text, size=(900, 1270)):
    image = Image.new("RGB", size, "white")
    font = ImageFont.truetype(f"{reportlab.__path__[0]}/fonts/Vera.ttf", 28)
    ImageDraw.Draw(image).text((40, size[1] // 3), text, "black", font)
    return image


@pytest.mark.parametrize("row_by_row", [False, True])
def test_columns_are_read_one_after_the_other(text_of, row_by_row):
    lines = wrapped(LEFT, 60, 130, 48) + wrapped(RIGHT, 310, 130, 48)
    lines = sorted(lines, key=lambda line: line[1]) if row_by_row else lines
    assert text_of("a.pdf", pdf([(200, 90, "Travel and expenses policy", 18), *lines])) == (
        f"# Travel and expenses policy\n\n{LEFT} {RIGHT}"
    )


def test_running_lines_go_and_the_sentence_joins(pool):
    def margins(number):
        return [(60, 40, "Acme staff handbook", 9), (60, 810, "Internal", 9), (480, 810, f"Page {number} of 3", 9)]

    first = [(60, 70, "Travel", 16), *wrapped(LEFT, 60, 760, 95), *margins(1)]
    third = [(60, 70, "Leave", 16), (60, 100, "Ten days."), *margins(3)]
    parsed = pool.parse("a.pdf", pdf(first, [*wrapped(RIGHT, 60, 70, 95), *margins(2)], third))
    assert parsed.text == f"# Travel\n\n{LEFT} {RIGHT}\n\n# Leave\n\nTen days."
    assert parsed.pages == (0, parsed.text.index("calendar"), parsed.text.index("# Leave"))


def test_numbered_headings_and_first_lines_are_not_taken_for_running_ones(text_of):
    pages = [[(60, 60, f"Chapter {n}", 16), (60, 90, f"The limit is {n}"), (60, 102, "Ask first.")] for n in (1, 2, 3)]
    text = text_of("a.pdf", pdf(*pages))
    assert all(f"# Chapter {n}\n\nThe limit is {n}\nAsk first." in text for n in (1, 2, 3))


def test_chinese_lines_join_without_spaces_across_pages(text_of):
    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
    lines = ["员工每年享有十天年假，须提前两周向直属主管提", "出书面申请，经人力资源部门审核并且登记以后方", "可休假。"]
    first = [(60, 740, lines[0]), (60, 760, lines[1]), (280, 810, "第 1 页")]
    pages = [[(*line, 12, "STSong-Light") for line in page] for page in (first, [(60, 70, lines[2])])]
    assert text_of("a.pdf", pdf(*pages)) == "".join(lines)


def test_a_table_keeps_its_rows_and_its_header_once(text_of):
    def page(numbers):
        rows = [("Part", "Price", "Note"), *((f"P{n}", f"{n}.50", "") for n in numbers)]
        return [(60 + 120 * x, 70 + 18 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)]

    lines = text_of("a.pdf", pdf(page(range(40)), page(range(40, 60)))).splitlines()
    assert lines.count("| Part | Price | Note |") == 1
    assert [line for line in lines if ".50" in line] == [f"| P{n} | {n}.50 |  |" for n in range(60)]


def test_a_ruled_table_keeps_wrapped_and_merged_cells_whole(text_of):
    rows = [["Region", "Grade", "Rule"], ["North\nAmerica", "A", "Business class\nOver six hours"], ["", "B", "Coach"]]
    file = io.BytesIO()
    style = [("GRID", (0, 0), (-1, -1), 0.5, "black"), ("SPAN", (0, 1), (0, 2))]
    SimpleDocTemplate(file).build([Table(rows, style=style)])
    assert text_of("a.pdf", file.getvalue()).splitlines()[2:] == [
        "| North America | A | Business class Over six hours |",
        "| North America | B | Coach |",
    ]


def test_a_form_comes_out_as_fields_with_what_was_typed(text_of):
    file = io.BytesIO()
    canvas = Canvas(file)
    for y, label, value in [(700, "Invoice number:", "INV-7"), (680, "Total:", "120.00")]:
        canvas.drawString(60, y, label)
        canvas.acroForm.textfield(name=label, value=value, x=200, y=y - 4, height=18, fontSize=12)
    canvas.save()
    assert text_of("a.pdf", file.getvalue()) == "Invoice number: INV-7\nTotal: 120.00"


def test_a_rotated_page_reads_the_same(text_of):
    upright = pdf(wrapped(RIGHT, 60, 200, 60))
    document, turned = pypdfium2.PdfDocument(upright), io.BytesIO()
    page = document[0]
    for shape in page.get_objects():
        shape.transform(pypdfium2.PdfMatrix().rotate(90, ccw=True).translate(842, 0))
    page.gen_content()
    page.set_mediabox(0, 0, 842, 595)
    document.save(turned)
    assert text_of("a.pdf", turned.getvalue()) == text_of("a.pdf", upright) == RIGHT


def test_scanned_pages_are_read_by_ocr(pool):
    parsed = pool.parse("a.pdf", pdf([(60, 200, "Typed first page.")], picture("The limit is 500 euros.")))
    assert (parsed.text, parsed.warning) == ("Typed first page.\n\nThe limit is 500 euros.", None)
    assert parsed.pages == (0, parsed.text.index("The limit"))


def test_without_ocr_the_scanned_pages_are_named(monkeypatch):
    with_ocr = formats.recipe("a.pdf")
    for module in (formats, pdf_parser):
        monkeypatch.setattr(module, "has_ocr", lambda: False)
    scan = Image.new("L", (9, 9))
    parsed = formats.parse("a.pdf", pdf(scan, [(60, 200, "Typed.")], scan, scan), ReadLimits())
    assert parsed.warning.endswith(
        "1, 3-4 left unread: OCR needs the ocr extra: pip install '.[ocr]' in ragtrail's clone"
    )
    with pytest.raises(UnreadableError, match=r"page 1 .*\.\[ocr\]") as failure:
        formats.parse("a.pdf", pdf(scan), ReadLimits())
    assert failure.value.retry
    assert formats.recipe("a.pdf") != with_ocr


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_photo_is_read_whichever_way_up(text_of, turn):
    file = io.BytesIO()
    picture("Receipts are kept for ten years.", (560, 300)).rotate(turn, expand=True).save(file, "JPEG")
    assert text_of("a.JPG", file.getvalue()) == "Receipts are kept for ten years."


def test_blank_locked_and_overlong_files_are_listed(text_of):
    with pytest.raises(UnreadableError, match="no text"):
        text_of("a.pdf", pdf([]))
    with pytest.raises(UnreadableError, match="password"):
        text_of("a.pdf", pdf([(60, 200, "Pay")], encrypt="secret"))
    with pytest.raises(UnreadableError, match=r"3 pages.*limits\.pages"):
        formats.parse("a.pdf", pdf([], [], []), ReadLimits(pages=2))
