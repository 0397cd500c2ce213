"""A knowledge base of any size, from a real sync in which only the embedder is replaced.

Each file has ten chunks, made from a corpus's sentences. Their vectors are scattered around real ones.
"""

import json
import random
import re
from contextlib import nullcontext
from unittest import mock

import numpy as np
from tables import FIELDS, invoices

import ragtrail
from catalog.audit import answers
from catalog.database import in_groups
from catalog.schema.conflicts import comparisons
from catalog.schema.knowledge import chunks
from inference.embedder import Embedder
from retrieval.projection import served_chunks

ANSWERS_FOR_A_FILE, INVOICES = 5, 100
PERSON, THEIR_DOCUMENT = "Margaret Okafor", "docs/7/7.md"
REGIONS = ["north", "south", "west"]
#: One folder in a hundred is for HR. Each other one is for all staff and for one region.
GROUPS = {"few": ["hr"], "third": REGIONS[:1], "most": ["staff"], "several": REGIONS, "all": ["staff", "hr"]}


def build(corpus, home, files):
    generator = random.Random(1)
    text = " ".join(path.read_text() for path in sorted(corpus.rglob("*.md")))
    sentences = re.findall(r"[A-Z][a-z]+ [\w ,'-]{40,200}\.", text)
    for number in range(files):
        path = home / "docs" / str(number % 100) / f"{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n\n".join(f"## Part {n}\n\n{' '.join(generator.choices(sentences, k=4))}" for n in range(10)))
    with (home / THEIR_DOCUMENT).open("a") as file:
        file.write(f" Ask {PERSON}.")
    (home / "inbox").mkdir()
    (home / "inbox/invoices.csv").write_text(invoices(INVOICES))
    (home / "ragtrail.yaml").write_text(json.dumps(_settings()))
    with ragtrail.open(home) as base:
        real = Embedder(base.parts.catalog.settings.models.embedder_name).passages(generator.sample(sentences, 500))
        with mock.patch.object(Embedder, "passages", _scattered_around(real)):
            base.as_operator().sync()
        _record_answers(base.parts, generator, files * ANSWERS_FOR_A_FILE)
        with base.parts.catalog.write() as db:  # or a server would look for conflicts while it is being timed
            db.execute(comparisons.update().values(due=False))


def _settings():
    rules = [{"path": "0/**", "readers": ["group:hr"]}]
    rules += [{"path": f"{n}/**", "readers": ["group:staff", f"group:{REGIONS[n % 3]}"]} for n in range(1, 100)]
    source = {"owner": "all", "readers": ["group:staff"], "pii": {"keep": "all"}}
    return {
        "tenants": {"big": {"users": {user: {"groups": groups} for user, groups in GROUPS.items()}}},
        "sources": {
            "docs": source | {"location": "./docs", "rules": rules},
            "inbox": source | {"location": "./inbox"},
        },
        "tables": {"invoices": {"source": "inbox", "key": "number", "fields": FIELDS}},
    }


def _scattered_around(real):
    noise = np.random.default_rng(1)

    def passages(_, texts):
        made = real[noise.integers(len(real), size=len(texts))] + noise.normal(0, 0.03, (len(texts), real.shape[1]))
        return (made / np.linalg.norm(made, axis=1, keepdims=True)).astype(np.float32)

    return passages


def _record_answers(parts, generator, count):
    asker = parts.access.identify(None, "all")
    with parts.catalog.read() as db:
        passages = db.execute(served_chunks(parts.projection.current(), chunks.c.start, chunks.c.end)).all()
    for group in in_groups(range(count), 5000):
        with parts.catalog.write() as db, mock.patch.object(parts.catalog, "write", lambda db=db: nullcontext(db)):
            for number in group:
                chosen = enumerate(generator.sample(passages, 5))
                seen = [answers.Seen(row.id, 1, row.start, row.end, 1, None if rank else 1) for rank, row in chosen]
                record = answers.Record("answered", f"Question {number}?", "An answer. [1]", seen, [], "quoter")
                answers.record(parts.catalog, asker, record)
