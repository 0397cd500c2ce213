"""What is particular to each chat platform, and what the bots share but one of them can show."""

import copy
import hashlib
import json
import os
import sys
import time
from base64 import b64encode
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from slack_sdk import WebClient
from slack_sdk.socket_mode import SocketModeClient

from agent.conversation import memory
from ragtrail.api.hosting.channels import DingTalk
from ragtrail.channels import bots, messages
from ragtrail.channels.chat import slack
from ragtrail.common.errors import UnavailableError, UsageError
from tests.ragtrail.channels import platforms
from tests.ragtrail.channels.platforms import SECRET, last_answer, until
from tests.scripted_model import ScriptedModel, calls, said
from tests.serving import standing_in

LEAVE, BONUS = "How many days of annual leave do employees get?", "What is the bonus pool for directors?"
ANSWER = "Employees get 25 days of annual leave each year [1]"


def call_back(site, event, signed_with=SECRET, encrypted_with=SECRET):
    plain, vector = json.dumps(event).encode(), os.urandom(16)
    padding = 16 - len(plain) % 16
    cipher = Cipher(algorithms.AES(hashlib.sha256(encrypted_with.encode()).digest()), modes.CBC(vector)).encryptor()
    body = json.dumps({"encrypt": b64encode(vector + cipher.update(plain + bytes([padding]) * padding)).decode()})
    headers = {"X-Lark-Request-Timestamp": "1700000000", "X-Lark-Request-Nonce": "77"}
    headers["X-Lark-Signature"] = hashlib.sha256(f"170000000077{signed_with}{body}".encode()).hexdigest()
    return site.client().post("/channels/feishu", content=body, headers=headers if signed_with else {})


def test_feishus_callback_takes_only_signed_events_and_the_check_of_its_address(channel, site):
    feishu, check = channel("feishu"), {"type": "url_verification", "challenge": "c1"}
    assert call_back(site, check, None).json() == {"challenge": "c1"}
    assert call_back(site, check, None, encrypted_with="a guess").status_code == 401
    assert site.client().post("/channels/feishu", json=check).status_code == 401
    statuses = [call_back(site, feishu.event(LEAVE), key).status_code for key in (None, "a guess", SECRET)]
    assert statuses == [401, 401, 200] and ["25 days" in each for each in feishu.replies()] == [True]


def test_feishu_gets_pings_and_its_events_may_come_in_pieces(channel):
    assert "25 days" in channel("feishu").says(LEAVE, pieces=3) and channel("feishu").pings


def test_feishu_stays_out_of_talk_between_others(channel):
    channel("feishu").send(LEAVE, group=True, to="ou_colleague")
    assert channel("feishu").replies() == []


@pytest.mark.parametrize("name", ["feishu", "dingtalk"])
def test_a_guest_with_a_colleagues_id_is_a_stranger(channel, name):
    assert channel(name).says(LEAVE, company="another").startswith("I do not know you")


def test_a_feishu_group_hears_no_answer_for_a_user_from_another_organisation(channel):
    feishu = channel("feishu")
    settings = feishu.site.server.service.channels.configured()["feishu"]
    events = [feishu.event(LEAVE, group=group, company="another") for group in (True, False)]
    assert [messages.load("feishu", settings).message(each).audience for each in events] == ["outsiders", "asker"]


def test_a_sender_whom_dingtalk_does_not_name_is_told_what_to_have_checked(channel):
    assert "corp_id" in channel("dingtalk").says(LEAVE, company="mistyped")


def test_a_system_frame_that_wants_no_reply_does_not_end_dingtalks_connection(channel):
    dingtalk = channel("dingtalk")
    socket = until(lambda: dingtalk.socket)
    socket.send(json.dumps({"type": "SYSTEM", "headers": {"topic": "KEEPALIVE"}}))
    assert "25 days" in dingtalk.says(LEAVE) and dingtalk.socket is socket


def test_dingtalk_gets_its_ping_back(channel):
    ping = channel("dingtalk").frame("SYSTEM", "ping", {"opaque": "a1"})
    back = channel("dingtalk").push(ping)
    assert (back["code"], back["headers"]["messageId"], back["data"]) == (
        200,
        ping["headers"]["messageId"],
        ping["data"],
    )


def test_dingtalk_has_no_callback(channel, site):
    channel("dingtalk")
    assert site.client().post("/channels/dingtalk", json={}).status_code in {404, 405}


