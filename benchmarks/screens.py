"""The requests behind each screen of the web page, on a large catalog: python benchmarks/screens.py [WORD]

They go to a real server, and each should take less than a second. With a word, only those whose names hold it are made.
"""

import argparse
import json
import tempfile
from functools import partial
from pathlib import Path

import filling
import filling_review
from filling import ASKERS, OWNER, SOURCE, TENANT
from filling_review import TABLE, TABLES
from timing import cost, server, wait_until_idle

import ragtrail
from governance.impact import due

ASKER, ADMIN = ASKERS[0], "cy"
BUDGET, REPEATS = 1.0, 3

#: A name, who asks, and a function of their client and of what was filled in.
REQUESTS = [
    ("frame: who is signed in", ASKER, lambda client, _: client.me()),
    ("ask: conversations", ASKER, lambda client, _: client.sessions(with_expired=True)),
    ("ask: sources", ASKER, lambda client, _: client.source_summaries()),
    ("ask: one conversation", ASKER, lambda client, filled: client.session(filled.session)),
    ("audit: own answers", ASKER, lambda client, _: client.answers()),
    ("audit: all answers", ADMIN, lambda client, _: client.answers(display=True)),
    ("audit: common words", ADMIN, lambda client, _: client.answers(text="annual leave days")),
    ("audit: words that are not there", ADMIN, lambda client, _: client.answers(text="days Okafor")),
    ("audit: an id", ADMIN, lambda client, filled: client.answers(text=filled.answer)),
    ("audit: out of date", ADMIN, lambda client, _: client.answers(out_of_date=True)),
    ("audit: one trail", ADMIN, lambda client, filled: client.audit(filled.answer)),
    ("document: text", ASKER, lambda client, filled: client.show(filled.edited)),
    ("document: versions", ADMIN, lambda client, filled: client.document_lineage(filled.edited)),
    ("document: answers", ADMIN, lambda client, filled: client.impact(filled.edited, most_answers=100)),
    ("owner: count of changes", OWNER, lambda client, _: client.outdated(verdict="wrong", limit=0)),
    ("owner: out-of-date answers", OWNER, lambda client, _: client.outdated()),
    ("owner: documents", OWNER, lambda client, _: client.documents()),
    ("owner: most cited documents", OWNER, lambda client, _: client.documents(order="cited")),
    ("owner: oldest unused documents", OWNER, lambda client, _: client.documents(only="unused", order="oldest")),
    ("owner: documents by name", OWNER, lambda client, _: client.documents(text="team7 policy19")),
    ("owner: users", ADMIN, lambda client, _: client.users()),
    ("owner: an asker's notices", ASKER, lambda client, _: client.notices(with_seen=True, limit=30)),
    ("sources", OWNER, lambda client, _: client.status()),
    ("sources: excluded files", OWNER, lambda client, _: client.excluded_files(SOURCE, limit=0)),
    ("review: count", ADMIN, lambda client, _: client.review(limit=0)),
    ("review: queue", ADMIN, lambda client, _: client.review(limit=50)),
    ("review: decisions", ADMIN, lambda client, _: client.decisions(limit=25)),
    ("review: table", OWNER, lambda client, _: client.table_rows(TABLE, limit=50)),
    (
        "review: table, searched",
        OWNER,
        lambda client, _: client.table_rows(TABLE, text="team", order_by="total", limit=50),
    ),
    ("review: table, filtered", OWNER, lambda client, _: client.table_rows(TABLE, where=["team~4"], limit=50)),
    ("answering: count of gaps", OWNER, lambda client, _: client.gaps(limit=0, wait=False)),
    ("answering: gaps", OWNER, lambda client, _: client.gaps(limit=20, wait=False)),
    ("answering: bad ratings", OWNER, lambda client, _: client.bad_ratings(limit=20)),
    ("answering: bad ratings by words", OWNER, lambda client, _: client.bad_ratings(text="too short", limit=20)),
    ("answering: count of lapsed", OWNER, lambda client, _: client.verified_answers(lapsed=True, limit=0)),
    ("answering: verified answers", OWNER, lambda client, _: client.verified_answers(limit=20)),
    ("conflicts: count", OWNER, lambda client, _: client.conflicts(mine=True, wait=False, limit=0)),
    ("conflicts: a page", OWNER, lambda client, _: client.conflicts(mine=True, wait=False, limit=25)),
    ("usage", ADMIN, lambda client, _: client.usage()),
]


def configure(home):
    users = {OWNER: {"groups": ["hr"]}, ADMIN: {"roles": ["admin", "auditor"]}} | {name: {} for name in ASKERS}
    source = {"location": "./docs", "tenant": TENANT, "owner": OWNER, "readers": ["everyone"]}
    (home / "docs").mkdir()
    (home / "docs/welcome.md").write_text("# Welcome\n\nThese are our policies.\n")
    (home / "ragtrail.yaml").write_text(
        json.dumps({"tenants": {TENANT: {"users": users}}, "sources": {SOURCE: source}, "tables": TABLES})
    )


def measure(request):
    """Of a try after the first, which imports modules: its seconds, its CPU seconds and its reply's size."""
    size = len(json.dumps(request().to_json()))
    return *cost(request, [()] * REPEATS), size


def fill(home, options):
    """Returns what was filled in, and each user's key."""
    configure(home)
    with ragtrail.open(home) as base:
        base.as_operator().sync()
        filled = filling.fill(base.parts.catalog, options.documents, options.answers)
        judging = cost(due.catch_up, [(base.parts.catalog,)])
        print(f"Judging the answers to all edited documents took {judging.cpu:.1f} CPU seconds")
        filling_review.fill(base.parts.catalog)
        return filled, {user: base.as_user(user).create_key().key for user in (ASKER, OWNER, ADMIN)}


def main(options):
    with tempfile.TemporaryDirectory() as folder:
        filled, keys = fill(Path(folder), options)
        print(f"{options.answers:,} answers, {options.documents:,} documents\n{'':36} seconds    CPU      kB")
        with server(folder) as url:
            clients = {user: ragtrail.connect(url, key) for user, key in keys.items()}
            wait_until_idle()
            for name, user, request in (each for each in REQUESTS if options.word in each[0]):
                seconds, cpu, size = measure(partial(request, clients[user], filled))
                mark = "  slow" * (seconds > BUDGET)
                print(f"{name:36} {seconds:7.3f} {cpu:6.3f} {size / 1000:7.1f}{mark}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("word", nargs="?", default="")
    parser.add_argument("--answers", type=int, default=100_000)
    parser.add_argument("--documents", type=int, default=20_000)
    main(parser.parse_args())
