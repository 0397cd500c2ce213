"""What a bot does with a message, whatever its channel."""

import logging
import re
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import NamedTuple

from ragtrail.api.client import Client
from ragtrail.api.hosting.channels import OLDEST_MESSAGE, ChannelHost, ChannelSettings, Known, Platform
from ragtrail.channels import messages
from ragtrail.channels.messages import Message, Read, Reply
from ragtrail.channels.wording import as_text
from ragtrail.common.errors import RateLimitedError, UnavailableError, UsageError, describe, logging_failure
from ragtrail.common.text.characters import is_chinese
from ragtrail.results.governance.audit import Verdict
from ragtrail.results.questions import Answer

_PHRASES = {
    "unknown": (
        "I do not know you yet. Ask the operator to add your id: {id}",
        "我还不认识您，请让管理员添加您的 ID：{id}",
    ),
    "no id": (
        "I do not know you. If you work here, ask the operator to check `corp_id` and that the bot is published.",
        "我不认识您。如果您是本单位成员，请让管理员检查 corp_id，并确认机器人已发布。",
    ),
    "no text": ("Send me a question as text.", "请用文字向我提问。"),
    "fresh": ("This is a new conversation.", "已开始新的对话。"),
    "public": (
        "In a group I use only what everyone may read. Ask me in a private chat for more.",
        "在群里我只使用全员可见的内容，其他问题请私聊我。",
    ),
    "outsiders": (
        "People from another organisation may be reading here. Ask me in a private chat.",
        "这里可能有其他组织的成员，请私聊我。",
    ),
    "in review": (
        "This is in the review queue as {id}. Ask me in a private chat for more.",
        "此操作在审核队列中，编号 {id}。详情请私聊我。",
    ),
    "rated": ("Thank you. Your rating of my last answer is recorded.", "谢谢，已记录您对上一条回答的评价。"),
    "unrated": ("I have given you no answer here to rate.", "这里还没有可供您评价的回答。"),
    "busy": ("I am busy; ask again in a moment.", "我现在很忙，请稍后再问。"),
    "failed": ("Something went wrong; the operator can see why in the log.", "出错了，管理员可以在日志中查看原因。"),
}
# Slack keeps a message that starts with a slash for itself.
_NEW = re.compile(r"[/!！](?:new|新对话)", re.IGNORECASE)
_RATINGS: dict[Verdict, re.Pattern[str]] = {
    "good": re.compile(r"(?:[/!！](?:good\b|有用)|👍\W*$)[\s:：,，]*(.*)", re.IGNORECASE | re.DOTALL),
    "bad": re.compile(r"(?:[/!！](?:bad\b|没用)|👎\W*$)[\s:：,，]*(.*)", re.IGNORECASE | re.DOTALL),
}


class Received(NamedTuple):
    message: Message
    user: Known | None


@dataclass(frozen=True, slots=True)
class Bot:
    """Its methods run after the platform has its acknowledgement, so a failure can only be logged."""

    host: ChannelHost
    platform: Platform
    settings: ChannelSettings

    def answer(self, read: Read) -> None:
        if received := self.receive(read):
            self.reply(received)

    def receive(self, read: Read) -> Received | None:
        """None for what needs no reply."""
        with self._logging_failure():
            if (message := read()) and self._is_new(message):
                return Received(message, self.host.user(self.platform, self.settings.tenant, message.sender))
        return None

    def reply(self, received: Received) -> None:
        self._handle(received, self._response)

    def turn_away(self, received: Received) -> None:
        """For when the queue is full: not every platform would deliver the message again."""
        self._handle(received, lambda _, message: _say("busy", message))

    def _handle(self, received: Received, respond: Callable[[Client, Message], Reply]) -> None:
        message, known = received
        with self._logging_failure():
            if known:
                reply = replace(respond(known.client, message), to=known.id)
            else:
                reply = _say("unknown", message, id=message.sender[0]) if message.sender else _say("no id", message)
            for part in messages.load(self.platform, self.settings).split(reply.text):
                _post(message, replace(reply, text=part))

    def _logging_failure(self) -> AbstractContextManager[None]:
        return logging_failure(f"A message on {self.platform} got no reply. %s", logging.ERROR)

    def _is_new(self, message: Message) -> bool:
        if time.time() - message.sent > OLDEST_MESSAGE.total_seconds():
            raise UsageError("It is more than a day old.")
        if not self.host.is_first_delivery(self.platform, message.id):
            return False
        if message.most_an_hour and not self.host.may_reply(self.platform, message.sender, message.most_an_hour):
            raise UsageError(f"Its sender has had {message.most_an_hour} replies within an hour.")
        return True

    def _response(self, client: Client, message: Message) -> Reply:
        if message.audience == "outsiders":
            return _say("outsiders", message)
        if not message.text:
            return _say("no text", message)
        try:
            ask = self._in_private if message.audience == "asker" else self._in_group
            return self._command(client, message) or ask(client, message)
        except (UsageError, RateLimitedError) as error:
            return Reply(str(error))
        except Exception as error:
            logging.getLogger("ragtrail").error("A message on %s got no answer. %s", self.platform, describe(error))
            return _say("failed", message)

    def _command(self, client: Client, message: Message) -> Reply | None:
        if _NEW.fullmatch(message.text):
            client.end_chat(self.platform, place=message.place)
            return _say("fresh", message)
        for verdict, command in _RATINGS.items():
            if given := command.match(message.text):
                rated = client.rate_in_chat(self.platform, verdict, given[1], place=message.place)
                return _say("rated" if rated else "unrated", message)
        return None

    def _in_private(self, client: Client, message: Message) -> Reply:
        return _told(client, client.ask_in_private(self.platform, message.text, place=message.place), message)

    def _in_group(self, client: Client, message: Message) -> Reply:
        given = client.ask_in_group(
            message.text, platform=self.platform, place=message.place, is_thread=message.is_thread
        )
        if given.approval:
            return _say("in review", message, id=given.approval)
        if given.answer is None:
            return _say("public", message)
        reply = _told(client, given.answer, message)
        if given.answer.status == "refused":
            return replace(reply, text=f"{reply.text}\n\n{_say('public', message).text}")
        return reply


def _told(client: Client, answer: Answer, message: Message) -> Reply:
    links = [each.url for each in [*answer.citations, *answer.closest] if each.url]
    return Reply(as_text(answer, message.text, client.me().names), links)


def _say(phrase: str, message: Message, **values: str) -> Reply:
    """A message without letters shows no language, so it gets both."""
    has_letters = any(map(str.isalpha, message.text))
    forms = [_PHRASES[phrase][is_chinese(message.text)]] if has_letters else _PHRASES[phrase]
    return Reply("\n".join(forms).format(**values))


def _post(message: Message, reply: Reply) -> None:
    """A reply that comes twice does less harm than one that is lost."""
    from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

    unavailable, pauses = retry_if_exception_type(UnavailableError), wait_exponential(exp_base=4)  # 1 s, then 4 s
    Retrying(retry=unavailable, wait=pauses, stop=stop_after_attempt(3), reraise=True)(message.reply, reply)
