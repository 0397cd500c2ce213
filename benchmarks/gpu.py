"""The models on a GPU, beside sentence-transformers on the same one: python benchmarks/gpu.py FOLDER

The passages are the paragraphs of the folder's Markdown files. Times are medians of five, after one run to warm up.
"""

import argparse
import os
import time
from pathlib import Path
from statistics import median

import numpy as np
from sentence_transformers import CrossEncoder, SentenceTransformer

from inference import runtime
from inference.embedder import Embedder
from inference.preparing.hub import download
from inference.reranker import Reranker

QUESTION = "How many days of leave do I get?"


def seconds(work):
    times = []
    for _ in range(6):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times[1:])


def in_groups(embed, texts, size=128):
    """As a sync sends them."""
    return [embed(texts[start : start + size]) for start in range(0, len(texts), size)]


def strays(name, task, texts, question=None):
    """The least cosine between the GPU's outputs and those of the CPU's int8 model, and their greatest difference."""
    outputs = []
    for device in ("cuda", "cpu"):
        os.environ["RAGTRAIL_DEVICE"] = device
        model = runtime.Model(name, task)
        outputs.append([each.ravel() for each in model.run(model.encode(texts, question))])
    cosines = [a @ b / np.linalg.norm(a) / np.linalg.norm(b) for a, b in zip(*outputs, strict=True)]
    return min(cosines), np.abs(np.concatenate(outputs[0]) - np.concatenate(outputs[1])).max()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--embedder", default="workplace-embedder-2")
    parser.add_argument("--reranker", default="workplace-reranker-5")
    arguments = parser.parse_args()
    pages = (path.read_text(encoding="utf-8") for path in sorted(arguments.folder.rglob("*.md")))
    texts = [each for page in pages for each in page.split("\n\n") if len(each) > 100]
    texts, few = sorted(texts, key=len, reverse=True), texts[:30]
    embedder, reranker = Embedder(arguments.embedder), Reranker(arguments.reranker)
    their_embedder = SentenceTransformer(str(download(arguments.embedder)), device="cuda")
    their_reranker = CrossEncoder(str(download(arguments.reranker)), device="cuda")
    jobs = {
        f"Embed {len(texts)} passages": (
            lambda: in_groups(embedder.passages, texts),
            lambda: their_embedder.encode(texts),
            lambda: their_embedder.encode(texts, batch_size=256),
        ),
        "Rerank 30": (
            lambda: reranker.scores(QUESTION, few),
            lambda: their_reranker.predict([(QUESTION, each) for each in few]),
            lambda: their_reranker.predict([(QUESTION, each) for each in few], batch_size=256),
        ),
    }
    print("| Job | ragtrail | sentence-transformers | The same, in batches of 256 |\n|---|---|---|---|")
    for name, works in jobs.items():
        print(f"| {name} |", " | ".join(f"{1000 * seconds(each):.1f} ms" for each in works), "|")
    print(f"Vectors: least cosine with the CPU's {strays(arguments.embedder, 'embed', few)[0]:.3f}")
    print(f"Logits: furthest from the CPU's {strays(arguments.reranker, 'rerank', few, QUESTION)[1]:.2f}")


if __name__ == "__main__":
    main()
