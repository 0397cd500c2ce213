"""Sending notices through the bots. A channel joins with a function that writes to one person, and a line here."""

from collections.abc import Callable
from functools import partial

from ragtrail.api.hosting import Host
from ragtrail.channels import bots, dingtalk, feishu, notice_wording
from ragtrail.results.notices import Notice

#: Takes the person's id, the text, and a key by which the platform may drop a repeat.
Write = Callable[[str, str, str], None]


def deliver(host: Host) -> None:
    channels, writers = host.channels, dict[tuple[str | None, str], Write]()
    if channels.feishu:
        writers[channels.feishu.tenant, "feishu"] = partial(feishu.write_to, channels.feishu)
    if channels.dingtalk:
        writers[channels.dingtalk.tenant, "dingtalk"] = partial(dingtalk.write_to, channels.dingtalk)
    if writers:
        host.deliver_notices({key: partial(_send, write) for key, write in writers.items()})


def _send(write: Write, address: str, notice: Notice) -> None:
    for number, part in enumerate(bots.parts("\n".join(notice_wording.lines(notice)))):
        write(address, part, f"{notice.id}-{number}")
