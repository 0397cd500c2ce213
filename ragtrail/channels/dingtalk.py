"""DingTalk: signed callbacks in, replies to the conversation's webhook and notices through the open API out."""

import hmac
import json
import re
import time
from base64 import b64encode
from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any

from ragtrail.api.hosting import DingTalk
from ragtrail.channels import bots
from ragtrail.common.environment import expand
from ragtrail.common.errors import UnavailableError, UsageError

_OLDEST_SIGNATURE_MS = 3_600_000
_TOKEN_SECONDS = 1800  # of the two hours that one lasts


def verified(settings: DingTalk, headers: Mapping[str, str], body: bytes) -> bots.Message:
    secret, stamp = expand(settings.app_secret), headers.get("timestamp", "")
    signature = b64encode(hmac.digest(secret.encode(), f"{stamp}\n{secret}".encode(), "sha256"))
    is_recent = re.fullmatch("[0-9]{1,16}", stamp) and abs(time.time() * 1000 - int(stamp)) <= _OLDEST_SIGNATURE_MS
    if not (secret and is_recent and hmac.compare_digest(signature, headers.get("sign", "").encode())):
        raise bots.NotGenuineError
    try:
        return _message(settings, json.loads(body))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise UsageError("The body is not a DingTalk robot message.") from None


def _message(settings: DingTalk, sent: dict[str, Any]) -> bots.Message:
    # The signature does not cover the body, so the address in it cannot be taken on trust.
    webhook = sent["sessionWebhook"]
    if not webhook.startswith(tuple(f"{each.rstrip('/')}/" for each in settings.reply_to)):
        raise UsageError("The reply address is not DingTalk's; see channels.dingtalk.reply_to.")
    # A staff id is unique only within one company, and a group may hold guests from another.
    staff_id = sent.get("senderStaffId") if sent.get("senderCorpId") == settings.corp_id else None
    sender, is_private = (str(staff_id),) if staff_id else (), sent["conversationType"] == "1"
    reply = partial(_reply, webhook, () if is_private else sender)
    return bots.Message("dingtalk", settings.tenant, str(sent["msgId"]), sender, is_private, _text(sent).strip(), reply)


def _text(sent: dict[str, Any]) -> str:
    if sent["msgtype"] == "richText":
        return "".join(part.get("text", "") for part in sent["content"]["richText"])
    return str(sent["text"]["content"]) if sent["msgtype"] == "text" else ""


def _reply(webhook: str, mentioned: tuple[str, ...], text: str) -> None:
    body = {"msgtype": "text", "text": {"content": text}, "at": {"atUserIds": mentioned}}
    bots.call("DingTalk", "POST", webhook, code="errcode", json=body)


def write_to(settings: DingTalk, person: str, text: str, _: str) -> None:
    """A private message. A conversation's webhook expires within hours, so this goes through the open API."""
    if not settings.app_key:
        raise UsageError("DingTalk's robot can only reply; set channels.dingtalk.app_key to the app's Client ID.")
    body = {"robotCode": settings.app_key, "userIds": [person], "msgKey": "sampleText"}
    body["msgParam"] = json.dumps({"content": text}, ensure_ascii=False)
    try:
        headers = {"x-acs-dingtalk-access-token": _token(settings, int(time.time() // _TOKEN_SECONDS))}
        sent = _call(settings, "robot/oToMessages/batchSend", body, "processQueryKey", headers)
    except UnavailableError:
        _token.cache_clear()  # it may have been withdrawn
        raise
    if sent.get("invalidStaffIdList") or sent.get("flowControlledStaffIdList"):
        raise UnavailableError("DingTalk does not know that person's id, or has had too many messages for them.")


@lru_cache(maxsize=1)
def _token(settings: DingTalk, _period: int) -> str:
    secret = {"appKey": settings.app_key, "appSecret": expand(settings.app_secret)}
    return str(_call(settings, "oauth2/accessToken", secret, "accessToken", {})["accessToken"])


def _call(settings: DingTalk, path: str, body: object, proof: str, headers: dict[str, str]) -> dict[str, Any]:
    """This API has no code for success, so the field `proof` stands for it."""
    result = bots.call("DingTalk", "POST", f"{settings.api.rstrip('/')}/v1.0/{path}", json=body, headers=headers)
    if proof not in result:
        raise UnavailableError("DingTalk refused; check the app's key, its secret and its permission to send messages.")
    return result
