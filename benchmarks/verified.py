"""How often verified answers serve rewordings, and questions that they do not answer: python benchmarks/verified.py

With --fit, it first fits agent/verified/matching.json on the tuning half. Do that after a change of any model.

data/verified is model-written and model-labelled. An entry is a question, its answer, rewordings after `=` and near
misses after `!`. Every other entry is held out. All of them are known when a question is judged.
"""

import argparse
import json
import tempfile
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize

from agent.verified import matching, vectors
from agent.verified.matching import Candidate, Signals, Wording
from catalog.store import Catalog
from privacy import questions

DATA = Path(__file__).with_name("data") / "verified"
#: The shares of the tuning half's near misses that may be served, and that may join a gap. The first leaves a margin.
SERVED, GROUPED = 0.015, 0.06
PENALTY = 1.0


class Case(NamedTuple):
    language: str
    is_held_out: bool
    entry: int
    is_same: bool
    text: str


def read():
    entries, cases = [], []
    for language in ("en", "zh"):
        for number, block in enumerate((DATA / f"{language}.txt").read_text(encoding="utf-8").strip().split("\n\n")):
            question, answer, *lines = block.split("\n")
            asked = ((line[0] == "=", text) for line in lines for text in line[2:].split(" | "))
            cases += (Case(language, bool(number % 2), len(entries), *each) for each in asked)
            entries.append((question, answer))
    return entries, cases


def fields(catalog, entries, cases):
    """For each case, the signals of each entry that is judged."""

    def worded(text):
        scrubbed = questions.scrub(catalog, "default", text)
        return Wording(scrubbed.scrubbed, scrubbed.values)

    embedder, judge = vectors.QuestionVectors(catalog), matching.Judge(catalog, "default")
    known = [(worded(question), worded(answer)) for question, answer in entries]
    known = [(Wording(question.text, {**question.values, **answer.values}), answer.text) for question, answer in known]
    stored = embedder.of([question.text for question, _ in known])
    for case in cases:
        asked = worded(case.text)
        near = vectors.nearest(stored, embedder.of([asked.text])[0], matching.CANDIDATES)
        candidates = [Candidate(known[entry][0], cosine, known[entry][1]) for entry, cosine in near]
        yield {near[place][0]: signals for place, signals in judge.field(asked, candidates).items()}


def best(field, weights):
    """The highest score, with its entry."""
    return max(((np.dot(signals, weights), entry) for entry, signals in field.items()), default=(-np.inf, None))


def fit(judged):
    """A logistic regression, and the thresholds that the near misses allow."""
    pairs = [
        (signals, case.is_same and entry == case.entry) for case, field in judged for entry, signals in field.items()
    ]
    signals, labels = (np.array(each, dtype=float) for each in zip(*pairs, strict=True))
    spread = signals.std(axis=0)

    def loss(weights):
        return np.logaddexp(0, (1 - 2 * labels) * (signals @ weights)).sum() + PENALTY * ((weights * spread) ** 2).sum()

    weights = minimize(loss, np.zeros(len(spread))).x.round(3)
    misses = sorted((best(field, weights)[0] for case, field in judged if not case.is_same), reverse=True)
    serves, groups = (round(float(misses[int(share * len(misses))]) + 0.01, 2) for share in (SERVED, GROUPED))
    good = Signals(*signals[(labels == 1) & (signals @ weights >= groups)].min(axis=0).tolist())
    named = dict(zip(Signals._fields, weights.tolist(), strict=True))
    return matching.Fitted(named, round(good.relevance - 0.5, 1), serves, groups)


def report(judged, fitted):
    weights = Signals(**fitted.weights)
    for is_held_out, language in ((half, language) for half in (False, True) for language in ("en", "zh")):
        right, wrong, missed = [], [], []
        for case, field in (each for each in judged if each[0][:2] == (language, is_held_out)):
            worthy = {entry: each for entry, each in field.items() if each.relevance >= fitted.least_relevance}
            score, entry = best(worthy, weights)
            is_served = score >= fitted.serves
            (right if case.is_same else missed).append(is_served and (entry == case.entry or not case.is_same))
            wrong += [case] * bool(is_served and case.is_same and entry != case.entry)
        print(
            f"{'held out' if is_held_out else 'tuning':8} {language}: {sum(right)} of {len(right)} rewordings served "
            f"({np.mean(right):.0%}) and {len(wrong)} by another answer; "
            f"{sum(missed)} of {len(missed)} near misses ({np.mean(missed):.1%})"
        )


def main(should_fit):
    entries, cases = read()
    fitted = matching.fitted()
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "ragtrail.yaml").write_text("sources: {docs: {location: ., owner: me}}\n")
        wide = fitted._replace(least_relevance=-np.inf) if should_fit else fitted
        with Catalog(Path(folder)) as catalog, patch.object(matching, "fitted", lambda: wide):
            judged = list(zip(cases, fields(catalog, entries, cases), strict=True))
    if should_fit:
        fitted = fit([each for each in judged if not each[0].is_held_out])
        matching.FITTED.write_text(json.dumps(fitted._asdict(), indent=2) + "\n", encoding="utf-8")
    report(judged, fitted)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true")
    main(parser.parse_args().fit)
