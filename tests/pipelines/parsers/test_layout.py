import random
import re

import pytest

from pipelines.parsers.pdf_and_ocr.layout import Page, Rule, Span, laid_out
from pipelines.parsers.structure.blocks import Document, words
from pipelines.parsers.structure.rendering import render


def random_page(generator, words):
    """Columns, tables and stray labels, clear of the margins."""
    spans, y = [], 150
    while y < 650:
        size, columns = generator.choice([8, 10, 10, 16]), generator.choice([1, 1, 2, 4])
        for _ in range(generator.randint(1, 6)):
            for column in (column for column in range(columns) if generator.random() < 0.85):
                left = 50 + column * 500 / columns + generator.choice([0, 0, 12])
                text = " ".join(next(words) for _ in range(generator.randint(1, 12 // columns)))
                text = generator.choice(["", "", "", "• ", "A", "年"]) + text + generator.choice(["", "", ".", ":"])
                right = left + min(len(text) * size / 2, 470 / columns - 12)
                spans.append(Span(text, left, y, right, y + size, size, bold=generator.random() < 0.1))
            y += size * 1.2
        y += generator.choice([0, 6, 30])
    if generator.random() < 0.3:
        generator.shuffle(spans)
    uprights = [Rule(x, 200, 400) for x in (45, 295, 560)] if generator.random() < 0.4 else []
    return Page(1000, spans, [], uprights, [Rule(y, 45, 560) for y in (200, 260, 330, 400)])


@pytest.mark.parametrize("seed", range(60))
def test_every_word_comes_out_on_its_own_page(seed):
    generator = random.Random(seed)
    pages = [random_page(generator, (f"p{page}w{n}x" for n in range(10**6))) for page in range(3)]
    document = Document(laid_out(pages), "pdf")
    parsed = render(document)
    written = [word for page in pages for span in page.spans for word in re.findall(r"p\dw\d+x", span.text)]
    found = list(re.finditer(r"p(\d)w\d+x", parsed.text))
    assert {match[0] for match in found} == set(written)
    assert len(re.findall(r"p\dw\d+x", " ".join(map(words, document.blocks)))) == len(written)
    assert all(sum(start <= match.start() for start in parsed.pages) == int(match[1]) + 1 for match in found)
