"""The process that exports models. It stays a while, since importing PyTorch takes longer than an export."""

import atexit
import json
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

DONE = "ragtrail: exported"
# Imports make no garbage, and looking for it takes a quarter of their time.
_PROGRAM = "import gc; gc.disable(); from inference.preparing.export import serve; serve()"
_COMMAND = [sys.executable, "-P", "-c", _PROGRAM]
_IDLE_SECONDS = 60.0


class ExportError(Exception):
    """It holds the process's last words."""


class Exporter:
    """Threads may share it. They take turns, since one export may need gigabytes."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        self._idle: threading.Timer | None = None
        self._turn, self._state, self._users = threading.Lock(), threading.Lock(), 0
        atexit.register(self._kill)

    @contextmanager
    def at_hand(self) -> Iterator[None]:
        """Export within this. The process starts now, so that its imports go on while a model downloads."""
        with self._state:
            self._users += 1
            if self._idle:
                self._idle.cancel()
            if self._users == 1:
                self._running()
        try:
            yield
        finally:
            with self._state:
                self._users -= 1
                self._idle = threading.Timer(_IDLE_SECONDS, self._stop_if_unused)
                self._idle.daemon = True
                self._idle.start()

    def export(self, source: Path, task: str, output: Path, adapter: Path | None) -> None:
        job = {"source": str(source), "task": task, "output": str(output), "adapter": adapter and str(adapter)}
        with self._turn:
            try:
                _run(self._running(), json.dumps(job))
            except BaseException:  # after an interrupt too, or the next model would get this one's answer
                self._kill()
                raise

    def _running(self) -> "subprocess.Popen[str]":
        if self._process is None or self._process.poll() is not None:
            self._kill()
            pipe, both = subprocess.PIPE, subprocess.STDOUT
            self._process = subprocess.Popen(_COMMAND, stdin=pipe, stdout=pipe, stderr=both, errors="replace")
        return self._process

    def _stop_if_unused(self) -> None:
        with self._state:
            if not self._users:
                self._kill()

    def _kill(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(BrokenPipeError), process:
                process.kill()


def _run(process: "subprocess.Popen[str]", job: str) -> None:
    assert process.stdin and process.stdout
    with suppress(BrokenPipeError):  # it has died, and its output says why
        print(job, file=process.stdin, flush=True)
    last = ""
    for line in filter(None, map(str.strip, process.stdout)):
        if line == DONE:
            return
        last = line
    raise ExportError(last or f"exit status {process.wait()}")
