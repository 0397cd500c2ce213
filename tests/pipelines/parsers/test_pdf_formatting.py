import io
from pathlib import Path

import pypdf
import pytest
import reportlab
from PIL import Image, ImageDraw, ImageFont
from pypdf.annotations import FreeText, Highlight, Text
from pypdf.generic import ArrayObject, FloatObject, NameObject, TextStringObject
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate

from catalog.settings.sources import ReadLimits
from pipelines.parsers import formats
from pipelines.parsers.embedded import pictures

NOTICE = ["本公司自下月一日起调整办公时", "间，上午九时上班，下午六时下", "班。"]


def parsed(data):
    return formats.parse("a.pdf", data, ReadLimits())


def written(*paragraphs):
    file = io.BytesIO()
    SimpleDocTemplate(file).build([Paragraph(text, ParagraphStyle("body", spaceAfter=12)) for text in paragraphs])
    return file.getvalue()


class Sheet(Canvas):
    """In Courier, each character is 6 points wide."""

    def __init__(self, *lines):
        super().__init__(io.BytesIO())
        self.setFont("Courier", 10)
        for number, line in enumerate(lines):
            self.drawString(60, 700 - 30 * number, line)

    def annotated(self, *annotations):
        writer, file = pypdf.PdfWriter(clone_from=io.BytesIO(self.getpdfdata())), io.BytesIO()
        for annotation in annotations:
            writer.add_annotation(0, annotation)
        writer.write(file)
        return file.getvalue()


def marked(kind, first, last, comment=""):
    left, right = 60 + 6 * first, 60 + 6 * last
    corners = ArrayObject(map(FloatObject, [left, 709, right, 709, left, 697, right, 697]))
    annotation = Highlight(rect=(left, 697, right, 709), quad_points=corners)
    annotation.update({NameObject("/Subtype"): NameObject(kind), NameObject("/Contents"): TextStringObject(comment)})
    return annotation


def sign(text):
    image = Image.new("RGB", (700, 120), "white")
    ImageDraw.Draw(image).text(
        (20, 40), text, "black", ImageFont.truetype(f"{reportlab.__path__[0]}/fonts/Vera.ttf", 32)
    )
    return image


def test_text_with_a_line_through_it_is_left_out():
    gone = "Visitors may park for free on all days of the week, and may leave their cars in the yard overnight. " * 2
    result = parsed(written(f"It costs <strike>40</strike>55 euros. <strike>{gone}</strike> <u>Bikes</u> are free."))
    assert (result.text, result.warning) == (
        "It costs 55 euros. Bikes are free.",
        "struck-out text was left out (2 times)",
    )


def test_a_line_that_passes_behind_text_strikes_nothing():
    sheet = Sheet("          Target for the year")
    sheet.line(40, 703, 500, 703)
    assert parsed(sheet.getpdfdata()).text == "Target for the year"


def test_a_strike_out_annotation_strikes_and_comments_are_read():
    strike, highlight = marked("/StrikeOut", 9, 11), marked("/Highlight", 20, 27, "Weekly from May")
    note, typed = Text(rect=(400, 700, 420, 720), text="Ask finance"), FreeText(text="Agreed", rect=(60, 500, 200, 520))
    assert parsed(Sheet("It costs 4055 euros monthly.").annotated(strike, highlight, note, typed)).text.split(
        "\n\n"
    ) == [
        "It costs 55 euros monthly.",
        "Comment on “monthly.”: Weekly from May",
        "Comment: Ask finance",
        "Comment: Agreed",
    ]


def test_raised_text_is_not_fused_and_a_footnote_follows_its_mark():
    first = "It lasts 10<super>6</super> cycles, moves H<sub>2</sub>O and costs $250<super>1</super>."
    terms = (
        "Orders for the month close on the 1<super>st</super> and are sent out when they have been paid in full. " * 3
    )
    assert parsed(written(first, terms, "<super>1</super> Without tax.")).text.split("\n\n") == [
        "It lasts 10^6 cycles, moves H2O and costs $250[^1].",
        "[^1]: Without tax.",
        terms.replace("<super>st</super>", "st").strip(),
    ]


@pytest.mark.parametrize("kind", ["checkbox", "radio", "drawn"])
def test_boxes_show_which_is_ticked(kind):
    sheet = Sheet("Site visit:    Yes     No")
    for x, is_ticked in [(136, False), (184, True)]:
        if kind == "checkbox":
            sheet.acroForm.checkbox(name=f"box{x}", x=x, y=698, size=10, checked=is_ticked)
        elif kind == "radio":
            sheet.acroForm.radio(name="visit", value=f"v{x}", x=x, y=698, size=10, selected=is_ticked)
        else:
            sheet.rect(x, 698, 10, 10)
            sheet.lines([(x, 698, x + 10, 708), (x, 708, x + 10, 698)] * is_ticked)
    assert parsed(sheet.getpdfdata()).text == "Site visit: ☐ Yes ☒ No"


