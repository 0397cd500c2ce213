import io
import zipfile

import docx
import pptx
import pytest
from docx.oxml import parse_xml as word_xml
from lxml import etree
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI

from catalog.settings.sources import ReadLimits
from pipelines.parsers.embedded import charts, pictures
from pipelines.parsers.pdf_and_ocr import image
from pipelines.parsers.structure.blocks import Document, paragraph
from pipelines.parsers.structure.rendering import render

A = "http://schemas.openxmlformats.org/drawingml/2006/main"
P = "http://schemas.openxmlformats.org/presentationml/2006/main"
R = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SALES = "|  | Tents |\n| --- | --- |\n| May | 41 |\n| June | 58.5 |"


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def members(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def sales():
    data = CategoryChartData()
    data.categories = ["May", "June"]
    data.add_series("Tents", [41, 58.5])
    return data


def deck(picture):
    presentation = pptx.Presentation()
    first, second = (presentation.slides.add_slide(presentation.slide_layouts[layout]) for layout in (1, 5))
    first.shapes.title.text, second.shapes.title.text = "Prices", "Figures"
    frame = first.placeholders[1].text_frame
    for text, style in [("Now ", {}), ("30", {"strike": "sngStrike"}), ("45", {}), ("2", {"baseline": "30000"})]:
        run = frame.paragraphs[0].add_run()
        run.text = text
        run._r.get_or_add_rPr().attrib.update(style)
    for text in ("Order", "Pay"):
        (line := frame.add_paragraph()).text = text
        etree.SubElement(line._p.get_or_add_pPr(), f"{{{A}}}buAutoNum", type="alphaLcParenR", startAt="2")
    (line := frame.add_paragraph()).text = "Packed"
    etree.SubElement(line._p.get_or_add_pPr(), f"{{{A}}}buFont", typeface="Wingdings")
    etree.SubElement(line._p.pPr, f"{{{A}}}buChar", char="þ")
    comments = f'<cmLst xmlns="{P}"><cm authorId="0" idx="1"><pos x="0" y="0"/><text>Check this.</text></cm></cmLst>'
    kind = "application/vnd.openxmlformats-officedocument.presentationml.comments+xml"
    part = Part(PackURI("/ppt/comments/comment1.xml"), kind, first.part.package, comments.encode())
    first.part.relate_to(part, f"{R}/comments")
    first.shapes.add_picture(picture("Gate closes at 19:45"), 0, 5_000_000)
    table = second.shapes.add_table(3, 3, 0, 1_500_000, 6_000_000, 900_000).table
    for cell, text in zip(
        table.iter_cells(), ["Site", "2031", "", "", "Plan", "Actual", "Oulu", "10", "11"], strict=True
    ):
        cell.text = text
    table.cell(0, 0).merge(table.cell(1, 0))
    table.cell(0, 1).merge(table.cell(0, 2))
    second.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 3_000_000, 4_000_000, 3_000_000, sales())
    return saved(presentation)


@pytest.fixture(scope="module", params=["pptx", "odp"])
def text(request, read_as, picture):
    return read_as(request.param, "a.pptx", deck(picture)).text


@pytest.mark.parametrize(
    "expected",
    [
        "- Now 45^2\n",
        "b) Order\nc) Pay\n",
        "- ☑ Packed",
        "Comment: Check this.",
        "Gate closes at 19:45",
        "| Site | 2031 / Plan | 2031 / Actual |\n| --- | --- | --- |\n| Oulu | 10 | 11 |",
        SALES,
    ],
)
def test_a_deck_reads_as_it_looks(text, expected):
    assert expected in text


def chart_text(xml):
    return render(Document(charts.read(etree.fromstring(xml))))


@pytest.mark.parametrize("plot", ["bar3DChart", "pie3DChart", "surface3DChart", "stockChart", "ofPieChart"])
def test_every_type_of_chart_gives_its_data(plot):
    assert chart_text(sales().xml_bytes(XL_CHART_TYPE.BAR_CLUSTERED).replace(b"barChart", plot.encode())).text == SALES


