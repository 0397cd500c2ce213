"""Feishu and Lark: encrypted, signed events in, replies through the open API out."""

import hashlib
import hmac
import json
import re
import time
from base64 import b64decode
from collections.abc import Mapping
from functools import cached_property, lru_cache, partial
from typing import Any
from urllib.parse import quote

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.padding import PKCS7

from ragtrail.api.hosting import OLDEST_MESSAGE, Feishu
from ragtrail.channels import bots
from ragtrail.common.environment import expand
from ragtrail.common.errors import UnavailableError

Json = dict[str, Any]
_MENTION = re.compile(r"@_(?:user_\d+|all)")


def verified(settings: Feishu, headers: Mapping[str, str], body: bytes) -> Json:
    """The event in a request. Only the check of the address comes unsigned, and it too must be encrypted."""
    key = expand(settings.encrypt_key)
    stamp = headers.get("x-lark-request-timestamp", "") + headers.get("x-lark-request-nonce", "")
    signature = hashlib.sha256((stamp + key).encode() + body).hexdigest()
    is_signed = hmac.compare_digest(signature.encode(), headers.get("x-lark-signature", "").encode())
    try:
        event = dict(json.loads(_decrypted(key, b64decode(json.loads(body)["encrypt"]))))
    except (ValueError, KeyError, TypeError, RecursionError):
        raise bots.NotGenuineError from None
    if not (key and (is_signed or event.get("type") == "url_verification")):
        raise bots.NotGenuineError
    return event


def _decrypted(key: str, data: bytes) -> bytes:
    cipher = Cipher(algorithms.AES(hashlib.sha256(key.encode()).digest()), modes.CBC(data[:16])).decryptor()
    unpadder = PKCS7(128).unpadder()
    return unpadder.update(cipher.update(data[16:]) + cipher.finalize()) + unpadder.finalize()


def message(settings: Feishu, event: Json) -> bots.Message | None:
    """None for an event that is not a person's recent message to this bot."""
    header, api = event.get("header", {}), _api(settings)
    if (header.get("event_type"), header.get("app_id")) != ("im.message.receive_v1", settings.app_id):
        return None
    sender, sent = event["event"]["sender"], event["event"]["message"]
    age = time.time() - int(header["create_time"]) / 1000
    if sender["sender_type"] != "user" or age > OLDEST_MESSAGE.total_seconds():
        return None
    is_private, mentions = sent["chat_type"] == "p2p", sent.get("mentions") or []
    others = {each["key"]: each["name"] for each in mentions if each["id"]["open_id"] != api.bot_id}
    if not is_private and len(others) == len(mentions):
        return None
    # A user_id is unique only within one company, and a group may hold guests from another.
    is_colleague = sender.get("tenant_key") == header.get("tenant_key")
    ids = (sender["sender_id"].get(kind) for kind in ("open_id", "union_id", *["user_id"] * is_colleague))
    text = _MENTION.sub(lambda match: others.get(match[0], ""), _text(sent)).strip()
    reply = partial(api.reply, sent["message_id"])
    return bots.Message(
        "feishu", settings.tenant, sent["message_id"], tuple(filter(None, ids)), is_private, text, reply
    )


def _text(sent: Json) -> str:
    """Pasted or formatted text arrives as a `post`."""
    if sent["message_type"] == "text":
        return str(json.loads(sent["content"])["text"])
    lines = json.loads(sent["content"])["content"] if sent["message_type"] == "post" else []
    return "\n".join("".join(part.get("text") or part.get("user_id") or "" for part in line) for line in lines)


def write_to(settings: Feishu, person: str, text: str, key: str) -> None:
    """A private message. Feishu drops a second one with the same key for an hour."""
    kind = {"ou_": "open_id", "on_": "union_id"}.get(person[:3], "user_id")
    _api(settings).post(f"im/v1/messages?receive_id_type={kind}", text, receive_id=person, uuid=key)


class _Api:
    def __init__(self, settings: Feishu) -> None:
        self._settings, self._token, self._renew_at = settings, "", 0.0

    @cached_property
    def bot_id(self) -> str:
        return str(self._call("GET", "bot/v3/info", headers=self._authorization())["bot"]["open_id"])

    def reply(self, message_id: str, text: str) -> None:
        self.post(f"im/v1/messages/{quote(message_id, '')}/reply", text)

    def post(self, path: str, text: str, **more: str) -> None:
        # In a `text` message, a document's <at> tags and links would take effect.
        post = {"zh_cn": {"content": [[{"tag": "text", "text": line}] for line in text.split("\n") if line]}}
        body = {"msg_type": "post", "content": json.dumps(post, ensure_ascii=False), **more}
        self._call("POST", path, headers=self._authorization(), json=body)

    def _authorization(self) -> dict[str, str]:
        if time.time() >= self._renew_at:
            secret = {"app_id": self._settings.app_id, "app_secret": expand(self._settings.app_secret)}
            granted = self._call("POST", "auth/v3/tenant_access_token/internal", json=secret)
            self._token, self._renew_at = granted["tenant_access_token"], time.time() + granted["expire"] / 2
        return {"Authorization": f"Bearer {self._token}"}

    def _call(self, method: str, path: str, **request: Any) -> Json:
        url = f"{self._settings.api.rstrip('/')}/open-apis/{path}"
        try:
            return bots.call("Feishu", method, url, code="code", **request)
        except UnavailableError:
            self._renew_at = 0  # the token may have been withdrawn
            raise


_api = lru_cache(maxsize=1)(_Api)
