import base64
import hashlib
import hmac
import json
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest
import sqlalchemy as sa

import ragtrail
from agent.questions.answerer import Answerer
from catalog import alerts
from catalog.agents import rates
from catalog.schema.base import now
from catalog.schema.knowledge import sources
from governance import interrupted, syncing
from governance.alerts import delivery
from ragtrail.common.errors import UnavailableError


@pytest.fixture
def hook(office, monkeypatch):
    """A webhook that the office's `notify` points at. Set `status` and `reply` to choose its answer."""
    state = SimpleNamespace(heard=[], status=200, reply={"code": 0, "errcode": 0})

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            raw = self.rfile.read(int(self.headers["Content-Length"]))
            query = dict(parse_qsl(urlsplit(self.path).query))
            state.heard.append(SimpleNamespace(raw=raw, body=json.loads(raw), query=query, headers=self.headers))
            self.send_response(state.status)
            self.end_headers()
            self.wfile.write(json.dumps(state.reply).encode())

        def log_message(self, *_):
            pass

    def use(**settings):
        office.configure(notify={"url": "${HOOK}", **settings})
        office.catalog.reload_settings()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("HOOK", f"http://127.0.0.1:{server.server_port}/send?access_token=t0ken")
        state.use = use
        use()
        yield state
        server.shutdown()


def tell(office, message="Hello", key="key"):
    alerts.queue(office.catalog, key, "acme", "test", message)
    delivery.deliver(office.catalog)


def later(monkeypatch, **span):
    monkeypatch.setattr(delivery, "now", lambda: now() + timedelta(**span))


def sha256(key, message):
    return hmac.new(key.encode(), message, hashlib.sha256)


def test_each_key_is_posted_once_however_many_ask(office, hook):
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda number: tell(office, key=str(number % 2)), range(12)))
    assert len(hook.heard) == len({each.body["id"] for each in hook.heard}) == 2
    assert hook.heard[0].body.items() >= {"kind": "test", "tenant": "acme", "message": "Hello"}.items()


def test_plain_json_is_signed(office, hook):
    hook.use(secret="s3cret")
    tell(office, "你好")
    (heard,) = hook.heard
    assert heard.headers["X-Ragtrail-Signature"] == "sha256=" + sha256("s3cret", heard.raw).hexdigest()


def test_slack_gets_text_that_stays_text(office, hook):
    hook.use(format="slack")
    tell(office, "<!channel> R&D")
    assert hook.heard[0].body == {"text": "ragtrail (acme): &lt;!channel&gt; R&amp;D", "mrkdwn": False}


def test_feishu_is_signed_in_the_body(office, hook):
    hook.use(format="feishu", secret="s3cret")
    tell(office, '<at user_id="all"></at>')
    body = hook.heard[0].body
    assert abs(int(body["timestamp"]) - time.time()) < 3600
    assert base64.b64decode(body["sign"]) == sha256(f"{body['timestamp']}\ns3cret", b"").digest()
    assert body["msg_type"] == "text"
    assert "<at" not in body["content"]["text"]


def test_dingtalk_gets_under_20_messages_in_any_minute_from_all_processes(office, hook, monkeypatch):
    hook.use(format="dingtalk")
    started, heard = now(), []
    with ragtrail.open(office.home) as other:
        for second, count in [(0, 1), (58, 30), (62, 0), (80, 0), (140, 0)]:
            monkeypatch.setattr(rates, "now", lambda second=second: started + timedelta(seconds=second))
            for number in range(count):
                alerts.queue(office.catalog, f"{second} {number}", "acme", "test", f"{second} {number}")
            for catalog in (office.catalog, other.parts.catalog) * 2:
                delivery.deliver(catalog)
            heard.append(len(hook.heard))
            if second == 62:
                assert office.catalog.alert_queued.is_set()
                assert "12 messages wait for the webhook: DingTalk takes" in office.json("status")["notices"][0]
    assert heard == [1, 19, 19, 20, 31] and len({each.raw for each in hook.heard}) == 31


def test_dingtalk_is_signed_in_the_url(office, hook):
    hook.use(format="dingtalk", secret="SECret")
    tell(office)
    query = hook.heard[0].query
    assert abs(int(query["timestamp"]) / 1000 - time.time()) < 3600
    assert base64.b64decode(query["sign"]) == sha256("SECret", f"{query['timestamp']}\nSECret".encode()).digest()
    assert query["access_token"] == "t0ken"
    assert hook.heard[0].body == {"msgtype": "text", "text": {"content": "ragtrail (acme): Hello"}}


