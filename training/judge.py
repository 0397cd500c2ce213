"""Train the adapter of the judge of conflicts: python training/judge.py MODEL_FOLDER OUTPUT [--steps N]"""

import argparse
from itertools import islice
from pathlib import Path

import entailing
import pairs
from torch.nn.functional import binary_cross_entropy_with_logits

from agent.conflicts.judging import reading

BATCH, RATE, FURTHEST = 23, 6e-4, 96


def losses(model, examples):
    while batch := list(islice(examples, BATCH)):
        logits = model([reading(one, other) for one, other, _ in batch])
        yield binary_cross_entropy_with_logits(logits, logits.new_tensor([contradict for *_, contradict in batch]))


def train(options):
    model = entailing.begin(options, "contradiction", FURTHEST)
    model.learn(losses(model, pairs.endless(Path(__file__).with_name("conflicts"))), options.steps, RATE)
    model.save(options.output, 1.0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--start", type=Path, help="an adapter to train further")
    parser.add_argument("--steps", type=int, default=600)
    train(parser.parse_args())
