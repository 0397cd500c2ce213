"""How a sync grows with its job: python benchmarks/growth.py FOLDER [corpus] [sources] [columns]"""

import json
import random
import re
import sys
import tempfile
from pathlib import Path

from timing import cost, ragtrail

CSV_BYTES = 172_000


def copies_of_a_corpus(corpus, home, copies):
    """Each copy's headings differ, so that no file or chunk can share another's work."""
    for copy in range(copies):
        for path in corpus.rglob("*.md"):
            write(home / "docs" / str(copy) / path.relative_to(corpus), headings_with(copy, path.read_text()))
    return ["docs"]


def headings_with(number, text):
    return re.sub(r"(?m)^(#+ .*)", rf"\1 {number}", text)


def sources_of_one_file(_, home, count):
    for number in range(count):
        write(home / f"team{number}/rules/leave.md", f"# Leave\n\nTeam {number} gets {number % 30} days.")
    return [f"team{number}" for number in range(count)]


def table_of_one_size(_, home, columns):
    draw, lines = random.Random(1), [",".join(["id", *(f"col_{number}" for number in range(1, columns))])]
    while sum(map(len, lines)) < CSV_BYTES:
        lines.append(",".join([f"ID-{len(lines)}", *(str(draw.randrange(100_000)) for _ in range(1, columns))]))
    write(home / "docs/table.csv", "\n".join(lines))
    return ["docs"]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def report(name, fill, corpus, size):
    with tempfile.TemporaryDirectory() as folder:
        home, runs = Path(folder), []
        sources = {each: {"location": each, "owner": "me"} for each in fill(corpus, home, size)}
        write(home / "ragtrail.yaml", json.dumps({"sources": sources}))
        first, again = (cost(lambda: runs.append(ragtrail(home, "sync"))).cpu for _ in range(2))
    chunks = sum(each["chunks_embedded"] for each in runs[0].lines[0][1]["batches"])
    print(
        f"{name} {size}: {chunks:,} chunks, {runs[0].megabytes:.0f} MB; CPU seconds {first:.1f}, unchanged {again:.2f}"
    )


PARTS = {
    "corpus": (copies_of_a_corpus, (1, 10)),
    "sources": (sources_of_one_file, (20, 200)),
    "columns": (table_of_one_size, (10, 300)),
}

if __name__ == "__main__":
    for part in sys.argv[2:] or PARTS:
        for size in PARTS[part][1]:
            report(part, PARTS[part][0], Path(sys.argv[1]), size)
