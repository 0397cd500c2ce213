import json
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest

from ragtrail.api import forwarding
from ragtrail.api.caller import Caller
from tests.office import COMMAND
from tests.serving import standing_in

ACME = ("--tenant", "acme")
OPERATOR = Caller.operator("acme")


@contextmanager
def announcing(site, url=None):
    """Hide the server from commands, or make them look for it elsewhere."""
    file = site.office.home / ".ragtrail/server.json"
    real = file.rename(file.with_suffix(".real"))
    file.write_text(json.dumps(json.loads(real.read_text()) | {"url": url}) if url else "")
    try:
        yield
    finally:
        real.replace(file)


def comparable(outcome):
    varying = {"id", "trace", "took_ms"}
    lines = [json.loads(line) if line.startswith("{") else {"text": line} for line in outcome.out.splitlines()]
    return outcome.status, outcome.err, [{name: each[name] for name in each.keys() - varying} for each in lines]


@pytest.mark.parametrize(
    "arguments",
    [
        ("search", "leave", *ACME, "--as", "ana", "--reveal", "-k", 2, "--source", "docs", "--rerank", "--json"),
        ("search", "年假 \udc80", *ACME),
        ("ask", "Who approves leave requests?", *ACME, "--as", "bo", "--json"),
        ("ask", "Who approves leave requests?", *ACME, "--as", "bo", "--reveal", "--json"),
        ("ask", "leave", *ACME, "--session", "s0"),
        ("ask", " ", *ACME),
        ("search", "leave"),
        ("search", "leave", *ACME, "--as", "zed"),
        ("search", "leave", *ACME, "--source", "dcos"),
        ("search", "leave", *ACME, "-k", 0),
    ],
)
def test_a_command_gives_the_same_with_and_without_the_server(site, monkeypatch, arguments):
    with announcing(site):
        alone = site.office.run(*arguments)
    monkeypatch.setattr("ragtrail.open", lambda *_: pytest.fail("The command ran by itself."))
    assert comparable(site.office.run(*arguments)) == comparable(alone)


def test_a_file_of_questions_is_one_session_and_loads_nothing_heavy(site):
    file = site.office.write("questions.jsonl", '{"text": "What is the hotel limit?"}\n{"text": "How much leave?"}\n')
    command = [sys.executable, "-X", "importtime", COMMAND, "ask", "--file", file, "--new-session", *ACME]
    with standing_in(lambda _: {}) as proxy:
        environment = site.office.environment | {"http_proxy": proxy.url, "all_proxy": proxy.url, "no_proxy": ""}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    first, second = map(json.loads, done.stdout.splitlines())
    assert "180" in first["answer"] and first["session"] == second["session"] is not None
    assert not {"sqlalchemy", "numpy", "catalog.settings"} & set(done.stderr.split()) and proxy.requests.empty()


def test_a_stranger_on_the_port_learns_nothing(site):
    with standing_in(lambda _: "0" * 64) as stranger, announcing(site, stranger.url):
        assert site.office.json("search", "hotel aardvark", *ACME)["hits"]
    hello = stranger.requests.get_nowait()
    assert stranger.requests.empty() and "Authorization" not in hello.headers and "aardvark" not in hello.path


def test_the_state_folder_without_the_key_or_copied_elsewhere_is_no_way_in(site, tmp_path, monkeypatch):
    home = site.office.home
    assert (home / ".ragtrail/server.json").stat().st_mode & 0o077 == 0
    forwarding.CommandTransport.find(home, OPERATOR).close()
    assert site("bo").get("/v1/me", headers={forwarding.CALLER: '[true, "acme", null]'}).status_code == 401
    (tmp_path / ".ragtrail").mkdir()
    shutil.copy(home / ".ragtrail/server.json", tmp_path / ".ragtrail")
    assert forwarding.CommandTransport.find(tmp_path, OPERATOR) is None
    monkeypatch.setenv("RAGTRAIL_KEY", "another key altogether")
    assert forwarding.CommandTransport.find(home, OPERATOR) is None


def test_a_broken_configuration_stops_a_command_although_the_server_goes_on(site):
    with site.configured(sorces={}):
        assert site.office.run("search", "leave", *ACME).status == 2


def test_serve_prints_a_link_keeps_no_access_log_and_cleans_up(office):
    command, pipes = [COMMAND, "serve", "--port", "0", "--json"], {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=office.environment, text=True, **pipes) as server:
        try:
            started = json.loads(server.stdout.readline())
            with httpx.Client(base_url=started["url"], trust_env=False, timeout=60) as browser:
                signed_in = browser.post("/v1/sign-in", json={"token": started["sign_in"].partition("=")[2]})
                assert signed_in.json()["operator"] and "<html" in browser.get("/").text
            assert "already in use" in office.run("serve", "--port", started["url"].rpartition(":")[2]).err
        finally:
            server.send_signal(signal.SIGINT)
        assert server.communicate(timeout=60) == ("", "")
    assert server.returncode == 0 and not (office.home / ".ragtrail/server.json").exists()
