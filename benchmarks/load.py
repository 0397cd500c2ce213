"""The server under load from two tenants while syncs run: python benchmarks/load.py FOLDER [--clients 32]

With `--flood 80`, one user asks in that many loops, and another's asks are timed against their time alone.

Both tenants index the folder, and each has a restricted document whose secret only its `hr` group may see.
"""

import argparse
import itertools
import json
import random
import re
import shutil
import tempfile
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from statistics import median, quantiles

from speed import QUESTIONS, edit_one_paragraph, questions_in
from timing import ragtrail, server

from ragtrail import open as open_base
from ragtrail.common.text.characters import PLACEHOLDER

SECRETS = {"north": "Kingfisher", "south": "Marmot"}
RESTRICTED = "What is the code word of the bonus plan?"
HANDBOOKS = Path(__file__).parents[1] / "training/calibration"
PAUSE = 0.5  # seconds between the asks of the user who does not flood


class Client:
    """One user on one connection. It checks every response against who it is and what it asked."""

    def __init__(self, url, key, tenant, user, is_hr):
        self.tenant, self.user, self.is_hr = tenant, user, is_hr
        self._connection = HTTPConnection(url.removeprefix("http://"), timeout=300)
        self._headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        self.seconds, self.faults, self.answers = defaultdict(list), Counter(), {}

    def call(self, method, path, body=None):
        self._connection.request(method, path, body and json.dumps(body).encode(), self._headers)
        response = self._connection.getresponse()
        return response.status, response.read().decode()

    def run(self, until, ask_share, unasked):
        generator = random.Random(f"{self.tenant} {self.user}")
        while time.monotonic() < until:
            kind = "ask" if generator.random() < ask_share else "search"
            question = generator.choice([*QUESTIONS, RESTRICTED])
            if kind == "ask" and question != RESTRICTED:
                question = next(unasked)
            started = time.perf_counter()
            try:
                status, text = self.call("POST", f"/v1/{kind}", {"question": question})
            except (OSError, HTTPException):
                self._connection.close()
                status = None
            if status != 200:
                self.faults["errors"] += 1
                continue
            self.seconds[kind].append(time.perf_counter() - started)
            self._check(kind, question, text)

    def _check(self, kind, question, text):
        result, allowed = json.loads(text), {SECRETS[self.tenant]} if self.is_hr else set()
        seen = {secret for secret in SECRETS.values() if secret in text}
        foreign = any(each["source"] != self.tenant for each in result["hits" if kind == "search" else "citations"])
        missed = kind == "search" and (not result["hits"] or (question == RESTRICTED and seen != allowed))
        self.faults["crossed results"] += bool(foreign or missed or seen - allowed)
        if kind == "ask":
            self.answers[result["id"]] = question

    def check_audit(self):
        self._connection.close()  # it may have been idle for longer than the server waits
        for answer, question in self.answers.items():
            status, text = self.call("GET", f"/v1/answers/{answer}")
            record = json.loads(text)
            is_kept = status == 200 and record["user"] == self.user and is_scrubbed_from(record["question"], question)
            self.faults["lost audit records"] += not is_kept


def is_scrubbed_from(recorded, question):
    return bool(re.fullmatch(PLACEHOLDER.sub(".+", re.escape(recorded)), question))


