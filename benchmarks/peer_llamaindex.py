"""A sync on LlamaIndex: python peer_llamaindex.py FOLDER STORE

It scrubs nothing. Its document store remembers each file's hash, so a second run embeds only the files that changed.
It runs in the peers' environment, which docs/performance.md describes.
"""

import json
import sys
from contextlib import closing
from pathlib import Path

from llama_index.core import Document, ingestion, node_parser
from llama_index.core.storage.docstore import SimpleDocumentStore
from llama_index.embeddings.huggingface import HuggingFaceEmbedding
from llama_index.vector_stores.qdrant import QdrantVectorStore
from qdrant_client import QdrantClient


def steps():
    """ragtrail's base model, in float32: its bfloat16 weights would slow the peer down unfairly."""
    model = HuggingFaceEmbedding("ibm-granite/granite-embedding-107m-multilingual", model_kwargs={"dtype": "float32"})
    return [node_parser.SentenceSplitter(chunk_size=256, chunk_overlap=0), model]


def main():
    folder, store = map(Path, sys.argv[1:])
    files = [Document(id_=str(each), text=each.read_text(encoding="utf-8")) for each in folder.rglob("*.md")]
    memory = str(store / "documents.json")
    hashes = SimpleDocumentStore.from_persist_path(memory) if Path(memory).exists() else SimpleDocumentStore()
    with closing(QdrantClient(path=str(store / "qdrant"))) as qdrant:
        embedded = ingestion.IngestionPipeline(
            transformations=steps(),
            vector_store=QdrantVectorStore("documents", client=qdrant),
            docstore=hashes,
            docstore_strategy=ingestion.DocstoreStrategy.UPSERTS_AND_DELETE,
        ).run(documents=files)
        hashes.persist(memory)
    print(json.dumps({"chunks_embedded": len(embedded)}))


if __name__ == "__main__":
    main()
