"""What a chat bot does with a message, whatever its platform."""

import json
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import httpx

from ragtrail.api.client import Client
from ragtrail.api.hosting import Host, Platform
from ragtrail.channels.wording import as_text
from ragtrail.common.errors import RateLimitedError, UnauthenticatedError, UnavailableError, UsageError, describe
from ragtrail.common.text.characters import is_chinese

_PHRASES = {
    "unknown": (
        "I do not know you yet. Ask the operator to add your id: {id}",
        "我还不认识您，请让管理员添加您的 ID：{id}",
    ),
    "no text": ("Send me a question as text.", "请用文字向我提问。"),
    "fresh": ("This is a new conversation.", "已开始新的对话。"),
    "public": (
        "In a group I use only what everyone may read. Ask me in a private chat for more.",
        "在群里我只使用全员可见的内容，其他问题请私聊我。",
    ),
    "in review": (
        "This is in the review queue as {id}. Ask me in a private chat for more.",
        "此操作在审核队列中，编号 {id}。详情请私聊我。",
    ),
    "failed": ("Something went wrong; the operator can see why in the log.", "出错了，管理员可以在日志中查看原因。"),
}
_NEW_CONVERSATION = {"/new", "/新对话"}
_MOST_BYTES = 18_000  # DingTalk takes a body of 20,000, and Feishu a post of 30 KB
_AROUND_A_LINE = 48  # bytes; in a post, each line is an object
_LONGEST_LINE = 1_200  # characters; that many fit however they are escaped


class NotGenuineError(UnauthenticatedError):
    def __init__(self) -> None:
        super().__init__("The request is not signed by the platform, or is too old; check the bot's secret.")


@dataclass(frozen=True, slots=True)
class Message:
    """A message that its platform has signed."""

    platform: Platform
    tenant: str | None
    id: str
    sender: tuple[str, ...] = field(repr=False)  # each id by which the platform knows them
    is_private: bool
    text: str = field(repr=False)
    reply: Callable[[str], None]


def handle(host: Host, read: Callable[[], Message | None]) -> None:
    """Runs after the platform has its acknowledgement, so a failure can only be logged."""
    try:
        if (message := read()) and host.is_first_delivery(message.platform, message.id):
            for part in parts(_response(host, message)):
                _post(message, part)
    except Exception as error:
        logging.getLogger("ragtrail").error("A chat message got no reply. %s", describe(error))


def parts(text: str) -> Iterator[str]:
    """A platform refuses a long message whole, so the text goes in as many as it needs."""
    pieces = (
        line[start : start + _LONGEST_LINE]
        for line in text.splitlines(keepends=True)
        for start in range(0, len(line), _LONGEST_LINE)
    )
    part, size = "", 0
    for piece in pieces:
        needed = len(json.dumps(json.dumps(piece))) + _AROUND_A_LINE  # a post is JSON within JSON
        if size + needed > _MOST_BYTES:
            yield part
            part, size = "", 0
        part, size = part + piece, size + needed
    if part.strip():
        yield part


def _post(message: Message, text: str) -> None:
    """A reply that comes twice does less harm than one that is lost."""
    from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

    unavailable, pauses = retry_if_exception_type(UnavailableError), wait_exponential(exp_base=4)  # 1 s, then 4 s
    Retrying(retry=unavailable, wait=pauses, stop=stop_after_attempt(3), reraise=True)(message.reply, text)


def _response(host: Host, message: Message) -> str:
    if (client := host.as_chat_user(message.platform, message.tenant, message.sender)) is None:
        return _say("unknown", message, id=next(iter(message.sender), "-"))
    if not message.text:
        return _say("no text", message)
    try:
        return (_in_private if message.is_private else _in_group)(client, message)
    except Exception as error:
        if isinstance(error, UsageError | RateLimitedError):
            return str(error)
        logging.getLogger("ragtrail").error("A chat message got no answer. %s", describe(error))
        return _say("failed", message)


def _in_private(client: Client, message: Message) -> str:
    if message.text.lower() in _NEW_CONVERSATION:
        client.end_private_chat(message.platform)
        return _say("fresh", message)
    return as_text(client.ask_in_private(message.platform, message.text), message.text)


def _in_group(client: Client, message: Message) -> str:
    reply = client.ask_in_group(message.text, platform=message.platform)
    if reply.approval:
        return _say("in review", message, id=reply.approval)
    if reply.answer is None:
        return _say("public", message)
    text = as_text(reply.answer, message.text)
    return f"{text}\n\n{_say('public', message)}" if reply.answer.status == "refused" else text


def _say(phrase: str, message: Message, **values: str) -> str:
    """A message without text shows no language, so it gets both."""
    forms = [_PHRASES[phrase][is_chinese(message.text)]] if message.text else _PHRASES[phrase]
    return "\n".join(forms).format(**values)


def call(platform: str, method: str, url: str, *, code: str | None = None, **request: Any) -> dict[str, Any]:
    """A platform's JSON, whose field `code` is 0 on success. Errors leave out the address, which may hold a secret."""
    try:
        result: dict[str, Any] = dict(httpx.request(method, url, timeout=15, **request).json())
        status = int(result[code]) if code else 0
    except (httpx.HTTPError, ValueError, KeyError, TypeError) as error:
        raise UnavailableError(
            f"{platform} gave no usable reply ({type(error).__name__}); check the network."
        ) from None
    if status:
        raise UnavailableError(f"{platform} refused with code {status}; check the bot's secret and permissions.")
    return result
