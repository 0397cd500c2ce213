"""Wrong passages that a search would find. A reranker that has only seen random ones trusts a question's form."""

import numpy as np

from inference.embedder import Embedder

EMBEDDER = "workplace-embedder-1"
SAME_TOPIC = 12  # so many other groups may well answer a group's questions too
KEPT = 8


def finder(groups):
    """Returns a function that gives a group's question the closest passages on other topics, each with its group."""
    embedder = Embedder(EMBEDDER)
    passages = [(group, passage) for group in groups for passage in group.passages]
    owners = np.repeat(range(len(groups)), [len(group.passages) for group in groups])
    vectors = embedder.passages([f"{group.heading}\n{passage}" for group, passage in passages])
    topics = np.array([vectors[owners == at].mean(axis=0) for at in range(len(groups))])
    topics /= np.linalg.norm(topics, axis=1, keepdims=True)

    def find(group, question):
        cosines = vectors @ embedder.question(question)
        same_topic = np.argsort(-topics @ topics[groups.index(group)])[: 1 if group.is_article else SAME_TOPIC + 1]
        cosines[np.isin(owners, same_topic)] = -1
        return [passages[at] for at in np.argpartition(-cosines, KEPT)[:KEPT]]

    return find
