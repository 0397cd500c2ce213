"""Fit the weights of `ask`'s confidence: python benchmarks/calibrate.py --set HOME QUESTIONS [--set ...] [--write]

HOME is a synced knowledge base. Each line of QUESTIONS has `text` and `evidence`: strings of which a right answer holds
one, or none if the documents do not answer. A line with `"held_out": true` is measured, but not fitted to.

Every question is asked twice, once without the thesaurus, so that the weights also suit words that it lacks. In a set
with both kinds, those without an answer count for a quarter at most. Give small talk and questions on other subjects as
sets of their own.
"""

import argparse
import json
import re
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
from common import records
from scipy.optimize import minimize

from agent.answering import confidence, quoting, ranking
from agent.answering.steps import Steps
from ragtrail.api.parts import Parts
from retrieval.passages import for_display
from retrieval.wording import thesaurus

SHRINKAGE = 0.5
UNANSWERED = 1 / 4


def holds(question, text):
    def squeezed(text):
        return re.sub(r"[\s*_`\\]", "", text).casefold()

    return any(squeezed(each) in squeezed(text) for each in question["evidence"])


def gathered(parts, questions):
    """Each question with its candidates."""
    identity = parts.access.operator(None)
    return [(each, ranking.search(parts.searcher, identity, each["text"], Steps()).candidates) for each in questions]


def counted(asked):
    """One set's questions and candidates, each with how much it counts."""
    answerable = np.mean([bool(question["evidence"]) for question, _ in asked])
    less = UNANSWERED / (1 - UNANSWERED) * answerable / (1 - answerable) if 0 < answerable < 1 - UNANSWERED else 1
    return [(question, candidates, 1 if question["evidence"] else less) for question, candidates in asked]


def fit(asked):
    """The weights under which the right choice, be it some excerpts or none, is likeliest."""
    fields, counts = [], [count for *_, count in asked]
    for question, candidates, _ in asked:
        right = [holds(question, each.excerpt.passage.display(each.excerpt.text)) for each in candidates]
        signals = [*(each.signals for each in candidates), np.zeros(len(confidence.Signals._fields))]
        fields.append((np.array(signals, float), np.array([*right, not any(right)])))
    spread = np.concatenate([signals[:-1] for signals, _ in fields]).std(axis=0)

    def loss(weights):
        scores = ((signals @ weights, right) for signals, right in fields)
        surprises = [np.logaddexp.reduce(each) - np.logaddexp.reduce(each[right]) for each, right in scores]
        return np.dot(counts, surprises) + SHRINKAGE * np.sum((weights * spread) ** 2)

    return minimize(loss, np.zeros(len(spread))).x


def outcomes(asked, weights):
    """For each question: the best quotation's confidence, whether it is right, and whether there is an answer."""
    for question, candidates in asked:
        chances = confidence.chances([each.signals for each in candidates], weights)
        again = (each._replace(chance=chance) for each, chance in zip(candidates, chances, strict=True))
        text, citations, _, sureness = quoting.best_quote(sorted(again, key=lambda each: -each.chance))
        yield sureness, holds(question, for_display(text, citations)), bool(question["evidence"])


def report(name, asked, weights):
    sureness, right, answerable = np.array(list(outcomes(asked, weights))).T
    given = sureness >= quoting.SURE
    print(
        f"{name:44} {len(asked):4} questions  right {right[given].sum() / answerable.sum():.2f}  "
        f"wrong among given {1 - right[given].mean():.2f}, expected {1 - sureness[given].mean():.2f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", nargs=2, type=Path, action="append", required=True, metavar=("HOME", "QUESTIONS"))
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    arguments = parser.parse_args()
    runs = {}
    for home, path in arguments.set:
        parts = Parts(home)
        for suffix, context in (
            ("", nullcontext()),
            (", no thesaurus", patch.object(thesaurus, "for_question", return_value=[])),
        ):
            with context:
                runs[path.stem + suffix] = gathered(parts, records(path))
    weights = fit([each for asked in runs.values() for each in counted(asked) if not each[0].get("held_out")])
    for name, asked in runs.items():
        held_out = [pair for pair in asked if pair[0].get("held_out")]
        report(f"{name}, {'held out' if held_out else 'fitted'}", held_out or asked, weights)
    text = json.dumps(dict(zip(confidence.Signals._fields, weights.round(3).tolist(), strict=True)), indent=2)
    print(text)
    if arguments.write:
        confidence.WEIGHTS.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