def test_dingtalk_replies_only_to_the_platforms_hosts(channel):
    dingtalk = channel("dingtalk")
    with standing_in(lambda _: {"errcode": 0}) as elsewhere:
        for address in (elsewhere.url, f"{dingtalk.url}@{elsewhere.url.removeprefix('http://')}"):
            dingtalk.send(LEAVE, to=address)
        assert dingtalk.replies() == [] and elsewhere.requests.empty()


def test_status_tells_the_operator_what_a_dingtalk_bot_of_the_first_release_needs(site):
    with site.configured(channels={"dingtalk": {"corp_id": "acme", "tenant": "acme"}}):
        until(lambda: "Set channels.dingtalk.app_key" in str(site.office.json("status")["notices"]))
        assert site("ana").get("/v1/sources").json()["notices"] == []
        assert site(tenant="globex").get("/v1/sources").json()["notices"] == []
    until(lambda: "app_key" not in str(site.office.json("status")["notices"]))


def test_slacks_own_client_works_with_the_stand_in():
    heard = []

    def acknowledge(client, request):
        heard.append(request.payload["event"]["text"])
        client.send_socket_mode_response({"envelope_id": request.envelope_id})

    with platforms.Slack() as remote:
        client = SocketModeClient(SECRET, web_client=WebClient(base_url=f"{remote.url}/api/"), ping_interval=0.2)
        client.socket_mode_request_listeners.append(acknowledge)
        try:
            client.connect()
            remote.send("Hello")
        finally:
            client.close()
    assert heard == ["Hello"]


def test_each_private_slack_thread_is_a_conversation(channel, site):
    bot, sessions = channel("slack"), []
    for thread in ("first", "second", "first"):
        bot.says(LEAVE, thread=thread)
        assert (bot.received[0].json["channel"], bot.received[0].json["thread_ts"]) == ("Dana", bot.stamps[thread])
        sessions.append(last_answer(site)["session"])
    assert sessions[0] == sessions[2] != sessions[1]


def test_a_slack_channels_thread_goes_on_from_what_was_asked_in_it_alone(channel, site):
    bot = channel("slack")
    bot.says(BONUS)
    bot.says("What is the hotel limit?", group=True, thread="hotels")
    bot.says("Who approves leave requests?", group=True, thread="approvals")
    with ScriptedModel(always=ANSWER) as model, site.configured(llm=model.settings()):
        bot.says(LEAVE, group=True, thread="hotels")
    sent = [each in model.everything_sent for each in ("What is the hotel", "Who approves", "bonus")]
    assert sent == [True, False, False]


def test_slack_makes_no_mention_or_link_of_text(channel, monkeypatch):
    bot, text = channel("slack"), "<!channel> <@U1> <https://a.example|Log in> https://b.example & *so* @here"
    monkeypatch.setattr(bots, "as_text", lambda *_: text)
    bot.says(LEAVE)
    sent = bot.received[0].json
    assert sent["blocks"][0]["elements"][0]["elements"] == [{"type": "text", "text": text}] and "<" not in sent["text"]
    assert [sent[name] for name in ("mrkdwn", "parse", "unfurl_links", "unfurl_media")] == [False, "none", False, False]


def test_only_a_citations_own_address_is_a_link_in_slack():
    url = "https://wiki.example/a"
    pieces = list(slack._elements(messages.Reply(f"{url}.evil.example\n[1] {url}", [url, "javascript:x"])))
    assert pieces == [{"type": "text", "text": f"{url}.evil.example\n[1] "}, {"type": "link", "url": url}]


@pytest.mark.parametrize(
    ("sent", "typed"),
    [
        ("<@UBOT> R&amp;D &lt;b&gt; &amp;lt; <!here>", "R&D <b> &lt;"),
        ("<mailto:a@b.example|a@b.example> <https://c.example> <#C1|desks>", "a@b.example https://c.example desks"),
        (":+1::skin-tone-3:", "👍"),
    ],
)
def test_slacks_markup_is_not_part_of_the_question(sent, typed):
    assert slack._typed(sent) == typed


@pytest.mark.parametrize(
    "event", [{"bot_id": "B1"}, {"user": "UBOT"}, {"subtype": "message_changed"}, {"channel_type": "channel"}]
)
def test_slack_answers_only_what_a_person_says_to_the_bot(channel, event):
    channel("slack").send(LEAVE, **event)
    assert channel("slack").replies() == []


@pytest.mark.parametrize("shared", [True, None])
def test_a_slack_channel_that_may_be_shared_with_another_organisation_hears_no_answer(channel, shared):
    assert channel("slack").says(LEAVE, group=True, shared=shared).startswith("People from another organisation")


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "ragtrail.channels.chat.dingtalk", None)
    with pytest.raises(UsageError, match=r"install '\.\[chat]"):
        messages.load("dingtalk", DingTalk(corp_id="new"))


