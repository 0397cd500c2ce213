"""Built-in models: a model from the hub, plus small low-rank changes to its weights that the scripts in training/ made.

Stored vectors depend on an embedder's file, so a retrained one gets a new name, and the old file stays.
"""

from pathlib import Path

_BASES = {
    "workplace-embedder-1": "ibm-granite/granite-embedding-107m-multilingual",
    "workplace-embedder-2": "ibm-granite/granite-embedding-107m-multilingual",
    "workplace-judge-2": "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    "workplace-matcher-5": "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    "workplace-reranker-5": "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
}


def base(name: str) -> str:
    """The model to download for a name."""
    return _BASES.get(name, name)


def file(name: str) -> Path | None:
    """For each linear layer NAME it holds NAME.up and NAME.down, whose product is added to that layer's weights."""
    return Path(__file__).with_name(f"{name}.safetensors") if name in _BASES else None
