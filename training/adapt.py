"""Train an adapter: python training/adapt.py embed|rerank MODEL_FOLDER OUTPUT [--steps N]"""

import argparse
import random
from pathlib import Path

import groups
import look_alikes
import torch
from low_rank import DEVICE, Model
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

# Only `share` of the learnt change is kept, which keeps most of the gain and the model's skill on other subjects.
DEFAULTS = {
    "embed": {"batch": 8, "steps": 300, "rate": 1e-3, "share": 0.7},
    "rerank": {"batch": 16, "steps": 600, "rate": 7e-4, "share": 1.0, "texts": 4},
}
TEMPERATURE = 0.03
TURNS = {"articles": 8, "chatter": 15}  # in each round of the questions, since these are few


def embedder_losses(model, everything, options):
    """Each question of a few groups must pick its answer from all their excerpts."""
    for batch in groups.batches(everything, options.batch):
        excerpts = [(group, passages) for group in batch for passages in group.cut()]
        places = {passage: at for at, (_, passages) in enumerate(excerpts) for passage in passages}
        asked = [(text, places[answer]) for group in batch for text, answer in group.questions if answer]
        questions, answers = zip(*asked, strict=True)
        cosines = model(list(questions)) @ model([group.excerpt(passages) for group, passages in excerpts]).T
        yield cross_entropy(cosines / TEMPERATURE, torch.tensor(answers, device=DEVICE))


def texts_for(group, answer, others, count):
    """The answer if there is one, then excerpts of its own group, and at least one of the `others`."""
    own = sorted(group.cut(), key=lambda passages: answer not in passages)[: count - random.choice([1, 2])]
    others = random.sample(others, count - len(own))
    return [*map(group.excerpt, own), *(each.excerpt(each.around(passage)) for each, passage in others)]


def wrong_for(group, alike, everything):
    """As many unrelated passages as look-alikes: without those, the model forgets how to score them."""
    unrelated = random.sample([each for each in everything if each is not group], len(alike))
    return [*alike, *((each, random.choice(each.passages)) for each in unrelated)]


def reranker_losses(model, everything, options):
    """The answer must come first, and each logit must say by itself whether its text answers."""
    questions = [(group, *question) for group in everything for question in group.questions * TURNS.get(group.kind, 1)]
    alike = look_alikes.finder(everything)
    for batch in groups.batches(questions, options.batch):
        pairs = [
            (question, text)
            for group, question, answer in batch
            for text in texts_for(group, answer, wrong_for(group, alike(group, question), everything), options.texts)
        ]
        logits = model(pairs).view(len(batch), -1)
        truth = torch.zeros_like(logits)
        truth[:, 0] = torch.tensor([bool(answer) for *_, answer in batch], device=DEVICE)
        yield cross_entropy(logits, truth) + 2 * binary_cross_entropy_with_logits(logits, truth)


def train(options):
    random.seed(options.steps)  # a further run of another length then meets the questions in another order
    torch.manual_seed(0)
    model = Model(options.model, options.task, options.rank)
    if options.start:
        model.load(options.start)
    model.freeze(options.frozen)
    losses = embedder_losses if options.task == "embed" else reranker_losses
    model.learn(losses(model, groups.read(options.data), options), options.steps, options.rate)
    model.save(options.output, options.share)
    return model


def parse(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=DEFAULTS)
    parser.add_argument("model", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--data", type=Path, default=Path(__file__).with_name("questions"))
    parser.add_argument("--start", type=Path, help="an adapter to train further")
    parser.add_argument("--frozen", type=int, default=0, help="so many lower layers stay as they are, which is quicker")
    parser.add_argument("--rank", type=int, default=16)
    for name, value in DEFAULTS["rerank"].items():
        parser.add_argument(f"--{name}", type=type(value))
    parser.set_defaults(**DEFAULTS[parser.parse_args(arguments).task])
    return parser.parse_args(arguments)


if __name__ == "__main__":
    train(parse())
