"""Writing small files so that a crash leaves the old one or the new one."""

import os
import tempfile
from pathlib import Path

#: In bytes. A server holds an upload in memory.
LARGEST_UPLOAD = 50_000_000


def write_atomically(path: Path, data: bytes, *, private: bool = False) -> None:
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        draft = Path(folder) / path.name
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if private or path.exists():
            draft.chmod(0o600 if private else path.stat().st_mode)
        draft.replace(path)
