"""Train an adapter: python training/adapt.py embed|rerank MODEL_FOLDER OUTPUT [--steps N]"""

import argparse
import random
import re
from pathlib import Path

import groups
import look_alikes
import torch
import wordings
from low_rank import DEVICE, Model
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

# Only `share` of the learnt change is kept, which keeps most of the gain and the model's skill on other subjects.
DEFAULTS = {
    "embed": {"batch": 12, "steps": 1500, "rate": 1e-3, "share": 0.7, "rank": 32},
    "rerank": {"batch": 16, "steps": 600, "rate": 7e-4, "share": 1.0, "rank": 16, "texts": 6},
}
TEMPERATURE = 0.03
WORDINGS_WEIGHT, ANCHOR_WEIGHT = 0.5, 8
TURNS = {"articles": 3, "chatter": 6}  # in each round of the questions, since these are few


def embedder_losses(model, everything, options):
    kinds = (
        answer_losses(model, everything, options),
        wording_losses(model, options),
        drifts(model, everything, options),
    )
    for answers, rewordings, drift in zip(*kinds, strict=True):
        yield answers + WORDINGS_WEIGHT * rewordings + ANCHOR_WEIGHT * drift


def answer_losses(model, everything, options):
    """Each question of a few groups must pick its answer from all their excerpts."""
    for batch in groups.batches(everything, options.batch):
        excerpts = [(group, passages) for group in batch for passages in group.cut()]
        places = {passage: at for at, (_, passages) in enumerate(excerpts) for passage in passages}
        asked = [(text, places[answer]) for group in batch for text, answer in group.questions if answer]
        questions, answers = zip(*asked, strict=True)
        cosines = model(list(questions)) @ model([group.excerpt(passages) for group, passages in excerpts]).T
        yield cross_entropy(cosines / TEMPERATURE, torch.tensor(answers, device=DEVICE))


def wording_losses(model, options):
    """Each wording must pick another of its meaning, from among near misses."""
    everything = wordings.read(sorted(Path(__file__).with_name("wordings").glob("*.txt")))
    for batch in groups.batches(everything, options.batch):
        pairs = (random.sample(meaning, 2) for group in batch for meaning in group if meaning[1:])
        vectors = model([wordings.as_typed(each) for pair in pairs for each in pair])
        cosines = vectors[::2] @ vectors[1::2].T
        yield cross_entropy(cosines / TEMPERATURE, torch.arange(len(cosines), device=DEVICE))


def drifts(model, everything, options):
    """How far the vectors of articles have left the base model's. Unchecked, that costs it on other subjects."""
    articles, base = [each for each in everything if each.is_article], Model(options.model, "embed")
    paragraphs = [passage for each in articles for passage in each.passages]
    long = [*paragraphs, *("\n".join([each.heading, *each.passages]) for each in articles)]
    short = [each for paragraph in paragraphs for each in re.split("(?<=[.。]) ?", paragraph) if len(each) > 20]
    for some, others in zip(groups.batches(long, 8), groups.batches(short, 20), strict=True):
        with torch.no_grad():
            anchors = base(some + others)
        yield 1 - (model(some + others) * anchors).sum(dim=1).mean()


def texts_for(group, answer, others, count):
    """The answer if there is one, then excerpts of its own group, and at least one of the `others`."""
    own = sorted(group.cut(), key=lambda passages: answer not in passages)[: count // 2 + random.choice([0, 1])]
    others = random.sample(others, count - len(own))
    return [*map(group.excerpt, own), *(each.excerpt(each.around(passage)) for each, passage in others)]


def wrong_for(group, alike, everything):
    """As many unrelated passages as look-alikes: without those, the model forgets how to score them."""
    unrelated = random.sample([each for each in everything if each is not group], len(alike))
    return [*alike, *((each, random.choice(each.passages)) for each in unrelated)]


def reranker_losses(model, everything, options):
    """The answer must come first, and each logit must say by itself whether its text answers."""
    questions = [(group, *question) for group in everything for question in group.questions * TURNS.get(group.kind, 1)]
    alike = look_alikes.find(everything)
    # However many wrong texts there are, they weigh as three, so that a logit of zero keeps its meaning.
    weights = torch.tensor([1, *[3 / (options.texts - 1)] * (options.texts - 1)], device=DEVICE) * options.texts / 4
    for batch in groups.batches(questions, options.batch):
        pairs = [
            (question, text)
            for group, question, answer in batch
            for text in texts_for(group, answer, wrong_for(group, alike[group, question], everything), options.texts)
        ]
        logits = model(pairs).view(len(batch), -1)
        truth = torch.zeros_like(logits)
        truth[:, 0] = torch.tensor([bool(answer) for *_, answer in batch], device=DEVICE)
        yield cross_entropy(logits, truth) + 2 * binary_cross_entropy_with_logits(logits, truth, weights)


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
    for name, value in DEFAULTS["rerank"].items():
        parser.add_argument(f"--{name}", type=type(value))
    parser.set_defaults(**DEFAULTS[parser.parse_args(arguments).task])
    return parser.parse_args(arguments)


if __name__ == "__main__":
    train(parse())
