"""One document with every kind of formatting, read as DOCX and as what LibreOffice saves it to."""

import io

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml

RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
W = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml"'
)
STRUCK, RAISED, BOLD = "<w:strike/>", '<w:vertAlign w:val="superscript"/>', "<w:b/>"
CHANGE = 'w:id="7" w:author="x" w:date="2026-01-01T00:00:00Z"'


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, properties=""):
    content = "".join(each if each.startswith("<") else run(each) for each in runs)
    return f"<w:p {W}><w:pPr>{properties}</w:pPr>{content}</w:p>"


def numbered(text, key, depth=0):
    return paragraph(text, properties=f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{key}"/></w:numPr>')


def cell(content, properties=""):
    content = content if content.startswith(("<w:p", "<w:tbl")) else paragraph(content)
    return f'<w:tc><w:tcPr><w:tcW w:w="0" w:type="auto"/>{properties}</w:tcPr>{content}</w:tc>'


def table(*rows, width=1500):
    cells = [[each if each.startswith("<w:tc") else cell(each) for each in row] for row in rows]
    grid = f'<w:gridCol w:w="{width}"/>' * max(map(len, rows))
    body = "".join(f"<w:tr>{''.join(row)}</w:tr>" for row in cells)
    fixed = '<w:tblPr><w:tblLayout w:type="fixed"/></w:tblPr>'
    return f"<w:tbl {W}>{fixed}<w:tblGrid>{grid}</w:tblGrid>{body}</w:tbl>"


def form_box(state):
    box = f'<w:ffData><w:name w:val="b{state}"/><w:checkBox><w:default w:val="0"/><w:checked w:val="{state}"/>'
    start = f'<w:r><w:fldChar w:fldCharType="begin">{box}</w:checkBox></w:ffData></w:fldChar></w:r>'
    return f'{start}<w:r><w:instrText> FORMCHECKBOX </w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'


def add_lists(document):
    numbering = document.part.numbering_part.element
    definitions = {
        70: [("chineseCountingThousand", "第%1条"), ("chineseCountingThousand", "（%2）")],
        71: [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")],
        72: [("upperRoman", "Part %1")],
    }
    for key, levels in definitions.items():
        written = "".join(
            f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/>'
            f'<w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/></w:lvl>'
            for depth, (style, text) in enumerate(levels)
        )
        numbering.insert(0, parse_xml(f'<w:abstractNum {W} w:abstractNumId="{key}">{written}</w:abstractNum>'))
        numbering.append(parse_xml(f'<w:num {W} w:numId="{key}"><w:abstractNumId w:val="{key}"/></w:num>'))
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    numbering.append(parse_xml(f'<w:num {W} w:numId="73"><w:abstractNumId w:val="71"/>{restart}</w:num>'))
    document.styles["Heading 1"].element.pPr.get_or_add_numPr().get_or_add_numId().val = 72


def add_footnote(document):
    notes = f'<w:footnotes {W}><w:footnote w:id="2">{paragraph("Net of tax.")}</w:footnote></w:footnotes>'
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.footnotes+xml"
    part = Part(PackURI("/word/footnotes.xml"), kind, notes.encode(), document.part.package)
    document.part.relate_to(part, f"{RELATIONS}/footnotes")


def saved(document, *blocks):
    for block in blocks:
        document.element.body.sectPr.addprevious(parse_xml(block))
    document.save(file := io.BytesIO())
    return file.getvalue()


def handbook(picture):
    document = docx.Document()
    add_lists(document)
    add_footnote(document)
    document.styles.add_style("Void", WD_STYLE_TYPE.CHARACTER).font.strike = True
    document.styles.add_style("Repealed", WD_STYLE_TYPE.PARAGRAPH).font.strike = True
    document.add_heading("Fees")
    document.add_comment(document.add_paragraph("Lockers are free.").runs, "Only until June.", author="Ana")
    for each in (picture("Gate closes at 19:45"), picture("Gate closes at 19:45"), picture("OK", (64, 64))):
        document.add_picture(each)
    document.add_heading("Rules")
    down, across, under = '<w:vMerge w:val="restart"/>', '<w:gridSpan w:val="2"/>', cell("", "<w:vMerge/>")
    control = '<w:sdtPr><w14:checkbox><w14:checked w14:val="1"/></w14:checkbox></w:sdtPr>'
    return saved(
        document,
        paragraph("A pass costs ", run("30", STRUCK), run("35", '<w:rStyle w:val="Void"/>'), "45 euros."),
        paragraph("Guests eat free.", properties='<w:pStyle w:val="Repealed"/>'),
        paragraph("Give ", f"<w:del {CHANGE}><w:r><w:delText>2</w:delText></w:r></w:del>", "3 days of notice."),
        paragraph(
            "It lasts 10", run("4", RAISED), " hours and costs $90", '<w:r><w:footnoteReference w:id="2"/></w:r>'
        ),
        paragraph("Insured: ", form_box(0), " Yes ", form_box(1), " No"),
        paragraph(
            '<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>',
            " Tea ",
            run("o", '<w:rFonts w:ascii="Wingdings" w:hAnsi="Wingdings"/>'),
            " Milk",
        ),
        paragraph(f"<w:sdt>{control}<w:sdtContent>{run('☒')}</w:sdtContent></w:sdt>", " Signed"),
        numbered("总则", 70),
        numbered("范围", 70, 1),
        paragraph("Between."),
        numbered("附则", 70),
        *(
            numbered(text, 71, depth)
            for text, depth in [("Scope", 0), ("Staff", 1), ("Interns", 2), ("Pay", 0), ("Dates", 1)]
        ),
        numbered("Annex", 73),
        table(
            [cell("Site", down), cell("2031", across)],
            [under, "Plan", "Actual"],
            [cell("Oulu", down), "10", "11"],
            [under, cell("closed", across)],
        ),
        paragraph("Nested."),
        table(
            ["Item", "Prices"], ["Coat", table(["Size", "Euros"], ["S", "70"], ["M", "80"]) + paragraph("")], width=3500
        ),
        paragraph("Form."),
        table([paragraph(run("Model", BOLD)), "K2"], [paragraph(run("Weight", BOLD)), "4 kg"]),
        paragraph("Two."),
        table(["City", "Limit", "", "Vehicle", "Rate"], ["Bern", "190", "", "Van", "0.4"]),
        paragraph("End."),
    )


EXPECTED = {
    "struck text": "A pass costs 45 euros.\n\nGive 3 days of notice.",
    "raised text and notes": "It lasts 10^4 hours and costs $90[^1]\n\n[^1]: Net of tax.",
    "form fields": "Insured: ☐ Yes ☒ No",
    "symbols and controls": "☑ Tea ☐ Milk\n\n☒ Signed",
    "articles": "第一条 总则\n  （一） 范围\n\nBetween.\n\n第二条 附则",
    "levels and restarts": "1. Scope\n  1.1 Staff\n    (a) Interns\n2. Pay\n  2.1 Dates\n7. Annex",
    "comments": "# Part I Fees\n\nLockers are free.\n\nComment: Only until June.",
    "pictures, once": "June.\n\nGate closes at 19:45\n\n# Part II Rules",
    "merged cells": "| Site | 2031 / Plan | 2031 / Actual |\n| --- | --- | --- |\n"
    "| Oulu | 10 | 11 |\n| Oulu | closed | closed |",
    "nested tables": "| Coat | Size: S, Euros: 70; Size: M, Euros: 80 |",
    "forms": "| --- | --- |\n| Model | K2 |\n| Weight | 4 kg |",
    "side by side": "| Bern | 190 |\n\n| Vehicle | Rate |\n| --- | --- |\n| Van | 0.4 |",
}


@pytest.fixture(scope="module", params=["docx", "odt", "rtf", "doc"])
def parsed(request, read_as, picture):
    return read_as(request.param, "a.docx", handbook(picture))


@pytest.mark.parametrize("kind", EXPECTED)
def test_a_document_reads_as_it_looks(parsed, kind):
    if (parsed.format, kind) == ("rtf", "form fields"):  # LibreOffice drops their state, which must not be guessed
        assert "Insured: Yes No" in parsed.text
        assert "whether a box is ticked" in parsed.warning
    else:
        assert EXPECTED[kind] in parsed.text


def test_what_was_left_out_is_reported(parsed):
    assert parsed.warning.startswith("struck-out text was left out (2 times)")


def test_rtf_as_word_writes_it(text_of):
    box = r"{\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1\ffres%d\ffdefres0}}}{\fldrslt}}"
    link = r"""{\field{\*\fldinst{HYPERLINK "https://w.example"}}{\fldrslt{caf\'e9}}}"""
    shape = r"{\shp{\*\shpinst{\sp{\sn x}{\sv 1}}{\shptxt In a box.\par}}{\shprslt In a box.}}"
    typed = rf"{{\rtf1\ansi {box % 25} Yes {box % 1} No\par {link}{{\v unseen}}{shape}\par}}"
    assert text_of("a.rtf", typed) == "☐ Yes ☒ No\n\n[café](https://w.example)\n\nIn a box."


def test_rtf_with_text_that_ignores_its_code_page(text_of):
    assert text_of("a.rtf", r"{\rtf1\ansi\ansicpg1252 Café 年假 🙂\par}") == "Café 年假 🙂"


def test_a_deleted_item_takes_no_number_and_a_prompt_is_no_text(text_of):
    add_lists(document := docx.Document())
    deleted = numbered(f"<w:del {CHANGE}><w:r><w:delText>Old</w:delText></w:r></w:del>", 71)
    prompt = f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('Click here')}</w:sdtContent></w:sdt>"
    overlay = "".join(
        f"<w:r>{each}</w:r>"
        for each in [
            '<w:fldChar w:fldCharType="begin"/>',
            "<w:instrText>EQ \\o\\ac(□,</w:instrText>",
            "<w:instrText>√)</w:instrText>",
            '<w:fldChar w:fldCharType="end"/>',
        ]
    )
    blocks = [numbered("One", 71), deleted.replace("</w:pPr>", f"<w:rPr><w:del {CHANGE}/></w:rPr></w:pPr>")]
    blocks += [numbered("Two", 71), paragraph("Name: ", prompt), paragraph(overlay, "同意"), paragraph("-5 is cold")]
    assert text_of("a.docx", saved(document, *blocks)) == "1. One\n2. Two\n\nName:\n\n☑同意\n\n-5 is cold"
