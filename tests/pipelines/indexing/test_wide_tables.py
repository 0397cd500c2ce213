"""A wide table's indexed text grows like its file, and each value keeps its column's name and its row's key."""

import json
from random import Random

import pytest

from catalog.settings.models import Models
from catalog.settings.sources import ReadLimits
from inference.embedder import Embedder
from pipelines.indexing.chunking import Chunker
from pipelines.parsers import formats
from retrieval.model_text import searchable

WORDS = "annual revenue total adjusted gross margin region northern forecast staff rate average".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def count():
    return Embedder(Models().embedder).count_tokens


def table(columns, rows, name_words=0, value_words=0, remark_words=0):
    """Each value starts with a word that names its place. A remark comes before the key."""
    random = Random(columns)

    def padded(word, words):
        return " ".join([word, *random.choices(WORDS, k=words)])

    header = ["id", *(padded(f"c{column}_", name_words) for column in range(columns))]
    body = [[f"k{row}_", *(padded(f"v{row}_{at}_", value_words) for at in range(columns))] for row in range(rows)]
    if remark_words:
        return [["remark", *header], *([padded("note", remark_words), *row] for row in body)]
    return [header, *body]


def written(rows, suffix):
    if suffix == "json":
        return json.dumps([dict(zip(rows[0], row, strict=True)) for row in rows[1:]])
    if suffix == "html":
        return "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows) + "</table>"
    if suffix == "md":
        return "\n".join(f"|{'|'.join(row)}|" for row in [rows[0], "-" * len(rows[0]), *rows[1:]])
    return "\n".join(map(",".join, rows))


def indexed(count, rows, suffix):
    text = formats.parse(f"wide.{suffix}", written(rows, suffix).encode(), ReadLimits()).text
    chunks = Chunker(count, 256, 512).chunks(text)
    return [searchable(each.heading, each.context, text[each.start : each.end]) for each in chunks]


@pytest.mark.parametrize("suffix", ["csv", "md", "html", "json"])
@pytest.mark.parametrize(
    ("columns", "shape"),
    [(300, {}), (35, {"name_words": 14}), (20, {"value_words": 40}), (150, {"remark_words": 200})],
    ids=["many columns", "long names", "long values", "a long first column"],
)
def test_each_value_is_in_a_chunk_with_its_name_and_key(count, suffix, columns, shape):
    rows = table(columns, 6, **shape)
    chunks = indexed(count, rows, suffix)
    assert max(count(chunks)) <= 512
    assert sum(map(len, chunks)) < 3.5 * len(written(rows, suffix))
    words = [set(each.replace(":", " ").split()) for each in chunks]
    for row in range(6):
        for column in range(columns):
            assert any({f"k{row}_", f"c{column}_", f"v{row}_{column}_"} <= each for each in words)


def test_an_empty_first_column_is_not_taken_for_the_key(count):
    header, *body = table(60, 3)
    chunks = indexed(count, [["remark", *header], *(["", *row] for row in body)], "csv")
    assert all("k2_" in each for each in chunks if "v2_" in each)


def test_as_many_values_make_about_as_many_chunks_in_a_wide_table_as_in_a_narrow_one(count):
    narrow, wide = (len(indexed(count, table(columns, 3000 // columns), "csv")) for columns in (10, 300))
    assert wide < 1.3 * narrow
