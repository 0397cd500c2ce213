"""ragtrail beside its two peers, as whole processes.

python benchmarks/speed.py FOLDER --haystack "PYTHON benchmarks/peer.py" \\
    --llamaindex "PYTHON benchmarks/peer_llamaindex.py"
"""

import argparse
import json
import random
import re
import shlex
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import NamedTuple

from timing import measure, ragtrail, server

from ragtrail import connect

USER = "somebody"  # not the operator, so that every access check runs


class Row(NamedTuple):
    figure: str
    title: str
    unit: str
    peer: str
    target: int  # the peer's figure over ragtrail's


ROWS = [
    Row("first", "First sync", "s", "Haystack", 6),
    Row("first", "First sync", "s", "LlamaIndex", 3),
    Row("unchanged", "Nothing changed", "s", "LlamaIndex", 15),
    Row("edit", "One edit", "s", "LlamaIndex", 10),
    Row("cold", "Cold search", "s", "Haystack", 10),
    Row("warm", "Warm search", "ms", "Haystack", 4),
    Row("ask", "Warm `ask` over HTTP, beside a reranked search", "ms", "Haystack", 4),
    Row("memory", "Memory of the first sync", "MB", "Haystack", 2),
]
FIGURES = list(dict.fromkeys(row.figure for row in ROWS))


def questions_in(path):
    """Each is asked once, so that no cache answers it."""
    lines = filter(None, map(str.strip, path.read_text(encoding="utf-8-sig").split("\n")))
    return list(dict.fromkeys(json.loads(line)["text"] if line.startswith("{") else line for line in lines))


def built_in_questions(language):
    return questions_in(Path(__file__).parent / "data" / "questions" / f"{language}.txt")


QUESTIONS = built_in_questions("en")


def language_of(text):
    return "zh" if len(re.findall("[一-鿿]", text)) > len(text) / 10 else "en"


def edit_one_paragraph(folder, generator):
    files = sorted(folder.rglob("*.md"))
    path = generator.choice([each for each in files if each.stat().st_size > 5000] or files)
    paragraphs = path.read_text(encoding="utf-8").split("\n\n")
    longest = max(range(len(paragraphs)), key=lambda at: len(paragraphs[at]) * paragraphs[at].endswith((".", "。")))
    is_chinese = language_of(paragraphs[longest]) == "zh"
    paragraphs[longest] += "本规定也适用于外包人员。" if is_chinese else " This rule also holds for contractors."
    path.write_text("\n\n".join(paragraphs), encoding="utf-8")


def between_results(run):
    return median(later - earlier for (earlier, _), (later, _) in pairwise(run.lines)) * 1000


def syncs(sync, docs, wanted, seed):
    first = sync()
    yield from (("first", first.seconds), ("memory", first.megabytes))
    if "unchanged" in wanted:
        yield "unchanged", sync().seconds
    if "edit" in wanted:
        edit_one_paragraph(docs, random.Random(seed))
        yield "edit", sync().seconds


def ours(docs, home, questions, wanted, seed):
    ragtrail(home, "add", docs, "--readers", "everyone")
    ragtrail(home, "models", "fetch")
    yield from syncs(lambda: ragtrail(home, "sync"), docs, wanted, seed)
    if "cold" in wanted:
        yield "cold", ragtrail(home, "search", questions[0], "--as", USER).seconds
    if "warm" in wanted:
        (asked := home / "questions.jsonl").write_text("".join(json.dumps({"text": each}) + "\n" for each in questions))
        yield "warm", between_results(ragtrail(home, "search", "--file", asked, "--as", USER))
    if "ask" in wanted:
        yield "ask", asks_over_http(home, questions)


def asks_over_http(home, questions):
    key, moments = ragtrail(home, "key", "create", "--as", USER).lines[0][1]["key"], []
    with server(home) as url, connect(url, key) as client:
        for question in questions:  # the clock starts after the first, which waits for the models to load
            client.ask(question)
            moments.append(time.perf_counter())
    return median(later - earlier for earlier, later in pairwise(moments)) * 1000


def haystack(command, docs, home, questions, wanted, seed):
    yield from syncs(lambda: measure([*command, "ingest", docs, home / "store"]), docs, (), seed)
    if "cold" in wanted:
        yield "cold", measure([*command, "search", home / "store", questions[0]]).seconds
    for figure, action in (("warm", "search"), ("ask", "rerank")):
        if figure in wanted:
            yield figure, measure([*command, action, home / "store", *questions]).lines[-1][1]["median_ms"]


def llamaindex(command, docs, home, questions, wanted, seed):
    return syncs(lambda: measure([*command, docs, home / "store"]), docs, wanted, seed)


def contestants(arguments, run):
    """Those that have a part in this run. They take turns, so that a slow spell of the machine meets them all."""
    yield "ragtrail", ours
    needed = {row.peer for row in ROWS if row.figure in arguments.rows and run < arguments.peer_runs}
    if arguments.haystack and "Haystack" in needed:
        yield "Haystack", lambda *given: haystack(arguments.haystack, *given)
    if arguments.llamaindex and "LlamaIndex" in needed:
        yield "LlamaIndex", lambda *given: llamaindex(arguments.llamaindex, *given)


def shown(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def table(figures, wanted):
    yield "| | ragtrail | Against | Peer | Ratio | Target | Met |\n| --- | --- | --- | --- | --- | --- | --- |"
    for row in (row for row in ROWS if row.figure in wanted):
        mine, peer, ratio, met = median(figures["ragtrail", row.figure]), "not run", "", ""
        if runs := figures[row.peer, row.figure]:
            times = median(runs) / mine
            peer, ratio = f"{shown(median(runs))} {row.unit}", f"{int(times * 10) / 10}x"
            met = "yes" if times >= row.target else "no"
        yield f"| {row.title} | {shown(mine)} {row.unit} | {row.peer} | {peer} | {ratio} | {row.target}x | {met} |"


def options():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="a folder of Markdown files, in English or Chinese")
    parser.add_argument("--haystack", "--peer", type=shlex.split, help="the command that runs this peer")
    parser.add_argument("--llamaindex", type=shlex.split, help="the command that runs this peer")
    parser.add_argument("--questions", type=Path, help="one a line, as text or as JSON with `text`")
    parser.add_argument("--rows", nargs="+", choices=FIGURES, default=FIGURES)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--peer-runs", type=int, default=sys.maxsize, help="if fewer than --runs")
    arguments = parser.parse_args()
    if arguments.corpus == Path() or not (files := list(arguments.corpus.rglob("*.md"))):
        parser.error("name a folder of Markdown files: make bench CORPUS=FOLDER")
    language = language_of("".join(each.read_text(encoding="utf-8", errors="replace") for each in files))
    try:
        arguments.questions = questions_in(arguments.questions) if arguments.questions else built_in_questions(language)
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"cannot read the questions ({error})")
    if len(arguments.questions) < 2 or min(arguments.runs, arguments.peer_runs) < 1:
        parser.error("it takes two different questions and one run, or more")
    return arguments


def main():
    arguments, figures = options(), defaultdict(list)
    for run in range(arguments.runs):
        for name, timings in contestants(arguments, run):
            with tempfile.TemporaryDirectory() as folder:
                docs = shutil.copytree(arguments.corpus, Path(folder, "docs"), copy_function=shutil.copyfile)
                for figure, value in timings(docs, Path(folder), arguments.questions, arguments.rows, run):
                    figures[name, figure].append(value)
                    print(f"run {run + 1}, {name}, {figure}: {shown(value)}", file=sys.stderr)
    print(*table(figures, arguments.rows), sep="\n")


if __name__ == "__main__":
    main()
