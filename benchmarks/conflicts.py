"""Planted contradictions that `ragtrail conflicts` finds: python benchmarks/conflicts.py DATA WORK [--tuning]

DATA holds the corpora that benchmarks/data/conflicts names, and WORK takes a knowledge base for each. What is reported
on an untouched corpus is printed, for reading. With --tuning, tuning.txt is planted in place of unseen.txt.
"""

import argparse
import shutil
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from common import run
from timing import cost

from ragtrail.common.text.markdown import plain

DATA = Path(__file__).parent / "data/conflicts"


class Plant(NamedTuple):
    kind: str
    against: str
    title: str
    text: str

    def contradicts(self, text):
        return self.kind != "decoy" and any(plain(each) in plain(text) for each in self.against.split(" / "))


def plants(name):
    found = defaultdict(list)
    for line in (DATA / name).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            corpus = line.strip("[]")
        elif line and not line.startswith("#"):
            fields = (each.strip().replace("\\n", "\n").replace("¦", "|") for each in line.split("|"))
            found[corpus].append(Plant(*fields))
    return found


def untouched(data, work, corpus):
    home = work / corpus
    if not home.exists():
        shutil.copytree(data / corpus, home / "docs", copy_function=shutil.copyfile)
        (home / "ragtrail.yaml").write_text("sources:\n  docs:\n    location: ./docs\n    owner: me\n")
    shutil.rmtree(home / "docs/planted", ignore_errors=True)
    run(home, "sync", "--allow-deletes")
    return home


def plant(home, some):
    """Returns them by their documents' names."""
    (home / "docs/planted").mkdir()
    named = {f"docs/planted/{number:02}.md": each for number, each in enumerate(some)}
    for name, each in named.items():
        (home / name).write_text(f"# {each.title}\n\n{each.text}\n", encoding="utf-8")
    run(home, "sync")
    return named


def timed_conflicts(home):
    found = []
    seconds = cost(lambda: found.extend(run(home, "conflicts")[0]["conflicts"])).cpu
    return [each["passages"] for each in found], seconds


def measure(home, some):
    reported, seconds = timed_conflicts(home)
    print(f"\n{home.name}: {len(reported)} reported untouched, in {seconds:.0f} CPU s")
    for pair in reported:
        print(*(f"  {each['document']}: {each['statement']}" for each in pair), sep="\n", end="\n\n")
    named = plant(home, some)
    reported, seconds = timed_conflicts(home)
    sides = [(named[a["document"]], b) for pair in reported for a, b in (pair, pair[::-1]) if a["document"] in named]
    sides = [(each, other) for each, other in sides if other["document"] not in named]
    found = {each for each, other in sides if each.kind == "decoy" or each.contradicts(other["text"])}
    stray = sum(each.kind != "decoy" and not each.contradicts(other["text"]) for each, other in sides)
    print(f"{len(named)} planted, compared in {seconds:.0f} CPU s; {stray} pairs of a plant with another passage")
    for each in named.values():
        if (each in found) == (each.kind == "decoy"):
            print("  reported:" if each in found else "  missed:", each.text.rpartition("\n")[2])
    return Counter(each.kind for each in found), Counter(each.kind for each in named.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--tuning", action="store_true", help="plant the set on which the thresholds were chosen")
    arguments = parser.parse_args()
    planted = plants("tuning.txt" if arguments.tuning else "unseen.txt")
    tuned_on = {each.text for some in plants("tuning.txt").values() for each in some}
    if not arguments.tuning and any(each.text in tuned_on for some in planted.values() for each in some):
        parser.error("unseen.txt has plants that tuning.txt has too; write new ones")
    counts = [measure(untouched(arguments.data, arguments.work, corpus), some) for corpus, some in planted.items()]
    hits, totals = (sum(each, Counter()) for each in zip(*counts, strict=True))
    print("\nReported:", ", ".join(f"{kind} {hits[kind]} of {total}" for kind, total in totals.items()))
    print(f"Contradictions found: {(hits.total() - hits['decoy']) / (totals.total() - totals['decoy']):.2f}")


if __name__ == "__main__":
    main()
