"""What stands around a document's body: page margins, frames and style sheets; and tables without a header."""

import io
from email.message import EmailMessage

import docx
import pytest
import xlsxwriter


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def workbook(fill):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        fill(book.add_worksheet("Card"), book.add_format)
    return file.getvalue()


@pytest.mark.parametrize("suffix", ["docx", "odt", "rtf"])
def test_page_headers_and_footers_are_read_once_without_page_numbers(read_as, suffix):
    document = docx.Document()
    section = document.sections[0]
    section.header.paragraphs[0].text = "Valid until 31 March 2028\tPage 1 of 3"
    section.footer.paragraphs[0].text = "- 1 -"
    section.first_page_header.paragraphs[0].text = "Switched off"
    document.add_heading("Leave", 1)
    document.add_section()
    document.add_paragraph("Ask first.")
    text = read_as(suffix, "leave.docx", saved(document)).text
    assert text == "# Leave\n\nPage header: Valid until 31 March 2028\n\nAsk first."


def test_a_frame_is_read_or_named_in_a_warning(pool):
    page = b"""<p>Rates</p><iframe srcdoc="<p>Nights cost 9 euros</p>"></iframe>
        <iframe src="days.html">No frames</iframe><iframe src="counter.html" style="display:none"></iframe>"""
    parsed = pool.parse("rates.html", page)
    assert parsed.text == "Rates\n\nNights cost 9 euros"
    assert parsed.warning == "a frame that shows another page or file was left unread"


@pytest.mark.parametrize(("media", "text"), [("screen", "Pay 55"), ("print", "Pay 40 55")])
def test_rules_for_every_screen_strike_text(text_of, media, text):
    style = f"<style>@media {media} {{ .old {{ text-decoration: line-through }} }}</style>"
    assert text_of("fee.html", f"{style}<p>Pay <span class=old>40</span> 55") == text


def test_a_saved_page_is_read_with_its_style_sheets(text_of):
    message = EmailMessage()
    page = '<link rel="stylesheet" href="site.css"><p>Pay <span class=old>40</span> 55'
    message.add_related(page, "html", disposition="inline", headers=["Content-Location: https://example.com/fee"])
    sheet = ".old { text-decoration: line-through }"
    message.add_related(sheet, "css", disposition="inline", headers=["Content-Location: https://example.com/site.css"])
    assert text_of("fee.mht", message.as_bytes()) == "Pay 55"


@pytest.mark.parametrize(
    ("first", "is_header"),
    [
        *((value, False) for value in ("12 kg", "€48,000", "C-2291", "2026-03-01", "1 March 2026", "2026年3月1日")),
        *((label, True) for label in ("Limit", "2026", "2025/26", "2026 budget", "Q1", "1st half", "FY2026", "3月")),
    ],
)
def test_a_first_row_that_ends_in_a_value_is_no_header(text_of, first, is_header):
    rows = [("Thing", first), ("Height", "80"), ("Width", "40")]
    page = "<table>" + "".join(f"<tr><td>{label}<td>{value}" for label, value in rows)
    for name, content in (("card.html", page), ("card.tsv", "\n".join(map("\t".join, rows)))):
        assert text_of(name, content).startswith(f"| Thing | {first} |" if is_header else "|  |  |")


def test_bold_labels_down_a_sheet_are_no_header(text_of):
    def fill(sheet, style):
        sheet.write_column("A1", ["Supplier", "Town"], style({"bold": True}))
        sheet.write_column("B1", ["Brightwell", "Leeds"])

    assert "|  |  |\n| --- | --- |\n| Supplier | Brightwell |" in text_of("card.xlsx", workbook(fill))


def test_a_format_far_down_a_plain_sheet_counts(text_of):
    def fill(sheet, style):
        sheet.write_column("A1", ["Item", *(f"No. {number}" for number in range(300))])
        sheet.write_column("B1", ["Share", *[1] * 300])
        sheet.write("B300", 0.125, style({"num_format": "0.0%"}))

    assert text_of("shares.xlsx", workbook(fill)).endswith("| No. 298 | 12.5% |\n| No. 299 | 1 |")
