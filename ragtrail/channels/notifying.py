"""Sending notices through the channels."""

from functools import partial

from ragtrail.api.hosting.channels import ChannelHost, ChannelSettings, Platform
from ragtrail.channels import messages, notice_wording
from ragtrail.results.owners.notices import Notice


def deliver(host: ChannelHost) -> None:
    if configured := host.configured():
        host.deliver_notices({(each.tenant, name): partial(_send, name, each) for name, each in configured.items()})


def _send(platform: Platform, settings: ChannelSettings, address: str, notice: Notice) -> None:
    channel = messages.load(platform, settings)
    for number, part in enumerate(channel.split("\n".join(notice_wording.lines(notice)))):
        channel.write(messages.Reply(part, to=address), f"{notice.id}-{number}")