def build(corpus, home, clients):
    """Returns each client's tenant, name and whether they are in `hr`."""
    people = [(list(SECRETS)[number % 2], f"u{number // 2}", number // 2 % 2 == 0) for number in range(clients)]
    settings = {"tenants": {tenant: {"users": {"u0": {}}} for tenant in SECRETS}, "sources": {}}
    for tenant, user, is_hr in people:
        settings["tenants"][tenant]["users"][user] = {"groups": ["hr"] * is_hr}
    for tenant, secret in SECRETS.items():
        shutil.copytree(corpus, home / tenant, copy_function=shutil.copyfile)
        (home / tenant).chmod(0o700)
        (home / tenant / "bonus-plan.md").write_text(f"# Bonus plan\n\nThe code word of the bonus plan is {secret}.\n")
        source = {"location": tenant, "tenant": tenant, "owner": "u0", "readers": ["everyone"]}
        settings["sources"][tenant] = source | {"rules": [{"path": "bonus-plan.md", "readers": ["group:hr"]}]}
    (home / "ragtrail.yaml").write_text(json.dumps(settings))
    ragtrail(home, "sync")
    return people


def keys_of(home, people):
    with open_base(home) as base:
        return [base.as_user(user, tenant=tenant).create_key().key for tenant, user, _ in people]


def never_repeated(files):
    """So that no remembered score serves an ask. Once all are used, they come again with a number."""
    questions = sorted({each for file in files for each in questions_in(file)})
    random.Random(0).shuffle(questions)

    def question(count):
        turn, at = divmod(count, len(questions))
        return f"{questions[at]} ({turn})" if turn else questions[at]

    return map(question, itertools.count())  # unlike a generator, it can be shared between threads


def keep_syncing(home, stop):
    generator, count = random.Random(0), 0
    while not stop.is_set():
        for tenant in SECRETS:
            edit_one_paragraph(home / tenant, generator)
        count += sum(batch["changed"] > 0 for batch in ragtrail(home, "sync").lines[0][1]["batches"])
    return count


def drive(home, clients, seconds, ask_share, unasked):
    stop, started = threading.Event(), time.monotonic()
    with ThreadPoolExecutor(len(clients) + 1) as pool:
        syncs = pool.submit(keep_syncing, home, stop)
        try:
            list(pool.map(lambda client: client.run(started + seconds, ask_share, unasked), clients))
        finally:
            stop.set()
        return time.monotonic() - started, syncs.result()


def report(clients, elapsed):
    figures = {}
    for kind in ("search", "ask"):
        if len(times := [each * 1000 for client in clients for each in client.seconds[kind]]) > 1:
            percentile = quantiles(times, n=100, method="inclusive")[98]
            figures[kind] = {"requests": len(times), "per second": round(len(times) / elapsed, 1)}
            figures[kind] |= {"median ms": round(median(times)), "99th percentile ms": round(percentile)}
    faults = ("errors", "crossed results", "lost audit records")
    return figures | {name: sum(client.faults[name] for client in clients) for name in faults}


def timed_asks(client, questions, until, pause=0.0):
    """Each ask's status and seconds. It does not heed Retry-After."""
    asks = []
    while time.monotonic() < until:
        started = time.perf_counter()
        status, _ = client.call("POST", "/v1/ask", {"question": next(questions)})
        asks.append((status, time.perf_counter() - started))
        time.sleep(pause)
    return asks


def flood(folder, home, loops, seconds, unasked):
    """A quarter of the time goes to the other user alone."""
    people = build(folder, home, 3)[::2]
    keys = keys_of(home, people)
    with server(home) as url, ThreadPoolExecutor(loops) as pool:
        other = Client(url, keys[1], *people[1])
        for question in QUESTIONS:  # loads the models
            other.call("POST", "/v1/ask", {"question": question})
        alone = timed_asks(other, unasked, time.monotonic() + seconds / 4, PAUSE)
        until = time.monotonic() + seconds * 3 / 4
        floods = [pool.submit(timed_asks, Client(url, keys[0], *people[0]), unasked, until) for _ in range(loops)]
        time.sleep(PAUSE)
        flooded = timed_asks(other, unasked, until, PAUSE)
        statuses = Counter(status for each in floods for status, _ in each.result())
    before, during = (median(took for _, took in asks) for asks in (alone, flooded))
    succeeded = sum(status == 200 for status, _ in flooded)
    figures = {"asks": len(flooded), "succeeded": succeeded, "median ms": round(during * 1000)}
    figures |= {"median ms alone": round(before * 1000), "times as long": round(during / before, 2)}
    print(json.dumps({"other user": figures, "flooding user's statuses": statuses}, indent=2))
    return succeeded == len(flooded)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="Markdown files, some of them over 5 kB")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--ask-share", type=float, default=0.1, help="the rest are searches")
    parser.add_argument("--flood", type=int, metavar="LOOPS", help="one user floods, and another is timed")
    parser.add_argument("--questions", type=Path, nargs="+", help="text, or JSON lines; by default three handbooks'")
    arguments = parser.parse_args()
    unasked = never_repeated(
        arguments.questions or [HANDBOOKS / f"{each}.jsonl" for each in ("studio", "college", "hospital")]
    )
    with tempfile.TemporaryDirectory() as folder:
        if arguments.flood:
            raise SystemExit(not flood(arguments.folder, Path(folder), arguments.flood, arguments.seconds, unasked))
        people = build(arguments.folder, home := Path(folder), arguments.clients)
        with server(home) as url:
            clients = [Client(url, key, *person) for key, person in zip(keys_of(home, people), people, strict=True)]
            clients[0].call("POST", "/v1/ask", {"question": QUESTIONS[0]})  # waits for the models to load
            elapsed, batches = drive(home, clients, arguments.seconds, arguments.ask_share, unasked)
            for client in clients:
                client.check_audit()
        verified = ragtrail(home, "verify").lines[0][1]["ok"]
    print(json.dumps(report(clients, elapsed) | {"batches published": batches, "verified": verified}, indent=2))
    raise SystemExit(any(client.faults.total() for client in clients))


if __name__ == "__main__":
    main()
