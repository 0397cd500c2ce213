import io
import shutil
import subprocess
import zipfile

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from PIL import Image

from catalog.settings.sources import ReadLimits
from pipelines.parsers import UnreadableError
from pipelines.parsers.formats import parse
from pipelines.parsers.office import legacy

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
POLICY = "# Leave\n\nPage footer: Internal\n\n## 年假\n\n十天\n\n- Ask first\n1. Then go"
POLICY += "\n\n| Grade | Days |\n| --- | --- |\n| A | 12 |"


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def members(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def policy():
    document = docx.Document()
    document.sections[0].footer.paragraphs[0].text = "Internal"
    for text, style in [("Leave", "Heading 1"), ("年假", "Heading 2"), ("十天", None), ("Ask first", "List Bullet")]:
        document.add_paragraph(text, style)
    document.add_paragraph("Then go", "List Number")
    for cell, text in zip(document.add_table(2, 2)._cells, ["Grade", "Days", "A", "12"], strict=True):
        cell.text = text
    return saved(document)


def deck():
    presentation = pptx.Presentation()
    first, _, last = (presentation.slides.add_slide(presentation.slide_layouts[layout]) for layout in (1, 6, 5))
    first.shapes.title.text, first.placeholders[1].text = "Leave", "Ten days\nAsk first"
    first.notes_slide.notes_text_frame.text = "Mention holidays."
    last.shapes.title.text = "Grades"
    table = last.shapes.add_table(2, 2, 0, 2_000_000, 4_000_000, 900_000).table
    for cell, text in zip(table.iter_cells(), ["Grade", "Days", "A", "12"], strict=True):
        cell.text = text
    return saved(presentation)


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def test_docx_keeps_its_structure_and_takes_no_short_paragraph_for_a_title(text_of):
    assert text_of("a.docx", policy()) == POLICY


def test_strict_docx_reads_the_same(text_of, zipped):
    strict = {
        name: content.replace(
            b"schemas.openxmlformats.org/wordprocessingml/2006", b"purl.oclc.org/ooxml/wordprocessingml"
        ).replace(b"schemas.openxmlformats.org/officeDocument/2006", b"purl.oclc.org/ooxml/officeDocument")
        for name, content in members(policy()).items()
    }
    assert text_of("a.docx", zipped(strict)) == POLICY


def test_docx_text_boxes_changes_controls_links_and_footnotes(text_of, zipped):
    document = docx.Document()
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = document.part.relate_to("https://w.example/f", f"{kinds}/hyperlink", is_external=True)
    for block in [
        f"<w:p {W}><w:r><w:rPr><w:b/></w:rPr><w:t>Expenses</w:t></w:r></w:p>",
        f"<w:p {W}>{run('Limit ')}<w:del><w:r><w:delText>500</w:delText></w:r></w:del><w:ins>{run('600')}</w:ins>"
        f'<w:r><w:footnoteReference w:id="2"/></w:r><w:r><w:rPr><w:vanish/></w:rPr><w:t>unseen</w:t></w:r></w:p>',
        f"<w:p {W}><w:r><w:pict><w:txbxContent><w:p>{run('In a box.')}</w:p></w:txbxContent></w:pict></w:r></w:p>",
        f'<w:sdt {W} xmlns:r="{kinds}"><w:sdtContent><w:p>{run("Use ")}'
        f'<w:hyperlink r:id="{link}">{run("the form")}</w:hyperlink></w:p></w:sdtContent></w:sdt>',
    ]:
        document.element.body.sectPr.addprevious(parse_xml(block))
    parts = members(saved(document))
    parts["word/notes.xml"] = (
        f'<w:footnotes {W}><w:footnote w:id="2"><w:p>{run("Net.")}</w:p></w:footnote></w:footnotes>'
    )
    relation = f'<Relationship Id="n" Type="{kinds}/footnotes" Target="notes.xml"/></Relationships>'.encode()
    parts["word/_rels/document.xml.rels"] = parts["word/_rels/document.xml.rels"].replace(b"</Relationships>", relation)
    assert text_of("a.docx", zipped(parts)).split("\n\n") == [
        "# Expenses",
        "Limit 600[^1]",
        "[^1]: Net.",
        "In a box.",
        "Use [the form](https://w.example/f)",
    ]


def test_a_scan_pasted_into_word_is_not_indexed_as_empty(text_of):
    document, scan = docx.Document(), io.BytesIO()
    assert text_of("a.docx", saved(document)) == ""
    Image.new("L", (9, 9)).save(scan, "PNG")
    document.add_picture(scan)
    with pytest.raises(UnreadableError, match="only pictures"):
        text_of("a.docx", saved(document))


def test_slides_are_pages(pool):
    parsed = pool.parse("a.pptx", deck())
    assert parsed.text == (
        "# Leave\n\n- Ten days\n- Ask first\n\nMention holidays.\n\n"
        "# Grades\n\n| Grade | Days |\n| --- | --- |\n| A | 12 |"
    )
    assert parsed.pages == (0, parsed.text.index("# Grades"), parsed.text.index("# Grades"))


def test_odt(text_of, zipped):
    body = (
        '<t:h t:outline-level="2">Leave</t:h><t:p>Ten<t:s/>days<t:note><t:note-citation>1</t:note-citation>'
        "<t:note-body><t:p>Working days.</t:p></t:note-body></t:note> a year."
        "<o:annotation><t:p>Hm</t:p></o:annotation></t:p>"
        "<t:list><t:list-item><t:p>Ask</t:p></t:list-item></t:list>"
    )
    content = f'<o:content xmlns:o="urn:o" xmlns:t="urn:t"><o:body><o:text>{body}</o:text></o:body></o:content>'
    expected = "## Leave\n\nTen days[^1] a year.\n\n[^1]: Working days.\n\nComment: Hm\n\n- Ask"
    assert text_of("a.odt", zipped({"content.xml": content})) == expected
    with pytest.raises(UnreadableError, match="password"):
        text_of("a.odt", zipped({"content.xml": "?", "META-INF/manifest.xml": "<manifest:encryption-data/>"}))


@pytest.mark.parametrize("name", ["a.rtf", "a.doc"])
def test_rtf_in_chinese_with_a_table(text_of, name):
    typed = (
        r"{\rtf1\ansi\ansicpg936 \pard\outlinelevel0 \'c4\'ea\'bc\'d9\par\pard a|b \u-10179?\u-8638?\par"
        r"\trowd\intbl A\cell B\cell\row\trowd\intbl 1\cell two\par lines\cell\row\pard End\par}"
    )
    assert text_of(name, typed) == "# 年假\n\na|b 🙂\n\n| A | B |\n| --- | --- |\n| 1 | two lines |\n\nEnd"


def test_epub_follows_its_spine(text_of, zipped):
    items = "".join(f'<item id="{n}" href="c%20{n}.xhtml" media-type="application/xhtml+xml"/>' for n in "ab")
    book = {
        "META-INF/container.xml": '<container><rootfile full-path="book/p.opf"/></container>',
        "book/p.opf": f'<package><title>Guide</title>{items}<itemref idref="b"/><itemref idref="a"/></package>',
        "book/c a.xhtml": "<html><head><title/></head><body><p>Second</p></body></html>",
        "book/c b.xhtml": '<?xml version="1.0" encoding="utf-8"?><html><body><p>First</p></body></html>',
    }
    assert text_of("a.epub", zipped(book)) == "# Guide\n\nFirst\n\nSecond"


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize(("suffix", "make"), [("doc", policy), ("ppt", deck)])
def test_legacy_files_go_through_libreoffice(text_of, tmp_path, suffix, make):
    (tmp_path / f"a.{suffix}x").write_bytes(make())
    command = ["soffice", f"-env:UserInstallation={tmp_path.as_uri()}", "--headless", "--convert-to", suffix]
    subprocess.run([*command, f"a.{suffix}x"], cwd=tmp_path, check=True, capture_output=True)
    text = text_of(f"a.{suffix}", (tmp_path / f"a.{suffix}").read_bytes())
    assert "Leave" in text
    assert "Ask first" in text
    assert "| A | 12 |" in text


def test_without_libreoffice_the_file_waits_for_it(monkeypatch):
    monkeypatch.setattr(legacy, "_PROGRAMS", ())
    with pytest.raises(UnreadableError, match="needs LibreOffice") as failure:
        legacy._convert(b"", "doc")
    assert failure.value.retry


@pytest.mark.parametrize("name", ["a.docx", "a.pptx", "a.xlsx", "a.odt", "a.epub"])
def test_an_archive_that_expands_too_far_is_refused(zipped, name):
    with pytest.raises(UnreadableError, match=r"limits\.expanded_megabytes"):
        parse(name, zipped({"content.xml": " " * 2_000_000}), ReadLimits(expanded_megabytes=1))
