"""Wrong passages that a search would find. A reranker that has only seen random ones trusts a question's form."""

import numpy as np

from inference.embedder import Embedder

EMBEDDER = "workplace-embedder-2"
SAME_TOPIC = 12  # so many other groups may well answer a group's questions too
KEPT = 8


def find(groups):
    """For each group and question, the closest passages on other topics, each with its group."""
    embed, found = Embedder(EMBEDDER).passages, {}
    passages = [(group, passage) for group in groups for passage in group.passages]
    owners = np.repeat(range(len(groups)), [len(group.passages) for group in groups])
    vectors = embed([f"{group.heading}\n{passage}" for group, passage in passages])
    topics = np.array([vectors[owners == at].mean(axis=0) for at in range(len(groups))])
    topics /= np.linalg.norm(topics, axis=1, keepdims=True)
    asked = iter(embed([question for group in groups for question, _ in group.questions]))
    for group, topic in zip(groups, topics, strict=True):
        is_same_topic = np.isin(owners, np.argsort(-topics @ topic)[: 1 if group.is_article else SAME_TOPIC + 1])
        for question, _ in group.questions:
            cosines = np.where(is_same_topic, -1, vectors @ next(asked))
            found[group, question] = [passages[at] for at in np.argpartition(-cosines, KEPT)[:KEPT]]
    return found
