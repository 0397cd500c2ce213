import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines.parsers.structure import blocks, marks
from pipelines.parsers.structure.blocks import PAGE, Document, Skipped
from pipelines.parsers.structure.rendering import render
from pipelines.parsers.structure.tables import Cell, Table, placed

up, down, struck = marks.superscript, marks.subscript, marks.struck


def rendered(*content, format="text"):
    return render(Document(list(content), format))


def rows(table):
    return [line[2:-2].split(" | ") for line in rendered(table).text.splitlines() if line[2:5] != "---"]


@pytest.mark.parametrize(
    ("written", "reads"),
    [
        (f"costs {struck('40')}55 euros", "costs 55 euros"),
        (f"costs {struck('40 ')} {struck('or 45')} 55 {struck('net')}.", "costs 55."),
        (f"1{struck('0')}2", "1 2"),
        (f"10{up('-')}{up('6')} m and $250{up('1')}", "10^-6 m and $250^1"),
        (f"the 1{up('st')} Acme{up('®')} x{up('n+1')}", "the 1st Acme® x^(n+1)"),
        (f"{up('1')}Net of tax", "^1 Net of tax"),
        (f"H{down('2')}O, 101{down('2')}, V{down('max')}", "H2O, 101_2, V_max"),
        (f"{marks.checkbox(True)}Yes{marks.checkbox(False)}No", "☒ Yes ☐ No"),
    ],
)
def test_marks_never_fuse_with_their_neighbours(written, reads):
    assert rendered(blocks.paragraph(written)).text == reads


def test_struck_text_is_left_out_of_every_kind_of_block_and_counted():
    old = struck("old")
    parsed = rendered(
        blocks.heading(1, old),
        blocks.item(old, marker="1."),
        blocks.paragraph(marks.link(old, "https://example.com")),
        Table([["a", "b"], [old, old], ["c", old]]),
        *[Skipped("a film was left unread")] * 2,
    )
    assert parsed.text == "| a | b |\n| --- | --- |\n| c |  |"
    assert parsed.warning == "struck-out text was left out (6 times). a film was left unread (2 times)"


def test_every_cell_keeps_all_its_labels():
    drawn = [
        [Cell("Depot", rows=2), Cell("2025", columns=2)],
        ["Plan", "Actual"],
        [Cell("Coast", columns=3)],
        [Cell("Bergen", rows=2), Cell("closed", columns=2)],
        ["1", "2"],
    ]
    assert rows(Table(placed(drawn))) == [
        ["Depot", "2025 / Plan", "2025 / Actual"],
        ["Coast", "", ""],
        ["Bergen", "closed", "closed"],
        ["Bergen", "1", "2"],
    ]


def test_pages_start_within_paragraphs_and_tables():
    parsed = rendered(PAGE, blocks.paragraph(f"one {marks.NEW_PAGE}two"), Table(["ab", "cd", "ef"], page_starts=[2]))
    assert [parsed.text[start : start + 3] for start in parsed.pages] == ["one", "two", "| e"]


def test_a_very_wide_table_is_cut_into_parts_that_each_name_their_rows():
    parsed = rendered(Table([[f"{row}{column}" for column in range(50)] for row in "hab"]), format="csv")
    parts = [part.splitlines() for part in parsed.text.split("\n\n")]
    assert [[line[:6] for line in (part[0], *part[2:])] for part in parts] == [["| h0 |", "| a0 |", "| b0 |"]] * 4
    ((_, labels, entries),) = parsed.grids
    assert [parsed.text[start:end] for start, end in labels] == [f"h{column}" for column in range(50)]
    assert [parsed.text[start:end] for start, end, _ in entries[1].cells] == [f"b{column}" for column in range(50)]


words = st.text("a1张|:#", min_size=1, max_size=4)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(words, words), min_size=2, max_size=4), st.sampled_from(["", "why | not"]))
def test_grids_point_at_their_cells(pairs, note):
    table = Table([(first, Cell(second, note=note)) for first, second in pairs])
    parsed = rendered(blocks.heading(1, "Top"), table, blocks.record(pairs), format="json")
    table_grid, record_grid = parsed.grids

    def texts(places):
        return tuple(parsed.text[start:end].replace("\\|", "|") for start, end, *_ in places)

    assert [texts(table_grid.labels), *(texts(entry.cells) for entry in table_grid.entries)] == pairs
    assert list(zip(texts(record_grid.labels), texts(record_grid.entries[0].cells), strict=True)) == pairs
