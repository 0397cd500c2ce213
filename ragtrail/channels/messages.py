"""What every channel has in common. One joins with a `Channel`, a line in `load`, and the contract suite."""

import json
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from importlib import import_module
from typing import Literal, Protocol

from ragtrail.api.hosting.channels import ChannelSettings, Platform
from ragtrail.common.errors import UsageError, install_hint

#: Each channel's module and class, and the extra that it needs.
_CHANNELS: dict[Platform, tuple[str, str, str]] = {
    "feishu": ("chat.feishu", "Feishu", "chat"),
    "dingtalk": ("chat.dingtalk", "DingTalk", "chat"),
    "slack": ("chat.slack", "Slack", "chat"),
    "mail": ("mail.mailbox", "Mailbox", "imap"),
}
_MOST_BYTES = 18_000  # DingTalk takes a body of 20,000, and Feishu a post of 30 KB
_AROUND_A_LINE = 48  # bytes; in a post, each line is an object
_LONGEST_LINE = 1_200  # characters; that many fit however they are escaped


@dataclass(frozen=True, slots=True)
class Reply:
    text: str = field(repr=False)
    links: Sequence[str] = field(default=(), repr=False)  # the only addresses in the text that may become links
    to: str | None = field(default=None, repr=False)  # the person's id as ragtrail.yaml has it; none for a stranger


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    """A message whose sender the platform vouches for."""

    id: str  # the same in a redelivery
    sent: float  # seconds since 1970
    sender: tuple[str, ...] = field(repr=False)  # each id by which the platform knows them
    text: str = field(repr=False)
    reply: Callable[[Reply], None]
    audience: Literal["asker", "group", "outsiders"] = "asker"
    place: str = field(default="", repr=False)  # the group or thread; none in a private chat that has no threads
    is_thread: bool = False
    most_an_hour: int | None = None  # replies to this sender, where that may be a machine which answers back


#: Gives None for what needs no reply. It may call the platform, so it runs after the acknowledgement.
Read = Callable[[], Message | None]


@dataclass(frozen=True, slots=True)
class Line:
    """What a listening channel has of the server."""

    stopped: threading.Event
    connected: Callable[[], None]
    queue: Callable[[Read], None]  # returns at once
    answer: Callable[[Read], None]  # returns when the reply has gone


class Channel(Protocol):
    def listen(self, line: Line) -> None:
        """Hold one connection, until the line is stopped or the platform asks for a new one."""

    def split(self, text: str) -> Iterator[str]:
        """A platform refuses a long message whole, so the text goes in as many as it needs."""

    def write(self, notice: Reply, key: str) -> None:
        """A private message. The platform may drop a repeat by its key."""


@lru_cache(maxsize=len(_CHANNELS))
def load(platform: Platform, settings: ChannelSettings) -> Channel:
    """The same one for the same settings, since it holds the platform's token."""
    module, name, extra = _CHANNELS[platform]
    try:
        channel: Channel = getattr(import_module(f"ragtrail.channels.{module}"), name)(settings)
    except ModuleNotFoundError:
        raise UsageError(f"It needs the `{extra}` extra: {install_hint(extra)}.") from None
    return channel


def _bytes_in_a_post(line: str) -> int:
    return len(json.dumps(json.dumps(line))) + _AROUND_A_LINE  # a post is JSON within JSON


def parts(text: str, most: int = _MOST_BYTES, size_of: Callable[[str], int] = _bytes_in_a_post) -> Iterator[str]:
    """Cut between lines where it can."""
    pieces = (
        line[start : start + _LONGEST_LINE]
        for line in text.splitlines(keepends=True)
        for start in range(0, len(line), _LONGEST_LINE)
    )
    part, size = "", 0
    for piece in pieces:
        if size + (needed := size_of(piece)) > most:
            if part.strip():
                yield part
            part, size = "", 0
        part, size = part + piece, size + needed
    if part.strip():
        yield part
