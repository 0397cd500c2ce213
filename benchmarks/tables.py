"""How fast records become rows, and how well a language model reads prose.

python -m benchmarks.tables records [ROWS...]
python -m benchmarks.tables prose BASE_URL MODEL
"""

import json
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

import ragtrail
from catalog.schema.knowledge import contents
from pipelines.parsers import formats
from ragtrail.api.knowledge_base import KnowledgeBase
from ragtrail.common.text import grids

FIELDS = {"number": "text", "supplier": "text", "total": "number", "due": "date"}
#: Made-up letters, with the row that each should give.
LETTERS = {
    "Invoice INV-41 from Northwind Paper Ltd comes to $1,200.50 and is due on 5 March 2026.": (
        "INV-41", "Northwind Paper Ltd", 1200.5, "2026-03-05"
    ),
    "Bluefin Hosting Inc. thanks you for your order. Please pay 480 EUR by 2026-04-02, quoting invoice B-7731.": (
        "B-7731", "Bluefin Hosting Inc.", 480, "2026-04-02"
    ),
    "Reminder from Harbour Catering Ltd: invoice HC-209 for £312.40 falls due on April 9, 2026.": (
        "HC-209", "Harbour Catering Ltd", 312.4, "2026-04-09"
    ),
    "青石包装有限公司开具的发票 FP-3301，金额1.2万元，请于2026年3月5日前付款。": (
        "FP-3301", "青石包装有限公司", 12000, "2026-03-05"
    ),
    "The office is closed on Friday while the carpets are cleaned.": None,
}  # fmt: skip


@contextmanager
def synced(files: dict[str, str], **sections: Any) -> Iterator[KnowledgeBase]:
    """The table is declared after the sync, so that it can be measured alone."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "inbox").mkdir()
        for name, text in files.items():
            (home / "inbox" / name).write_text(text, encoding="utf-8")
        settings = {"sources": {"inbox": {"location": "./inbox", "owner": "me"}}}
        (home / "ragtrail.yaml").write_text(json.dumps(settings))
        with ragtrail.open(home) as base:
            base.as_operator().sync()
            tables = {"invoices": {"source": "inbox", "key": "number", "fields": FIELDS}}
            (home / "ragtrail.yaml").write_text(json.dumps(settings | {"tables": tables} | sections))
            yield base


def invoices(count: int) -> str:
    draw = random.Random(count)
    lines = (
        f'INV-{number},Supplier {draw.randrange(500)},"{draw.uniform(1, 90000):,.2f}",'
        f"{draw.randint(1, 28)}/{draw.randint(1, 12)}/2026"
        for number in range(count)
    )
    return "\n".join(["Invoice No,Supplier,Total,Due date", *lines])


def records(count: int) -> dict[str, Any]:
    """The large text replaces a synced one in the catalog: embedding it would take far longer than what is measured."""
    with synced({"all.csv": invoices(1)}) as base:
        catalog = base.parts.catalog
        parsed = formats.parse("invoices.csv", invoices(count).encode(), catalog.settings.source("inbox").limits)
        sealed = catalog.keys.seal(grids.dumps(parsed.grids))
        with catalog.write() as db:
            db.execute(sa.update(contents).values(text=parsed.text, grids=sealed))
        started = time.process_time()
        report = base.as_operator().run_table("invoices")
        filled = time.process_time()
        rows = base.as_operator().table_rows("invoices").rows
        seconds = {"run": round(filled - started, 2), "rows": round(time.process_time() - filled, 2)}
    return {"records": count, "rows": len(rows), "review": report.review, "cpu_seconds": seconds}


def prose(base_url: str, model: str) -> dict[str, Any]:
    files = {f"{number}.txt": text for number, text in enumerate(LETTERS)}
    llm = {"base_url": base_url, "model": model, "output_tokens": 100, "timeout": "5m"}
    with synced(files, llm=llm, limits={"deadline": "10m"}) as base:
        report = base.as_operator().run_table("invoices")
        found = base.as_operator().table_rows("invoices").rows
    rows = [tuple(row.display.values()) for row in found]
    return {
        "expected": sum(map(bool, LETTERS.values())),
        "right": sum(row in LETTERS.values() for row in rows),
        "wrong": [row for row in rows if row not in LETTERS.values()],
        "attempts": [each.model_dump(include={"records", "rows", "faults"}) for each in report.handoffs],
    } | report.model_dump(include={"review", "without_records", "error"})


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["records", *counts]:
            for each in counts or ["10000", "100000"]:
                print(json.dumps(records(int(each))))
        case ["prose", url, name]:
            print(json.dumps(prose(url, name), ensure_ascii=False))
        case _:
            sys.exit(__doc__)
