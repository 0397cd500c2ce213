"""The same job on Haystack, Presidio, sentence-transformers and qdrant-client, each with its usual settings.

    python peer.py ingest FOLDER STORE
    python peer.py search STORE QUESTION...
    python peer.py rerank STORE QUESTION...    (a search, and ragtrail's base reranker on its ten hits)

It runs in an environment of its own, which docs/performance.md describes.
"""

import json
import os
import sys
from pathlib import Path
from statistics import median
from time import perf_counter

os.environ.update(HAYSTACK_TELEMETRY_ENABLED="False", TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS="")

from haystack import Document
from haystack.components.preprocessors import RecursiveDocumentSplitter
from haystack.document_stores.types import DuplicatePolicy
from haystack_integrations.components.embedders import sentence_transformers as embedders
from haystack_integrations.components.preprocessors.presidio import PresidioDocumentCleaner
from haystack_integrations.components.rankers import sentence_transformers as rankers
from haystack_integrations.components.retrievers.qdrant import QdrantEmbeddingRetriever
from haystack_integrations.document_stores.qdrant import QdrantDocumentStore


def embedder(kind):
    """ragtrail's default model, in float32: its bfloat16 weights would slow the peer down unfairly."""
    made = kind(
        model="ibm-granite/granite-embedding-107m-multilingual", model_kwargs={"dtype": "float32"}, progress_bar=False
    )
    made.warm_up()
    return made


def store_at(path):
    return QdrantDocumentStore(path=path, embedding_dim=384, progress_bar=False)


def ingest(folder, store):
    paths = sorted([*Path(folder).rglob("*.md"), *Path(folder).rglob("*.txt")])
    documents = [Document(content=each.read_text(), meta={"path": str(each), "tenant": "default"}) for each in paths]
    kinds = "PERSON EMAIL_ADDRESS PHONE_NUMBER CREDIT_CARD IBAN_CODE US_SSN IP_ADDRESS"
    for component in (
        PresidioDocumentCleaner(entities=kinds.split()),
        RecursiveDocumentSplitter(split_length=1000, split_unit="char", separators=["\n\n", "\n", "。", ". ", " "]),
        embedder(embedders.SentenceTransformersDocumentEmbedder),
    ):
        component.warm_up()
        documents = component.run(documents=documents)["documents"]
    return {"chunks": store_at(store).write_documents(documents, policy=DuplicatePolicy.OVERWRITE)}


def retriever(store):
    model = embedder(embedders.SentenceTransformersTextEmbedder)
    tenant = {"field": "meta.tenant", "operator": "==", "value": "default"}
    nearest = QdrantEmbeddingRetriever(store_at(store), filters=tenant, top_k=10)
    return lambda question: nearest.run(query_embedding=model.run(text=question)["embedding"])["documents"]


def timed(answer, questions):
    def milliseconds(question):
        started = perf_counter()
        answer(question)
        return (perf_counter() - started) * 1000

    return {"questions": len(questions), "median_ms": median(map(milliseconds, questions))}


def search(store, *questions):
    return timed(retriever(store), questions)


def rerank(store, *questions):
    retrieve = retriever(store)
    ranker = rankers.SentenceTransformersSimilarityRanker(model="cross-encoder/mmarco-mMiniLMv2-L12-H384-v1")
    ranker.warm_up()
    return timed(lambda question: ranker.run(query=question, documents=retrieve(question)), questions)


if __name__ == "__main__":
    action, *arguments = sys.argv[1:]
    print(json.dumps({"ingest": ingest, "search": search, "rerank": rerank}[action](*arguments)))
