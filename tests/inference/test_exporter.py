import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from inference.preparing import exporter
from ragtrail.common import waiting

WORKER = f"""
import json, os, pathlib, sys

for job in map(json.loads, sys.stdin):
    print("a warning", file=sys.stderr, flush=True)
    pathlib.Path(job["source"]).stat()
    pathlib.Path(job["output"]).write_text(str(os.getpid()))
    print({exporter.DONE!r}, flush=True)
"""


@pytest.fixture
def export(tmp_path, monkeypatch):
    """Returns the id of the process that did it."""
    monkeypatch.setattr(exporter, "_COMMAND", [sys.executable, "-I", "-c", WORKER])
    shared = exporter.Exporter()

    def run(name, source=tmp_path):
        with shared.at_hand():
            shared.export(source, "embed", tmp_path / name, None)
        return int((tmp_path / name).read_text())

    return run


def test_one_process_exports_every_model_and_ends_when_none_follows(export, monkeypatch):
    with ThreadPoolExecutor(3) as threads:
        [process] = set(threads.map(export, "abcde"))
    monkeypatch.setattr(exporter, "_IDLE_SECONDS", 0)
    assert export("f") == process
    assert waiting.until(lambda: not psutil.pid_exists(process), 30)
    assert export("g") != process


def test_a_failure_gives_its_cause_and_spoils_no_later_export(export, tmp_path, monkeypatch):
    monkeypatch.setattr(exporter, "_IDLE_SECONDS", 0)
    with pytest.raises(exporter.ExportError, match=r"^FileNotFoundError"):
        export("a", tmp_path / "missing")
    assert export("b")
