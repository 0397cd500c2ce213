"""Which weights a model's name stands for: a commit on the hub, or the files in a folder."""

import hashlib
import re
from pathlib import Path

from inference import adapters
from ragtrail.common.errors import UsageError

_COMMIT = re.compile(r"[0-9a-f]{40}")
_DEFAULT_COMMITS = {
    "ibm-granite/granite-embedding-107m-multilingual": "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1": "1427fd652930e4ba29e8149678df786c240d8825",
    "sentence-transformers/all-MiniLM-L12-v2": "a50ef00143b4d5391434df20ae11632588ac25be",
    "dslim/bert-base-NER": "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc",
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7": "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
}
_MODEL_FILES = {".json", ".txt", ".model", ".safetensors", ".bin"}


def is_folder(name: str) -> bool:
    return Path(name).is_absolute() or Path(name).is_dir()


def split(name: str) -> tuple[str, str | None]:
    """A model, and the commit that its name pins it to as `MODEL@COMMIT`, or that it is pinned to as a default."""
    if is_folder(name):
        return name, None
    model, at, commit = name.partition("@")
    if at and not _COMMIT.fullmatch(commit):
        raise UsageError(f"Pin '{model}' to a full commit of 40 digits, since a branch or tag can move.")
    return model, commit or _DEFAULT_COMMITS.get(adapters.base(model))


def pinned(name: str, weights: str | None) -> str:
    """The name under which the hub gives these weights. A commit that the user wrote stays."""
    if "@" in name or not (weights and _COMMIT.fullmatch(weights)) or is_folder(name) or split(name)[1] == weights:
        return name
    return f"{name}@{weights}"


def stamp(folder: Path) -> str:
    """Differs whenever the files may differ, and reads none of them."""
    statuses = ((name, path.stat()) for name, path in _files(folder).items())
    return _digest([f"{name} {each.st_size} {each.st_mtime_ns} {each.st_ctime_ns}" for name, each in statuses])


def fingerprint(folder: Path) -> str:
    """The same for every copy of the files."""
    lines = []
    for name, path in _files(folder).items():
        with path.open("rb") as file:
            lines.append(f"{name} {hashlib.file_digest(file, 'sha256').hexdigest()}")
    return _digest(lines)


def size_of_weights(folder: Path) -> int:
    sizes = [[path.stat().st_size for path in folder.rglob(pattern)] for pattern in ("*.safetensors", "*_model.bin")]
    return max(map(sum, sizes))


def _files(folder: Path) -> dict[str, Path]:
    found = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {name: path for name, path in found.items() if path.suffix in _MODEL_FILES and not name.startswith(".")}


def _digest(lines: list[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()