def test_boxes_in_a_symbol_font_are_no_letters():
    data = Sheet()
    for x, box, label in [(60, "o", "Yes"), (110, "x", "No")]:
        data.setFont("Times-Roman", 10)
        data.drawString(x, 700, box)
        data.setFont("Courier", 10)
        data.drawString(x + 9, 700, f"{label}    ")
    text = parsed(data.getpdfdata().replace(b"/Times-Roman", b"/Wingdings  ")).text
    assert text.removeprefix("- ") == "☐ Yes ☒ No"


def test_a_filled_box_among_empty_ones_is_no_bullet():
    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
    sheet = Sheet()
    sheet.setFont("STSong-Light", 10)
    sheet.drawString(60, 700, "□合格")
    sheet.drawString(60, 686, "■不合格")
    assert parsed(sheet.getpdfdata()).text == "- □合格\n- ■不合格"


def test_a_choice_and_a_field_without_an_appearance_are_read():
    sheet = Sheet("Country:", "City:")
    sheet.acroForm.choice(name="country", value="Peru", options=["Chile", "Peru"], x=130, y=695, height=16, fontSize=10)
    sheet.acroForm.textfield(name="city", x=130, y=665, height=16, fontSize=10)
    writer, file = pypdf.PdfWriter(clone_from=io.BytesIO(sheet.getpdfdata())), io.BytesIO()
    city = writer.pages[0]["/Annots"][1].get_object()
    city[NameObject("/V")] = TextStringObject("Lima")
    del city["/AP"]
    writer.write(file)
    assert parsed(file.getvalue()).text == "Country: Peru\nCity: Lima"


@pytest.mark.parametrize("is_vertical_font", [False, True])
@pytest.mark.parametrize("level_lines", [0, 6])
def test_vertical_chinese_is_read_down_and_from_the_right(is_vertical_font, level_lines):
    font = UnicodeCIDFont("STSong-Light")
    pdfmetrics.registerFont(font)
    sheet = Sheet(*["A line of level text."] * level_lines)
    sheet.setFont("STSong-Light", 14)
    for x, column in enumerate(NOTICE):
        for y, characters in enumerate([column] if is_vertical_font else column):
            sheet.drawString(500 - 24 * x, 400 - 15 * y, characters)
    data = sheet.getpdfdata()
    text = parsed(data.replace(b"UCS2-H", b"UCS2-V") if is_vertical_font else data).text
    assert text.split("\n\n")[-1] == "".join(NOTICE)


def test_vertical_chinese_is_read_in_a_scan():
    font = next(Path("/usr/share/fonts").rglob("Noto*CJK*"), None) or pytest.skip("needs a Noto CJK font")
    image, file = Image.new("RGB", (400, 600), "white"), io.BytesIO()
    for x, column in enumerate(NOTICE[:2]):
        for y, character in enumerate(column):
            ImageDraw.Draw(image).text((280 - 50 * x, 60 + 31 * y), character, "black", ImageFont.truetype(font, 30))
    image.save(file, "PDF", resolution=150)
    assert parsed(file.getvalue()).text.replace("，", "") == "".join(NOTICE[:2]).replace("，", "")


def test_a_page_that_is_shown_turned_keeps_its_formatting_and_pictures():
    sheet = Sheet()
    sheet.setPageRotation(90)
    sheet.translate(700, 0)
    sheet.rotate(90)
    sheet.drawString(60, 600, "It costs 4055 euros.")
    sheet.line(114, 603, 126, 603)
    sheet.drawImage(ImageReader(sign("The canteen closes on 14 August.")), 60, 500, 350, 60)
    assert parsed(sheet.getpdfdata()).text == "It costs 55 euros.\n\nThe canteen closes on 14 August."


def test_a_picture_is_read_where_it_stands_and_only_once():
    sheet, image = Sheet("News of the week."), sign("The canteen closes on 14 August.")
    for strip in range(3):
        sheet.drawImage(ImageReader(image.crop((0, 40 * strip, 700, 40 * strip + 40))), 60, 640 - 20 * strip, 350, 20)
    sheet.drawString(60, 560, "Lifts are checked in May.")
    sheet.drawString(70, 604, "Typed over it.")
    assert parsed(sheet.getpdfdata()).text.split("\n\n") == [
        "News of the week.",
        "The canteen closes on 14 August.",
        "Typed over it.",
        "Lifts are checked in May.",
    ]


def test_what_is_skipped_is_named_but_a_searchable_scan_skips_nothing(monkeypatch):
    monkeypatch.setattr(pictures, "has_ocr", lambda: False)
    sheet = Sheet("News of the week.")
    sheet.drawImage(ImageReader(sign("Closed")), 60, 600, 350, 60)
    writer, file = pypdf.PdfWriter(clone_from=io.BytesIO(sheet.getpdfdata())), io.BytesIO()
    writer.add_attachment("terms.txt", b"Thirty days.")
    writer.write(file)
    warning = parsed(file.getvalue()).warning
    assert "a picture was not read" in warning
    assert "a file attached to the PDF was not read" in warning
    scan = Sheet()
    scan.drawImage(ImageReader(sign("The canteen closes on 14 August.")), 60, 600, 350, 60)
    scan.drawString(70, 625, "The canteen closes on 14 August.", mode=3)
    assert parsed(scan.getpdfdata()).warning is None
