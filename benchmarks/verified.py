"""How often verified answers serve rewordings, and questions that they do not answer: python benchmarks/verified.py

It judges the tuning sets, fits the weights to them (--write keeps these), and shows what other bars than those in
agent/verified/matching.py would give. Choose them there. With --held-out it judges the other sets, with the shipped
weights and at today's bar alone.

data/verified is model-written and model-labelled. An entry is a question, its answer, rewordings after `=` and near
misses after `!`. All entries of a file are known when a question is judged. Each rewording is judged once more with its
own entry taken away, and is then a stray that nothing should serve.
"""

import argparse
import json
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from agent.verified import matching, vectors, weighing
from agent.verified.matching import Candidate, Wording
from agent.verified.weighing import Signals, Weights
from catalog.store import Catalog
from privacy import questions

DATA = Path(__file__).with_name("data") / "verified"
BARS = (0.5, 0.7, 0.8, 0.85, 0.9)
SHRINKAGE = 0.5
REWORDINGS, NEAR_MISSES, STRAYS = "rewordings", "near misses", "strays"


class Case(NamedTuple):
    entry: int
    kind: str
    text: str

    def is_answered_by(self, entry):
        return self.kind == REWORDINGS and entry == self.entry


class Judged(NamedTuple):
    case: Case
    in_same_words: int | None
    signals: dict[int, Signals]  # by entry

    def served(self, weights, bar):
        chances = {entry: weighing.chance(each, weights) for entry, each in self.signals.items()}
        likely = (entry for entry in chances if chances[entry] >= bar)
        return max(likely, key=chances.get, default=self.in_same_words)


def read(path):
    entries, cases = [], []
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        question, answer, *lines = block.split("\n")
        for line in lines:
            kinds = (REWORDINGS, STRAYS) if line[0] == "=" else (NEAR_MISSES,)
            cases += (Case(len(entries), kind, text) for text in line[2:].split(" | ") for kind in kinds)
        entries.append((question, answer))
    return entries, cases


def verdicts(catalog, entries, cases):
    def worded(text):
        scrubbed = questions.scrub(catalog, "default", text)
        return Wording(scrubbed.scrubbed, scrubbed.values)

    embedder = vectors.QuestionVectors(catalog)
    judge = matching.Judge(catalog, "default", embedder)
    known = [(worded(question), worded(answer)) for question, answer in entries]
    known = [(Wording(question.text, {**question.values, **answer.values}), answer.text) for question, answer in known]
    stored = embedder.of([question.text for question, _ in known])
    for case in cases:
        asked = worded(case.text)
        near = vectors.nearest(stored, embedder.of([asked.text])[0], matching.CANDIDATES + 1)
        near = [each for each in near if case.kind != STRAYS or each[0] != case.entry][: matching.CANDIDATES]
        candidates = [Candidate(known[entry][0], cosine, known[entry][1]) for entry, cosine in near]
        if (place := matching.in_same_words(asked, candidates)) is not None:
            yield Judged(case, near[place][0], {})
        else:
            yield Judged(case, None, {near[place][0]: each for place, each in judge.signals(asked, candidates).items()})


def judge_all(entries, cases):
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "ragtrail.yaml").write_text("sources: {docs: {location: ., owner: me}}\n")
        with Catalog(Path(folder)) as catalog:
            return list(verdicts(catalog, entries, cases))


def fit(judged, names):
    """The weights of these signals under which the labels are likeliest. The others get none."""
    pairs = [(signals, each.case.is_answered_by(entry)) for each in judged for entry, signals in each.signals.items()]
    table = np.array([signals for signals, _ in pairs]) * [name in names for name in Signals._fields]
    is_right, spread = np.array([label for _, label in pairs]), table.std(axis=0)

    def loss(weights):
        scores = table @ weights
        return np.sum(np.logaddexp(0, scores) - is_right * scores) + SHRINKAGE * np.sum((weights * spread) ** 2)

    return Signals(*minimize(loss, np.zeros(len(spread))).x.round(3).tolist())


def report(name, judged, weights, bar):
    served = [(each.case, each.served(weights, bar)) for each in judged]

    def share(kind, *, rightly=False):
        counted = [
            entry is not None and case.is_answered_by(entry) == rightly for case, entry in served if case.kind == kind
        ]
        return f"{sum(counted)} of {len(counted)} {kind} ({np.mean(counted):.1%})"

    wrongly = ", ".join(map(share, (NEAR_MISSES, REWORDINGS, STRAYS)))
    print(f"{name} at {bar:.2f}: {share(REWORDINGS, rightly=True)}; wrongly {wrongly}")


def judge_files(pattern):
    """Each file by itself: many entries have a twin in another, whose answer would count as a wrong one."""
    return {path.stem: judge_all(*read(path)) for path in sorted(DATA.glob(pattern))}


def measure():
    for name, judged in judge_files("held-out-*.txt").items():
        report(name, judged, weighing.weights().with_answer, matching.SERVES)


def tune(writes):
    sets = judge_files("tuning-*.txt")
    everything = [each for judged in sets.values() for each in judged]
    weights = Weights(fit(everything, Signals._fields), fit(everything, ("sameness", "bias")))
    for name, judged in sets.items():
        report(name, judged, weights.with_answer, matching.SERVES)
    for name, each in weights._asdict().items():
        for bar in sorted({*BARS, matching.SERVES, matching.GROUPS}):
            report(f"all, {name}", everything, each, bar)
    text = json.dumps({name: each._asdict() for name, each in weights._asdict().items()}, indent=2)
    print(text)
    if writes:
        weighing.WEIGHTS.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--held-out", action="store_true")
    choice.add_argument("--write", action="store_true", help="replace the shipped weights")
    arguments = parser.parse_args()
    measure() if arguments.held_out else tune(arguments.write)
