"""Each door and command, on 1,200 and on 200,000 chunks: python benchmarks/scale.py FOLDER WORK [PART...]

The two knowledge bases are built in the work folder and kept, so a second run only measures. What destroys runs on a
copy. The parts are search, doors, commands and upkeep.
"""

import argparse
import shutil
import tempfile
from functools import partial
from pathlib import Path

import httpx
import numpy as np
import scale_base
import sqlalchemy as sa
import timing
from playwright.sync_api import sync_playwright
from scale_base import GROUPS, PERSON, THEIR_DOCUMENT
from speed import QUESTIONS
from timing import cost

import ragtrail
from catalog.schema.audit import answers
from catalog.schema.knowledge import chunks, vectors
from inference.embedder import Embedder
from pipelines.indexing import rebuilding
from retrieval.projection import allowed_for, served_chunks

FILES = {"small": 120, "large": 20_000}
SEARCHES, ASKS = 105, 3
_asked = iter(range(10**6))


def questions(count):
    """No two are alike, so that nothing is answered from memory."""
    return [(f"{QUESTIONS[number % len(QUESTIONS)]} {next(_asked)}",) for number in range(count)]


def warm(request, count):
    cost(request, questions(count // 5 + 1))
    return cost(request, questions(count))


def recalls(parts):
    """For each user, the share of the exact ten nearest vectors that the index finds."""
    index = parts.projection.current()
    stored = served_chunks(index, vectors.c.vector).join(vectors, vectors.c.key == chunks.c.vector)
    rows = parts.catalog.execute(stored).all()
    matrix = np.frombuffer(b"".join(row.vector for row in rows), np.float32).reshape(len(rows), -1)
    asked = [(each, matrix @ each) for each in map(Embedder(index.model).question, QUESTIONS)]
    for user in GROUPS:
        identity, found = parts.access.identify(None, user), 0
        readable = np.array([identity.may_read(row) for row in rows])
        for question, cosines in asked:
            best = np.argpartition(np.where(readable, -cosines, np.inf), 10)[:10]
            nearest = parts.projection.index(index).nearest(question, allowed_for(identity), 100)
            found += len({rows[at].id + rows[at].key for at in best}.intersection(list(nearest)[:10]))
        yield user, round(found / (10 * len(asked)), 3)


def search(home):
    with ragtrail.open(home) as base:
        for user in GROUPS:
            yield f"search as `{user}`", warm(base.as_user(user).search, SEARCHES)
        print(f"{home.name}, share of the exact top 10: {dict(recalls(base.parts))}")


def doors(home):
    with ragtrail.open(home) as base:
        client = base.as_user("several")
        key, link = client.create_key().key, client.create_link().link.partition("#")[2]
        yield "Python, search", warm(client.search, SEARCHES)
        yield "Python, ask", warm(client.ask, ASKS)
    with timing.server(home) as url, ragtrail.connect(url, key) as client, over_mcp(url, key) as http:
        timing.wait_until_idle()
        yield "remote Python, search", warm(client.search, SEARCHES)
        yield "remote Python, ask", warm(client.ask, ASKS)
        yield "MCP, search", warm(partial(call_tool, http, "search"), SEARCHES)
        yield "MCP, ask", warm(partial(call_tool, http, "ask"), ASKS)
        if chromium := shutil.which("chromium"):
            yield "page, until it takes a question", first_paint(chromium, f"{url}/#{link}")


def over_mcp(url, key):
    headers = {"Authorization": f"Bearer {key}", "Accept": "application/json, text/event-stream"}
    return httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False)


def call_tool(http, name, question):
    call = {"name": name, "arguments": {"question": question}}
    reply = http.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}).json()
    assert not reply["result"].get("isError"), reply


def first_paint(chromium, link):
    """From signing in, with nothing in the browser's cache."""
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page = browser.new_page()
        timing.wait_until_idle()
        return cost(lambda: (page.goto(link), page.wait_for_selector("#view textarea")))


def run(home, *command):
    return cost(timing.ragtrail, [(home, *command)])


def commands(home):
    with ragtrail.open(home) as base:
        answer = base.parts.catalog.scalar(sa.select(answers.c.id).limit(1))
    yield "search, cold", run(home, "search", QUESTIONS[0], "--as", "several")
    yield "audit ID", run(home, "audit", answer)
    for command in (
        ["impact", THEIR_DOCUMENT],
        ["impact", "--since", "7d"],
        ["lineage", THEIR_DOCUMENT],
        ["status"],
        ["table", "rows", "invoices"],
        ["erase", "--document", THEIR_DOCUMENT],
        ["erase", "--subject", PERSON],
        ["sync"],
    ):
        yield " ".join(command), run(home, *command)
    for name, path, line in (
        ("a document", "docs/8/8.md", "\n\nThis also holds for contractor {}."),
        ("a table's file", "inbox/invoices.csv", "\nNEW-{},Supplier 1,100.00,1/13/2026"),
    ):
        text = (home / path).read_text()
        (home / path).write_text(text + line.format(len(text)))
        yield f"sync after an edit of {name}", run(home, "sync", path.partition("/")[0])


def upkeep(home):
    with tempfile.TemporaryDirectory(dir=home.parent) as folder:
        copy = shutil.copytree(home, Path(folder, "copy"))
        yield "backup", run(copy, "backup", folder)
        yield "verify", run(copy, "verify")
        with ragtrail.open(copy) as base:
            yield "a rebuild of the index", cost(rebuilding.rebuild, [(base.parts.catalog, base.parts.projection)])
        yield "erase --subject --yes", run(copy, "erase", "--subject", PERSON, "--yes")
        yield "erase --document --yes", run(copy, "erase", "--document", THEIR_DOCUMENT, "--yes")


PARTS = {each.__name__: each for each in (search, doors, commands, upkeep)}


def main(options):
    for size, files in FILES.items():
        if not (options.work / size).exists():
            scale_base.build(options.corpus, options.work / size, files)
    print(f"{'':42} small: seconds      CPU   large: seconds      CPU    ratio of CPU")
    for part in options.parts or PARTS:
        small = dict(PARTS[part](options.work / "small"))
        for name, large in PARTS[part](options.work / "large"):
            figures = "{:14.4f} {:8.4f} {:16.4f} {:8.4f}".format(*small[name], *large)
            print(f"{name:42} {figures} {large.cpu / small[name].cpu:15.1f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of English Markdown files")
    parser.add_argument("work", type=lambda text: Path(text).resolve())
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(PARTS)}")
    main(parser.parse_args())
