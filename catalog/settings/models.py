"""The models that embed, rerank, find names, check citations, match questions and judge conflicts."""

import hashlib
import json
from datetime import timedelta
from pathlib import Path
from typing import Self

from pydantic import Field, JsonValue, ValidationInfo, field_validator

from catalog.settings.base import Duration, Secret, Section, Url

#: Begins the name of an embedder at an endpoint.
REMOTE = "remote:"


class RemoteModel(Section):
    base_url: Url
    model: str
    api_key: Secret | None = None
    timeout: Duration = timedelta(seconds=60)
    retries: int = Field(default=3, ge=0, le=10)
    batch_size: int = Field(default=32, ge=1, le=2048)
    max_tokens: int = Field(default=512, ge=64)
    options: dict[str, JsonValue] = {}


class RemoteEmbedderSettings(RemoteModel):
    question_prefix: str = ""
    passage_prefix: str = ""

    @property
    def name(self) -> str:
        """It covers all that decides the stored vectors. Two servers may have different models under one name."""
        recipe = [self.base_url.partition("?")[0].rstrip("/"), self.passage_prefix, self.max_tokens, self.options]
        return f"{REMOTE}{self.model}#{hashlib.sha256(json.dumps(recipe, sort_keys=True).encode()).hexdigest()[:8]}"


class RemoteRerankerSettings(RemoteModel):
    logits: bool = False


class Models(Section):
    embedder: str | RemoteEmbedderSettings = "workplace-embedder-2"
    reranker: str | RemoteRerankerSettings = "workplace-reranker-5"
    english_embedder: str = "sentence-transformers/all-MiniLM-L12-v2"
    names: str = "dslim/bert-base-NER"
    entailment: str = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
    matcher: str = "workplace-matcher-5"
    judge: str = "workplace-judge-2"
    chunk_tokens: int = Field(default=256, ge=32, le=512)

    @field_validator("embedder", "reranker", mode="before")
    @classmethod
    def _mapping_is_remote(cls, value: object, info: ValidationInfo) -> object:
        """Left to the union, a mistake in a mapping would be reported as its not being a string."""
        kind = RemoteEmbedderSettings if info.field_name == "embedder" else RemoteRerankerSettings
        return kind.model_validate(value) if isinstance(value, dict) else value

    @property
    def embedder_name(self) -> str:
        return self.embedder if isinstance(self.embedder, str) else self.embedder.name

    def located(self, home: Path) -> Self:
        """With each folder's full path: models are cached by name, and `./model` differs between knowledge bases."""
        folders = {key: home / Path(name).expanduser() for key, name in self if isinstance(name, str)}
        return self.model_copy(update={key: str(folder) for key, folder in folders.items() if folder.is_dir()})
