"""A declared Python function. It runs in a process of its own, which is kept for later calls or ended on time."""

import atexit
import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path

from agent.tools.kinds.python_worker import Reply, Request
from agent.tools.tool import ToolError
from ragtrail.results.governance.review import CallArguments

_TO_START, _TO_EXIT = 8, 2  # seconds
_MOST_IDLE = 16
_FAULTS = {
    "unloadable": "The tool's file failed to load ({}).",
    "no function": "The tool's `python` setting names no function; write it as FILE.py:FUNCTION.",
    "wrong parameters": "The tool's function does not take the parameters that it declares.",
}


def call(
    home: Path, target: str, arguments: CallArguments, user: str | None, idempotency_key: str | None, seconds: float
) -> object:
    file, _, name = target.rpartition(":")
    worker = _idle.take(home / file)
    reply = worker.ask(Request(name, arguments, user, idempotency_key, seconds))
    _idle.keep(worker)
    return _result(reply)


def _result(reply: Reply) -> object:
    if reply.outcome == "done":
        return reply.result
    if reply.outcome in _FAULTS:
        raise ToolError("failed", _FAULTS[reply.outcome].format(reply.error))
    if reply.outcome == "timeout":
        raise TimeoutError
    if reply.outcome == "crashed":
        raise ToolError("unavailable", f"The tool failed with {reply.error}.", may_have_acted=True, said=reply.said)
    message = f"The tool found nothing for these arguments ({reply.error})."
    raise ToolError("not_found", message, may_have_acted=reply.outcome == "slipped", said=reply.said)


def _surroundings(path: Path) -> object:
    """What a process takes in when it starts. Once any of it changes, the process is out of date."""
    try:
        return path.stat().st_mtime_ns, Path.cwd(), dict(os.environ), list(sys.path)
    except OSError as error:
        raise ToolError("failed", _FAULTS["unloadable"].format(type(error).__name__)) from None


class _Worker:
    def __init__(self, path: Path) -> None:
        self.path, self.surroundings = path, _surroundings(path)
        self._pipe, theirs = Pipe()
        program, imports = Path(__file__).with_name("python_worker.py"), json.dumps(list(map(str, sys.path)))
        with theirs:
            # What the function prints goes to standard error, since a command's output may be JSON.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-u", program, path, str(theirs.fileno()), imports],
                stdin=subprocess.DEVNULL,
                stdout=2,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        try:
            self._exchange(b"", _TO_START)
        except (EOFError, OSError):
            raise ToolError("unavailable", "The tool's process did not start.") from None

    @property
    def is_usable(self) -> bool:
        return self._process.poll() is None and self.surroundings == _surroundings(self.path)

    def ask(self, request: Request) -> Reply:
        try:
            return Reply(*json.loads(self._exchange(json.dumps(request).encode(), request.seconds)))
        except (EOFError, ConnectionError):
            raise ToolError("unavailable", "The tool's process ended during the call.", may_have_acted=True) from None

    def _exchange(self, message: bytes, seconds: float) -> bytes:
        try:
            self._pipe.send_bytes(message)
            if not self._pipe.poll(max(seconds, 0)):
                raise TimeoutError
            return self._pipe.recv_bytes()
        except BaseException:
            self._kill()
            raise

    def close(self) -> None:
        """Let it exit by itself first, which flushes its files."""
        self._pipe.close()
        try:
            self._process.wait(_TO_EXIT)
        except subprocess.TimeoutExpired:
            self._kill()

    def _kill(self) -> None:
        """With the processes that it has started."""
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._pipe.close()


class _Idle:
    """A file's imports and module-level state last from one call to the next. Calls at once get a process each."""

    def __init__(self) -> None:
        self._workers: list[_Worker] = []
        self._lock = threading.Lock()
        atexit.register(self._close_all_but, 0)

    def take(self, path: Path) -> _Worker:
        _surroundings(path)  # a file that is gone must not cost us a process that nobody then closes
        while worker := self._latest(path):
            if worker.is_usable:
                return worker
            worker.close()
        return _Worker(path)

    def keep(self, worker: _Worker) -> None:
        with self._lock:
            self._workers.insert(0, worker)
        self._close_all_but(_MOST_IDLE)

    def _latest(self, path: Path) -> _Worker | None:
        with self._lock:
            at = next((at for at, each in enumerate(self._workers) if each.path == path), None)
            return None if at is None else self._workers.pop(at)

    def _close_all_but(self, most: int) -> None:
        with self._lock:
            self._workers, surplus = self._workers[:most], self._workers[most:]
        for worker in surplus:
            worker.close()


_idle = _Idle()
