"""The entailment model, made ready to learn one question of yes or no about two texts."""

import random

import torch
from low_rank import Model

RANK, FROZEN_LAYERS = 16, 4


def begin(options, label, furthest):
    """Seeds the run, and gives the model as `options.start` left it, if there is one."""
    random.seed(options.steps)
    torch.manual_seed(0)
    model = _load(options.model, label, furthest)
    if options.start:
        model.load(options.start)
    return model


def _load(folder, label, furthest):
    """Its score is the log-odds of `label`. It tells no distances apart that are over `furthest` tokens."""
    model = Model(folder, "entail", RANK)
    network, encoder = model.network, model.network.deberta.encoder
    is_own = torch.arange(network.config.num_labels) == network.config.label2id[label]
    network.classifier.register_forward_hook(
        lambda _, __, logits: logits[:, is_own].float() - logits[:, ~is_own].logsumexp(1, True)
    )
    frozen = tuple(f"deberta.encoder.layer.{number}." for number in range(FROZEN_LAYERS))
    for name in [each for each in model.changes if each.startswith(frozen)]:
        network.set_submodule(name, model.changes.pop(name).layer)
    # The texts are short, and most of the time would go into distances that never occur in them.
    distances, middle = encoder.rel_embeddings.weight, encoder.position_buckets
    distances.data = distances.data[middle - furthest : middle + furthest]
    for layer in encoder.layer:
        layer.attention.self.pos_ebd_size = furthest
    return model
