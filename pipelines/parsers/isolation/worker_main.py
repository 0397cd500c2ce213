"""A parsing process and its guard.

The guard does nothing but wait on its standard input, which ends when the parent does, however that died. It
then kills the parser, which may be stuck in native code, with any converter that it started, and removes their files.
"""

import gc
import os
import resource
import shutil
import signal
import sys
import tempfile
from contextlib import suppress
from multiprocessing.connection import Connection

from pipelines.parsers.base import UnreadableError
from pipelines.parsers.formats import parse
from pipelines.parsers.isolation import scratch

# A service manager sends these to every process at once. The guard must outlive its parent to clean up.
_REQUESTS_TO_END = {signal.SIGTERM, signal.SIGHUP, signal.SIGINT}


def main(descriptor: int) -> int:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would hold the document
    signal.pthread_sigmask(signal.SIG_BLOCK, _REQUESTS_TO_END)
    folder, lock = scratch.create()
    tempfile.tempdir = os.environ["TMPDIR"] = str(folder)
    parser = os.fork()
    if not parser:
        lock.close()
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _REQUESTS_TO_END)
        os.setpgid(0, 0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        with suppress(EOFError):
            _serve(Connection(descriptor))
        return 0
    os.close(descriptor)
    with suppress(OSError):  # whichever of the two runs first makes the group
        os.setpgid(parser, parser)
    os.read(0, 1)
    with suppress(OSError):
        os.killpg(parser, signal.SIGKILL)
    _, status = os.waitpid(parser, 0)
    shutil.rmtree(folder, ignore_errors=True)
    return os.WTERMSIG(status)


def _serve(connection: Connection) -> None:
    os.set_inheritable(connection.fileno(), False)
    gc.set_threshold(100_000)  # or a large sheet spends a third of its time in the collector
    sys.setrecursionlimit(10_000)  # unclosed tags nest deeply
    while True:
        try:
            connection.send(parse(*connection.recv()))
        except UnreadableError as error:
            connection.send(error)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
