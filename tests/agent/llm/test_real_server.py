"""The protocol against a real server. The model is too small to answer well, so only the limits are checked."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest

from tests.agent.specialists.test_harness import steps

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def url(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [Path(sys.executable).parent / "transformers", "serve", MODEL, "--dtype", "float32"]
    with (log := tmp_path / "server.log").open("w") as output:
        arguments = [*command, "--host", "127.0.0.1", "--port", str(port)]
        environment = os.environ | {"OMP_NUM_THREADS": "1"}
        server = subprocess.Popen(arguments, stdout=output, stderr=output, env=environment, process_group=0)
    try:
        deadline = time.monotonic() + 600
        while not is_up(f"http://127.0.0.1:{port}/health"):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.5)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)  # the model runs in a child
        server.wait()


def is_up(url):
    try:
        return httpx.get(url, trust_env=False).is_success
    except httpx.TransportError:
        return False


@pytest.mark.processes
@pytest.mark.language_model
def test_a_conversation_with_transformers_serve(acme, url):
    llm = {"base_url": url, "model": MODEL, "passages": 1, "output_tokens": 24, "timeout": "5m", "reword": False}
    acme.configure(llm=llm, limits={"deadline": "10m", "steps": 2})
    first = acme.ask("What is the hotel limit? Remember it.", "bo", new_session=True)
    second = acme.ask("Who approves it?", "bo", session=first["session"])
    for answer in (first, second):
        replies = steps(acme, answer, "model")
        assert answer["fallback"] != "unavailable" and answer["status"] in {"answered", "refused"}, replies
        assert replies and all(each["tokens"] > 0 and not each["estimated"] for each in replies)
        assert all(each["document"] == "docs/travel.md" for each in answer["citations"])


@pytest.mark.processes
@pytest.mark.language_model
def test_a_weak_models_rewording_costs_no_answer(acme, url):
    llm = {"base_url": url, "model": MODEL, "cheap_model": MODEL, "passages": 1, "output_tokens": 24, "timeout": "5m"}
    acme.configure(llm=llm, limits={"deadline": "10m"})
    answer = acme.ask("how much can i spend on a hotel", "bo")
    assert "rewordings" in steps(acme, answer, "model")[0]["messages"][0]["content"]
    assert answer["fallback"] != "unavailable" and "150 euros" in answer["answer"]