@pytest.mark.parametrize(
    ("form", "status", "reply", "cause"),
    [
        ("json", 503, {}, "503"),
        ("feishu", 200, {"code": 19021}, "19021"),
        ("dingtalk", 200, {"errcode": 310000}, "310000"),
    ],
)
def test_a_refused_message_is_listed_and_tried_again_later(
    office, hook, monkeypatch, caplog, form, status, reply, cause
):
    hook.use(format=form)
    hook.status, hook.reply = status, reply
    tell(office)
    delivery.deliver(office.catalog)
    assert len(hook.heard) == 1
    assert cause in office.json("status")["notices"][0]
    assert "t0ken" not in caplog.text
    assert not office.files_holding("t0ken")
    hook.status, hook.reply = 200, {"code": 0, "errcode": 0}
    for hours in (1, 3):
        later(monkeypatch, hours=hours)
        delivery.deliver(office.catalog)
    assert len(hook.heard) == 2
    assert office.json("status")["notices"] == []


def test_a_missing_variable_raises_nothing_and_loses_nothing(office, hook, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.delenv("HOOK")
        tell(office)
    assert "HOOK" in caplog.text
    later(monkeypatch, minutes=2)
    delivery.deliver(office.catalog)
    assert len(hook.heard) == 1


@pytest.mark.parametrize("way", ["ask", "ask_in_group"])
def test_what_an_answer_queues_is_posted_before_it_returns_even_if_it_fails(office, hook, monkeypatch, way):
    def ask(*_, **__):
        alerts.queue(base.parts.catalog, "key", "acme", "budget", "Used up")
        assert hook.heard == []
        raise UnavailableError("No model.")

    monkeypatch.setattr(Answerer, "ask", ask)
    with ragtrail.open(office.home) as base:
        with pytest.raises(UnavailableError):
            getattr(base.as_user("bo", tenant="acme"), way)("When is lunch?")
        assert [each.body["message"] for each in hook.heard] == ["Used up"]


def test_what_the_upkeep_after_a_sync_queues_is_posted_without_the_api(office, hook, monkeypatch):
    monkeypatch.setattr(interrupted, "finish", lambda catalog, _: alerts.queue(catalog, "key", "acme", "test", "Late"))
    with syncing.running(office.catalog, office.base.projection, "docs", "dagster"):
        pass
    assert [each.body["message"] for each in hook.heard] == ["Late"]


def test_what_is_left_in_the_outbox_is_posted_on_closing(office, hook):
    with ragtrail.open(office.home) as base:
        alerts.queue(base.parts.catalog, "key", "acme", "budget", "Used up")
    assert len(hook.heard) == 1


def test_a_failing_source_is_one_incident_until_it_recovers(office, hook):
    for incident in (1, 2):
        office.write("docs/a.md", "Lunch is at noon.")
        office.sync()
        assert office.run("status", "--check").status == 0
        shutil.rmtree(office.home / "docs")
        assert [office.run("sync").status for _ in range(2)] == [1, 1]
        assert [each.body["kind"] for each in hook.heard] == ["sync_failed"] * incident
        assert office.run("status", "--check").status == 1
    assert "cannot list the folder ./docs" in hook.heard[0].body["message"]


def test_a_stale_source_is_told_once_and_fails_the_check(office, hook):
    assert "docs (not synced)" in office.run("status", "--check").err
    office.sync()
    with office.catalog.write() as db:
        db.execute(sa.update(sources).values(last_success=now() - timedelta(hours=25)))
    for _ in range(2):
        delivery.announce(office.catalog)
    assert [each.body["kind"] for each in hook.heard] == ["source_stale"]
    outcome = office.run("status", "--check", "--json")
    assert (outcome.status, outcome.json["ok"], office.run("status").status) == (1, False, 0)


def test_only_the_operator_hears_of_a_source_that_left(office):
    office.write("docs/a.md", "Lunch is at noon.")
    office.sync()
    office.configure(sources={})
    assert "'docs'" in office.json("status")["notices"][0]
    assert office.json("status", "--as", "bo")["notices"] == []
