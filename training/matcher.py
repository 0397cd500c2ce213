"""Train the matcher's adapter: python training/matcher.py MODEL_FOLDER OUTPUT [--steps N]"""

import argparse
import random
from pathlib import Path

import entailing
import groups
import wordings
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

BATCH, RATE = 12, 8e-4
FURTHEST = 48  # in tokens
NEW_AGAIN = 2  # so many more times than the others, a new group is drawn


def losses(model, everything, new):
    """A rewording must beat another question, and each score must say by itself which of the two it is."""
    alike = wordings.find_look_alikes(everything)
    for batch in groups.batches(everything + new * NEW_AGAIN, BATCH):
        triples = [map(wordings.as_typed, wordings.triple(group, random.choice(everything), alike)) for group in batch]
        pairs = [tuple(random.sample([asked, known], 2)) for known, *both in triples for asked in both]
        logits = model(pairs).view(len(batch), 2)
        truth = logits.new_tensor([1, 0]).expand_as(logits)
        yield binary_cross_entropy_with_logits(logits, truth) + cross_entropy(logits, truth) / 2


def train(options):
    model = entailing.begin(options, "entailment", FURTHEST)
    everything, new = wordings.read(sorted(options.data.glob("*.txt"))), wordings.read(options.new)
    model.learn(losses(model, everything, new), options.steps, RATE)
    model.save(options.output, 1.0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--data", type=Path, default=Path(__file__).with_name("wordings"))
    parser.add_argument("--start", type=Path, help="an adapter to train further")
    parser.add_argument("--new", type=Path, nargs="+", default=[], help="the files of --data that it has not seen")
    parser.add_argument("--steps", type=int, default=600)
    train(parser.parse_args())
