"""Wrong passages that a search would find. A reranker that has only seen random ones trusts a question's form."""

import numpy as np

from inference.embedder import Embedder

EMBEDDER = "workplace-embedder-1"
SAME_TOPIC = 12  # so many other groups may well answer a group's questions too
KEPT = 8


def find(groups):
    """For each question, the closest passages on other topics, each with its group."""
    embedder = Embedder(EMBEDDER)
    passages = [(group, passage) for group in groups for passage in group.passages]
    owners = np.repeat(range(len(groups)), [len(group.passages) for group in groups])
    vectors = embedder.passages([f"{group.heading}\n{passage}" for group, passage in passages])
    topics = np.array([vectors[owners == at].mean(axis=0) for at in range(len(groups))])
    topics /= np.linalg.norm(topics, axis=1, keepdims=True)
    found = {}
    for group, topic in zip(groups, topics, strict=True):
        questions = [text for text, _ in group.questions]
        cosines = embedder.passages(questions) @ vectors.T
        same_topic = np.argsort(-topics @ topic)[: 1 if group.is_article else SAME_TOPIC + 1]
        cosines[:, np.isin(owners, same_topic)] = -1
        for text, row in zip(questions, cosines, strict=True):
            found[group, text] = [passages[at] for at in np.argpartition(-row, KEPT)[:KEPT]]
    return found
