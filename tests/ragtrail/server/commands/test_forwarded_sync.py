import json
import logging
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from governance import syncing
from pipelines import sync as pipeline
from pipelines.steps import scrubbing
from ragtrail.api import forwarding
from ragtrail.api.caller import Caller
from ragtrail.common import progress, waiting
from ragtrail.common.errors import UnavailableError
from ragtrail.server.load.lanes import Sender
from ragtrail.server.routes import commands
from tests.office import COMMAND
from tests.ragtrail.server.commands.test_forwarding import announcing
from tests.serving import serving


@pytest.fixture
def new_page(site, request):
    words = request.node.name.replace("_", " ")  # new to each test, so that there is work to do
    file = site.office.write("docs/canteen.md", f"# Canteen\n\nThe canteen serves goulash: {words}.\n")
    yield file
    file.unlink()
    site.office.sync()


def handed_over(site, *sources):
    transport = forwarding.CommandTransport.find(site.office.home, Caller.operator(None))
    try:
        return transport.sync(sources, dry_run=False, allow_deletes=False)
    finally:
        transport.close()


def comparable(outcome):
    batches = [each | {"id": None, "seconds": 0} for each in json.loads(outcome.out).get("batches", [])]
    return outcome.status, outcome.err, json.loads(outcome.out) | {"batches": batches}


@pytest.mark.parametrize(
    "arguments", [(), ("docs", "--dry-run"), ("dcos",), ("wiki", "--tenant", "acme"), ("gone", "wiki")]
)
def test_a_sync_gives_the_same_with_and_without_the_server(site, monkeypatch, arguments):
    sources = site.office.config["sources"]
    gone = {"gone": sources["docs"] | {"location": "./gone"}} if "gone" in arguments else {}
    with site.configured(sources=sources | gone):
        with announcing(site):
            alone = site.office.run("sync", *arguments, "--json")
        monkeypatch.setattr("ragtrail.open", lambda *_: pytest.fail("The command ran by itself."))
        assert comparable(site.office.run("sync", *arguments, "--json")) == comparable(alone)


def test_the_command_loads_nothing_heavy_and_shows_the_servers_warnings(site, new_page, monkeypatch):
    def warn(_):
        logging.getLogger("ragtrail").warning("The clock is 100% wrong.")
        other = threading.Thread(target=logging.getLogger("ragtrail").warning, args=["Somebody else's."])
        other.start()
        other.join()

    monkeypatch.setattr(syncing.retention, "read_clock", warn)
    command = [sys.executable, "-X", "importtime", COMMAND, "sync", "docs"]
    done = subprocess.run(command, env=site.office.environment, capture_output=True, text=True, check=True)
    assert "1 added" in done.stdout and "docs/canteen.md" in site.office.found("goulash")
    assert not {"sqlalchemy", "numpy", "catalog.settings"} & set(done.stderr.split())
    assert "The clock is 100% wrong." in done.stderr and "Somebody" not in done.stderr


def test_the_servers_progress_becomes_the_commands(site, new_page):
    seen = []

    @contextmanager
    def watcher(description, total, _):
        amounts = []
        yield amounts.append
        seen.append((description, total, sum(amounts)))

    with progress.watched_by(watcher):
        handed_over(site, "docs")
    assert {("Reading and scrubbing", 1, 1), ("Embedding", 1, 1)} <= set(seen)


def test_ctrl_c_stops_the_sync_in_the_server(site, new_page, monkeypatch):
    reading, fetch = threading.Event(), scrubbing.fetch

    def slowly(*arguments):
        reading.set()
        waiting.until(progress.checkpoint, 30)
        return fetch(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(scrubbing, "fetch", slowly)
        as_in_a_terminal = ["env", "--default-signal=INT"]  # a shell's background job ignores it
        with subprocess.Popen([*as_in_a_terminal, COMMAND, "sync", "docs"], env=site.office.environment) as command:
            assert reading.wait(60)
            command.send_signal(signal.SIGINT)
        assert command.returncode == 130
        assert waiting.until(lambda: not pipeline.is_running(site.office.catalog), 60)
    assert "docs/canteen.md" not in site.office.found("goulash")
    assert handed_over(site, "docs").batches[0].added == 1


def test_a_server_that_stops_interrupts_the_sync_and_the_command_says_so(site, new_page, monkeypatch):
    reading, went_on, fetch = threading.Event(), threading.Event(), scrubbing.fetch

    def slowly(*arguments):
        reading.set()
        waiting.until(progress.checkpoint, 10)
        went_on.set()
        return fetch(*arguments)

    with monkeypatch.context() as patch, announcing(site), ThreadPoolExecutor(1) as pool:
        patch.setattr(scrubbing, "fetch", slowly)
        with serving(site.office) as other:
            other.server.config.timeout_graceful_shutdown = 5
            sync = pool.submit(handed_over, other, "docs")
            assert reading.wait(60)
        assert not went_on.is_set()
        with pytest.raises(UnavailableError, match="run the command again"):
            sync.result(60)


def test_a_sync_rests_while_a_question_is_under_way(site, monkeypatch):
    monkeypatch.setattr(commands, "_REST_FOR_WORK", 10**9)
    monkeypatch.setattr(commands, "_LONGEST_REST", 60)
    answered = threading.Event()
    site.server.service.asks.submit(Sender("acme", "bo"), answered.wait)
    with ThreadPoolExecutor(1) as pool:
        sync = pool.submit(handed_over, site, "docs")
        has_rested = not waiting.until(sync.done, 1)
        answered.set()
        assert sync.result().batches[0].unchanged and has_rested


def test_the_command_syncs_by_itself_where_the_server_would_see_something_else(site, tmp_path):
    (tmp_path / "menu.md").write_text("Soup.")
    sources = site.office.config["sources"]
    others = {
        "named": sources["docs"] | {"location": "${MENUS}", "rules": []},
        "far": sources["docs"] | {"location": "memory://far"},
    }
    with site.configured(sources=sources | others):
        assert handed_over(site, "far") is None and handed_over(site) is None and handed_over(site, "docs")
        command, environment = [COMMAND, "sync", "named", "--dry-run"], site.office.environment | {"MENUS": tmp_path}
        assert "1 added" in subprocess.run(command, env=environment, capture_output=True, text=True).stdout


def test_a_package_that_was_installed_since_the_server_started_makes_another_installation(tmp_path):
    (packages := tmp_path / "site-packages").mkdir()
    program = f"import sys; sys.path += [{str(packages)!r}]; import {forwarding.__name__} as f; print(f._INSTALLATION)"
    before, unchanged = (subprocess.check_output([sys.executable, "-c", program]) for _ in range(2))
    (packages / "rapidocr").mkdir()
    assert before == unchanged != subprocess.check_output([sys.executable, "-c", program])


def test_no_key_reaches_the_commands_route(site):
    command = {"sources": [], "dry_run": False, "allow_deletes": False}
    command["surroundings"] = site.server.service.host.announcement.surroundings()
    callers = (site.client(), site("bo"), site())
    assert [each.post(forwarding.SYNC, json=command).status_code for each in callers] == [401, 403, 403]