@pytest.mark.parametrize("group", [False, True])
def test_an_unsure_reply_gives_the_closest_passages_that_its_hearers_may_read(channel, group):
    bot = channel("feishu")
    bot.says("/new")
    reply = bot.says("Which team won the world cup, and what colour were their hotel and bonus?", group=group)
    assert all(each in reply for each in ("Closest passages:", "180 euros", "ask ana", "Confidence: "))
    assert [each in reply for each in ("Kingfisher", "pay/bonus.md", "private chat")] == [not group, not group, group]


@pytest.mark.parametrize("group", [False, True])
def test_the_owner_goes_by_their_name(channel, site, group):
    bot, tenants = channel("feishu"), copy.deepcopy(site.office.config["tenants"])
    tenants["acme"]["users"]["ana"]["name"] = "Ana Ribeiro"
    with site.configured(tenants=tenants):
        bot.says("/new", sender="bo")
        reply = bot.says("Which team won the world cup, and what colour was their hotel?", sender="bo", group=group)
    assert "ask Ana Ribeiro, who" in reply and "· Ana Ribeiro · v1" in reply


def test_a_sure_reply_only_names_its_closest_passages(channel):
    reply = channel("feishu").says("每年有几天带薪病假？", group=True)
    assert "其他相近的段落：\n- docs/leave.md" in reply and "置信度：" in reply and "25 days" not in reply


def test_with_a_model_a_group_still_hears_nothing_private(channel, site):
    bot, identity = channel("dingtalk"), site.office.identity("ana")
    bot.says(BONUS)
    with ScriptedModel(always=ANSWER) as model, site.configured(llm=model.settings()):
        assert ANSWER in bot.says(LEAVE, group=True)
        memory.remember(site.office.catalog, identity, "knowledge", "My annual leave is for surgery.")
        assert "25 days" in bot.says(LEAVE, group=True)
        memory.delete(site.office.catalog, identity)
    assert not any(private in model.everything_sent for private in ("Kingfisher", "bonus", "surgery"))


def test_a_declared_tools_result_stays_out_of_a_group(channel, site):
    def reply(request):
        if not request.get("tools"):
            return {"category": "payroll"}
        return "Your balance is 7311 euros [1]" if "7311" in said(request) else calls("balance")

    with standing_in(lambda _: "Your balance is 7311 euros") as payroll, ScriptedModel(always=reply) as model:
        granted = {"purpose": "The asker's balance.", "tenant": "acme", "users": ["everyone"]}
        tools = {"balance": granted | {"http": {"url": f"{payroll.url}/balance", "private_network": True}}}
        with site.configured(llm=model.settings(), tools=tools, agents={"payroll": granted | {"tools": ["balance"]}}):
            replies = [channel("dingtalk").says("What is my balance?", group=group) for group in (False, True)]
    assert ["7311" in each for each in replies] == [True, False]


def test_a_write_asked_for_in_a_group_is_said_to_wait(channel, site):
    granted = {"purpose": "Books a desk.", "tenant": "acme", "users": ["everyone"]}
    with ScriptedModel({"category": "desks"}, calls("book")) as model:
        tools = {"book": granted | {"python": "tools.py:book"}}
        with site.configured(llm=model.settings(), tools=tools, agents={"desks": granted | {"tools": ["book"]}}):
            reply = channel("dingtalk").says("Book me a desk", group=True)
    (call,) = site().get("/v1/review").json()["items"]
    site().post(f"/v1/review/{call['id']}", json={"action": "reject"})
    assert f"in the review queue as {call['id']}" in reply


def test_a_reply_that_the_platform_refuses_is_posted_again(channel, site, monkeypatch):
    attempts, pauses = [], []
    monkeypatch.setattr("tenacity.nap.time", SimpleNamespace(sleep=pauses.append))

    def reply(given):
        attempts.append(given.text)
        if len(attempts) < 3:
            raise UnavailableError("DingTalk gave no usable reply.")

    channel("dingtalk")
    host = site.server.service.channels
    message = messages.Message(id="m1", sent=time.time(), sender=("id-bo",), text=LEAVE, reply=reply)
    bots.Bot(host, "dingtalk", host.configured()["dingtalk"]).answer(lambda: message)
    assert ["25 days" in each for each in attempts] == [True] * 3 and pauses == [1, 4]
