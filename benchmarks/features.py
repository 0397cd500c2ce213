"""CPU seconds of the other features: python benchmarks/features.py FILES

FILES is a folder of office documents of any kind. scale.py has whatever depends on the size of the knowledge base.
"""

import io
import sys
import tempfile
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import tables
from PIL import Image, ImageDraw
from speed import QUESTIONS
from timing import cost, ragtrail

from catalog.settings.sources import ReadLimits
from pipelines.parsers import ParserPool, UnreadableError


def reading(pool, files):
    """Of all the files, which are pairs of a name and bytes."""

    def read(name, data):
        with suppress(UnreadableError):
            pool.parse(name, data)

    return cost(read, files).cpu * len(files)


def parsers(pool, folder):
    """Each type's smallest file is read once beforehand, so that importing its library is not counted."""
    by_type = defaultdict(list)
    for path in sorted(folder.iterdir(), key=lambda path: path.stat().st_size):
        by_type[path.suffix].append((path.name, path.read_bytes()))
    for suffix, files in sorted(by_type.items()):
        first, size = reading(pool, files[:1]), sum(len(data) for _, data in files) / 1000
        print(f"{suffix}: {len(files)} files, {size:,.0f} kB, {reading(pool, files):.2f}; first {first:.2f}")


def scan(pages):
    """A PDF of pictures, each with a line for every question."""
    pictures, file = [Image.new("L", (1240, 1754), "white") for _ in range(pages)], io.BytesIO()
    for number, picture in enumerate(pictures):
        lines = "\n".join(f"{number}.{line} {question}" for line, question in enumerate(QUESTIONS))
        ImageDraw.Draw(picture).multiline_text((100, 100), lines, font_size=28, spacing=30)
    pictures[0].save(file, "PDF", resolution=150, save_all=True, append_images=pictures[1:])
    return "scan.pdf", file.getvalue()


def commands(home):
    (home / "leave.md").write_text("# Leave\n\nThe introductory period is three months.")
    ragtrail(home, "add", home, "--name", "docs")
    ragtrail(home, "sync")
    for command in (["ask", "How long is the introductory period?"], ["scrub", "Call Margaret Okafor at the office."]):
        print(f"{command[0]}, cold process: {cost(ragtrail, [(home, *command)]).cpu:.2f}", flush=True)


if __name__ == "__main__":
    with ParserPool(ReadLimits()) as parser_pool:
        parsers(parser_pool, Path(sys.argv[1]))
        for count in (1, 5):
            print(f"OCR of {count} pages: {reading(parser_pool, [scan(count)]):.1f}", flush=True)
    for count in (1000, 10_000):
        print(f"table flow, {count:,} rows: {tables.records(count)['cpu_seconds']['run']}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        commands(Path(folder))
