"""Notices go to the chat in which the question was asked."""

import json
import threading

import pytest
import sqlalchemy as sa

from catalog.schema.base import now
from catalog.schema.notices import notices
from ragtrail.channels import notifying
from tests.ragtrail.channels.test_bots import SECRET, DingTalk, Feishu
from tests.serving import serving, standing_in

BIKES, QUESTION = "# Bicycles\n\nThe bicycle allowance is {} euros a year.\n", "What is the bicycle allowance?"
SUCCESS = {"code": 0, "errcode": 0, "tenant_access_token": "t-1", "expire": 7200, "bot": {"open_id": "bot"}}
SUCCESS |= {"accessToken": "t-2", "processQueryKey": "q"}


def notices_in(requests):
    """Who got what, by each platform's protocol."""
    for each in requests:
        if each.path == "/open-apis/im/v1/messages?receive_id_type=user_id":
            assert each.headers["Authorization"] == "Bearer t-1" and each.json["uuid"]
            yield each.json["receive_id"], str(json.loads(each.json["content"]))
        elif each.path == "/v1.0/robot/oToMessages/batchSend":
            assert (each.headers["x-acs-dingtalk-access-token"], each.json["robotCode"]) == ("t-2", "ding1")
            yield *each.json["userIds"], json.loads(each.json["msgParam"])["content"]


@pytest.mark.parametrize("platform", [Feishu, DingTalk])
def test_a_notice_is_sent_once_to_those_who_may_still_read_it(office, monkeypatch, platform):
    reply = dict(SUCCESS)
    for name in ("FEISHU_APP_SECRET", "FEISHU_ENCRYPT_KEY", "DINGTALK_APP_SECRET"):
        monkeypatch.setenv(name, SECRET)
    for name, user in office.config["tenants"]["acme"]["users"].items():
        user |= {"feishu": f"id-{name}", "dingtalk": f"id-{name}"}
    deliver = notifying.deliver
    monkeypatch.setattr(notifying, "deliver", lambda _: None)
    with standing_in(lambda _: reply) as remote, serving(office) as site:
        dingtalk = {"corp_id": "acme", "app_key": "ding1", "reply_to": remote.url, "api": remote.url}
        office.configure(channels={"feishu": {"app_id": "cli_1", "api": remote.url}, "dingtalk": dingtalk})
        office.write("docs/bikes.md", BIKES.format(300))
        office.sync()
        bot, host = platform(site, remote), site.server.service.host
        assert "300" in bot.says(QUESTION, sender="bo", group=True) and "300" in bot.says(QUESTION, sender="cy")
        office.ask(QUESTION, "ana")
        office.write("docs/bikes.md", BIKES.format(450))
        office.sync()

        def received():
            return list(notices_in(remote.requests.get() for _ in range(remote.requests.qsize())))

        reply.clear()
        reply["code"] = 99
        deliver(host)
        assert "2 notices" in office.json("status")["notices"][0]
        received()
        reply.update(SUCCESS)
        deliver(host)
        assert received() == []  # the next try is not due yet

        office.source("docs", readers=["user:ana", "user:bo"])
        with office.catalog.write() as db:
            db.execute(sa.update(notices).where(notices.c.due.is_not(None)).values(due=now()))
        servers = [threading.Thread(target=deliver, args=[host]) for _ in range(3)]
        for step in (threading.Thread.start, threading.Thread.join):
            list(map(step, servers))
        deliver(host)
        ((person, text),) = received()
        assert person == "id-bo" and all(each in text for each in ("has changed", "300 euros", "450 euros"))
        assert office.json("status")["notices"] == []

        monkeypatch.setattr(notifying, "deliver", deliver)
        office.write("docs/bikes.md", BIKES.format(500))
        office.sync()
        _, text = next(notices_in(iter(lambda: remote.requests.get(timeout=30), None)))
        assert "500 euros" in text
