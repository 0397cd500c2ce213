"""Getting a model's files from the hub, a mirror (`HF_ENDPOINT`) or a local folder."""

import logging
from functools import partial
from pathlib import Path
from typing import Any

from inference import adapters
from inference.preparing import revisions
from ragtrail.common import progress
from ragtrail.common.errors import NoSpaceError, UnavailableError, UsageError, is_out_of_space

_FILES = ["*.json", "*.txt", "*.model", "*.safetensors"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*"]


def download(name: str) -> Path:
    """The folder that holds a model. One from the hub is named for its commit."""
    if Path(name).is_dir():
        return Path(name)
    model, commit = revisions.split(name)
    model = adapters.base(model)
    from huggingface_hub import constants, errors, snapshot_download
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        """Sends the client's count of bytes to our own progress display."""

        def __init__(self, *arguments: Any, **options: Any) -> None:
            self.counts_bytes = options.get("unit") == "B" and "transfer" not in str(options.get("name"))
            super().__init__(*arguments, **options | {"disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            if self.counts_bytes:
                advance(int(n or 0))

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        with progress.task(f"Downloading {name}", unit="bytes") as advance:
            fetch = partial(snapshot_download, model, revision=commit, ignore_patterns=_OTHER_RUNTIMES, tqdm_class=Bar)
            folder = Path(fetch(allow_patterns=_FILES))
            if not any(folder.rglob("*.safetensors")):
                fetch(allow_patterns=["*pytorch_model.bin"])
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError, errors.HFValidationError):
        raise UsageError(f"The model hub has no model '{name}'; check `models` in ragtrail.yaml.") from None
    except Exception as error:  # the client raises its own errors, its HTTP library's and the system's
        if is_out_of_space(error):
            raise NoSpaceError(f"No space is left to download '{name}'; free some, or move HF_HOME.") from None
        raise UnavailableError(
            f"Cannot download the model '{name}' from {constants.ENDPOINT} ({type(error).__name__}); "
            "check the network, set HF_ENDPOINT to a mirror, or run `ragtrail models fetch` while online."
        ) from None
    return folder