def test_charts_of_points_groups_and_shares():
    points, groups = XyChartData(), CategoryChartData(number_format="0.0%")
    points.add_series("Load").add_data_point(1.5, 20)
    year = groups.add_category("2031")
    for half in ("H1", "H2"):
        year.add_sub_category(half)
    groups.add_series("Share", [0.125, 0.4])
    assert chart_text(points.xml_bytes(XL_CHART_TYPE.XY_SCATTER)).text.endswith("| 1.5 | 20 |")
    assert chart_text(groups.xml_bytes(XL_CHART_TYPE.LINE)).text.endswith(
        "| 2031 | H1 | 12.5% |\n| 2031 | H2 | 40.0% |"
    )


def test_a_waterfall_and_a_chart_without_data():
    levels = '<strDim type="cat"><lvl><pt idx="0">Rent</pt></lvl></strDim>'
    levels += '<numDim type="val"><lvl><pt idx="0">-7</pt></lvl></numDim>'
    series = '<series><tx><txData><v>Cash</v></txData></tx><dataId val="0"/></series>'
    xml = f'<chartSpace><chartData><data id="0">{levels}</data></chartData><chart>{series}</chart></chartSpace>'
    assert chart_text(xml).text == "|  | Cash |\n| --- | --- |\n| Rent | -7 |"
    assert "keeps its data in another file" in chart_text(xml.replace(levels, "")).warning


def test_charts_smartart_and_objects_in_word(pool, zipped):
    document = docx.Document()
    drawn = '<c:chart r:id="c"/>', '<c:relIds r:dm="d"/>', '<c:OLEObject r:id="o"/><c:imagedata r:id="e"/>'
    spaces = f'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="{R}" xmlns:c="urn:c"'
    for each in drawn:
        document.element.body.sectPr.addprevious(
            word_xml(f"<w:p {spaces}><w:r><w:drawing>{each}</w:drawing></w:r></w:p>")
        )
    points = "".join(f'<pt modelId="{name}"><p><r><t>{name}</t></r></p></pt>' for name in ("Sales", "Board"))
    added = {
        "c.xml": sales().xml_bytes(XL_CHART_TYPE.PIE),
        "d.xml": f'<model>{points}<cxn srcId="Board" destId="Sales"/></model>',
        "o.bin": "?",
        "e.wmf": b"\xd7\xcd\xc6\x9a",
    }
    parts = members(saved(document)) | {f"word/{name}": content for name, content in added.items()}
    relations = "".join(f'<Relationship Id="{name[0]}" Type="{R}/x" Target="{name}"/>' for name in added)
    types = '<Default Extension="bin" ContentType="a/b"/><Default Extension="wmf" ContentType="a/b"/>'
    for name, end, more in [
        ("word/_rels/document.xml.rels", "</Relationships>", relations),
        ("[Content_Types].xml", "</Types>", types),
    ]:
        parts[name] = parts[name].replace(end.encode(), (more + end).encode())
    parsed = pool.parse("a.docx", zipped(parts))
    assert parsed.text == f"{SALES}\n\n- Board\n  - Sales"
    assert "an object of another program" in parsed.warning
    assert "EMF or WMF" in parsed.warning


def test_pictures_that_are_not_read_say_why(monkeypatch, picture):
    with pictures.budget(ReadLimits()):
        assert "damaged" in pictures.read(b"\x89PNG")[0].reason
        monkeypatch.setattr(pictures.time, "monotonic", lambda: float("inf"))
        assert "limits.parse_time" in pictures.read(picture("late").getvalue())[0].reason
        monkeypatch.setattr(pictures, "has_ocr", lambda: False)
        assert ".[ocr]" in pictures.read(picture("no OCR").getvalue())[0].reason


def test_a_logo_that_many_files_have_is_recognised_once(monkeypatch, picture):
    calls, logo = [], picture("a logo").getvalue()
    monkeypatch.setattr(image, "picture_blocks", lambda each: calls.append(each) or [paragraph("Acme")])
    for _ in range(2):
        with pictures.budget(ReadLimits()):
            assert pictures.read(logo) == [paragraph("Acme")]
    assert len(calls) == 1
