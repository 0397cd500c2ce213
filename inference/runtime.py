"""Loading and running a model: on ONNX Runtime where it could be exported, else on PyTorch."""

import hashlib
import json
import os
import shutil
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path
from tokenizers import Encoding

from inference import adapters
from inference.preparing import revisions
from inference.preparing.exporter import Exporter, ExportError
from inference.preparing.hub import download
from inference.tokenizing import LazyTokenizer
from ragtrail.common import progress, space
from ragtrail.common.cores import cores
from ragtrail.common.errors import RagtrailError

Task = Literal["embed", "rerank", "tag", "entail"]

CARD, GRAPH, TOKENIZER = "card.json", "model.onnx", "tokenizer.json"
_EXPORT_VERSION = 2
_ROOM_TO_EXPORT = 6  # times the weights: half-size numbers are widened, and an export holds up to three copies
_exporter = Exporter()


class Origin(NamedTuple):
    """What an export was made from. For a model from the hub, both are its commit."""

    revision: str  # of a folder, its stamp
    weights: str  # of a folder, its fingerprint


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(cores(), thread_name_prefix="model")


class Session:
    """An exported model. One unpadded text on each core is faster than padded batches on all of them."""

    def __init__(self, graph: Path) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        options.log_severity_level = 3
        # The fused kernel is not vectorised, and takes four times as long as the two that it replaces.
        self._session = onnxruntime.InferenceSession(
            str(graph), options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )
        self._takes_types = len(self._session.get_inputs()) > 1

    def run(self, encodings: Sequence[Encoding]) -> list[np.ndarray]:
        if len(encodings) == 1:
            return [self._run_one(encodings[0])]
        return list(_threads().map(self._run_one, encodings))

    def _run_one(self, encoding: Encoding) -> np.ndarray:
        inputs = {"ids": np.array([encoding.ids], dtype=np.int64)}
        if self._takes_types:
            inputs["types"] = np.array([encoding.type_ids], dtype=np.int64)
        output: np.ndarray = self._session.run(None, inputs)[0][0]
        return output


class Model:
    def __init__(self, name: str, task: Task) -> None:
        folder = prepare(name, task)
        card = json.loads((folder / CARD).read_text(encoding="utf-8"))
        self.weights = _origin(folder).weights
        self.labels: dict[str, str] = card["config"].get("id2label", {})
        self.max_tokens: int = card["max_tokens"]
        self.prompts: dict[str, str] = card["prompts"]
        self.tokenizer = LazyTokenizer(folder / TOKENIZER)
        self.run: Callable[[Sequence[Encoding]], list[np.ndarray]]
        if (device := _device()) == "cpu" and "not_exported" not in card:
            self.run = Session(folder / GRAPH).run
        else:
            from inference.network import Network

            source = Path(card["source"])
            source = source if source.is_dir() else download(revisions.pinned(name, self.weights))
            self.run = Network(source, task, device, adapters.file(revisions.split(name)[0])).run

    def encode(self, texts: Sequence[str], question: str | None = None) -> list[Encoding]:
        """Tokenise each text, after the question if there is one. The shared tokenizer cuts nothing itself."""
        room = self.max_tokens - self.tokenizer.special_tokens(of_pair=question is not None)
        leads = [] if question is None else self.tokenizer.encode([question])
        for lead in leads:
            lead.truncate(room // 4)
            room -= len(lead)
        encodings = self.tokenizer.encode(texts)
        for each in encodings:
            each.truncate(room)
        finish = self.tokenizer.finish
        return [finish(leads[0], each) if leads else finish(each) for each in encodings]


_loaded: dict[tuple[str, Task], Model] = {}
_loading: dict[tuple[str, Task], threading.Lock] = {}


def load(name: str, task: Task) -> Model:
    """The process's one copy of a model, downloaded and exported if this is its first use on the machine."""
    with _loading.setdefault((name, task), threading.Lock()):  # one model's first use holds up no other
        if (name, task) not in _loaded:
            model = _loaded[name, task] = Model(name, task)
            _loaded.setdefault((revisions.pinned(name, model.weights), task), model)
        return _loaded[name, task]


def warm_up() -> None:
    """For a process that stays: do now what the loaded models would put off."""
    for model in list(_loaded.values()):
        model.tokenizer.warm_up()


def _device() -> str:
    """Ask PyTorch, whose import takes seconds, only where a GPU driver is installed."""
    if chosen := os.environ.get("RAGTRAIL_DEVICE"):
        return chosen
    if not (shutil.which("nvidia-smi") or Path("/dev/nvidiactl").exists() or Path("/dev/kfd").exists()):
        return "cpu"
    from inference.network import best_device

    return best_device()


def cache_folder() -> Path:
    return Path(os.environ.get("RAGTRAIL_MODELS") or user_cache_path("ragtrail") / "models")


def prepare(name: str, task: Task) -> Path:
    """Make a model ready for offline use, and return the folder that holds it."""
    model, revision = revisions.split(name)
    if Path(model).is_dir():
        revision = revisions.stamp(Path(model))
    # The first revision to be used on this machine is kept under the bare name, which also serves any caller who asks
    # for no particular one.
    folder = _exported(name, task, model)
    if revision is None or _origin(folder).revision == revision:
        return folder
    return _exported(name, task, f"{model}@{revision}")


def _origin(folder: Path) -> Origin:
    card = json.loads((folder / CARD).read_text(encoding="utf-8"))
    commit = Path(card.get("source", "")).name
    return Origin(*card.get("origin", (commit, commit)))


def is_prepared(name: str, task: Task) -> bool:
    """Whether some revision of a model has been made ready on this machine."""
    return _folder(name, task, revisions.split(name)[0]).exists()


def _folder(name: str, task: Task, label: str) -> Path:
    key = hashlib.sha256(f"{label} {task} {_EXPORT_VERSION}".encode()).hexdigest()[:8]
    return cache_folder() / f"{Path(revisions.split(name)[0]).name}-{key}"


def _exported(name: str, task: Task, label: str) -> Path:
    folder = _folder(name, task, label)
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                with _exporter.at_hand():
                    _export(name, task, folder)
    return folder


def _export(name: str, task: Task, folder: Path) -> None:
    source = download(name)
    partial = Path(f"{folder}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    # An export that ran out of room would be kept as one that cannot be made.
    space.require(partial, space.RESERVE + _ROOM_TO_EXPORT * revisions.size_of_weights(source))
    origin = Origin(revisions.stamp(source), revisions.fingerprint(source)) if Path(name).is_dir() else None
    with progress.task(f"Tuning {name} for this CPU (once)"):
        try:
            _exporter.export(source.resolve(), task, partial.resolve(), adapters.file(revisions.split(name)[0]))
        except ExportError as cause:
            raise RagtrailError(f"Cannot load the model '{name}' ({cause}); check `models` in ragtrail.yaml.") from None
    if origin:
        card = json.loads((partial / CARD).read_text(encoding="utf-8"))
        (partial / CARD).write_text(json.dumps(card | {"origin": origin}), encoding="utf-8")
    partial.rename(folder)
