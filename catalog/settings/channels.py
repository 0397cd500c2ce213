"""The chat bots, and the mailbox that takes questions."""

import re
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated, get_args

from pydantic import AfterValidator, Field

from catalog.settings.base import Duration, MailOAuth, OneOrMany, Secret, Section
from catalog.settings.people import Address, Platform
from catalog.settings.server import ForOneTenant, WebAddress

if TYPE_CHECKING:
    from catalog.settings import Settings


def _server(scheme: str) -> AfterValidator:
    def check(value: str) -> str:
        if not re.fullmatch(rf"{scheme}s?://(?:[\w.-]+|\[[\w:]+])(?::\d{{1,5}})?/?", value):
            raise ValueError(f"write it like {scheme}s://mail.example.com, or {scheme}://HOST:PORT for STARTTLS")
        return value

    return AfterValidator(check)


class Feishu(ForOneTenant):
    app_id: str
    app_secret: str = Field("${FEISHU_APP_SECRET}", repr=False, min_length=1)
    encrypt_key: str = Field("${FEISHU_ENCRYPT_KEY}", repr=False, min_length=1)  # for the callback
    long_connection: bool = True
    api: WebAddress = "https://open.feishu.cn"


class DingTalk(ForOneTenant):
    corp_id: str
    app_secret: str = Field("${DINGTALK_APP_SECRET}", repr=False, min_length=1)
    app_key: str | None = None  # the Client ID; a file without it still opens, and `status` asks for it
    api: WebAddress = "https://api.dingtalk.com"
    reply_to: Annotated[tuple[WebAddress, ...], OneOrMany] = ("https://oapi.dingtalk.com",)


class Slack(ForOneTenant):
    app_token: Secret = "${SLACK_APP_TOKEN}"
    bot_token: Secret = "${SLACK_BOT_TOKEN}"
    api: WebAddress = "https://slack.com/api"


class Mail(ForOneTenant, MailOAuth):
    address: Address
    imap: Annotated[str, _server("imap")]
    smtp: Annotated[str, _server("smtp")]
    server_name: str = Field(min_length=1)  # the own mail server's, in `Authentication-Results` and `Received`
    removes_forged_results: bool = False
    user: str | None = None
    password: Secret = "${MAIL_PASSWORD}"
    client_secret: Secret = "${MAIL_CLIENT_SECRET}"
    check_every: Duration = timedelta(seconds=10)


ChannelSettings = Feishu | DingTalk | Slack | Mail


class Channels(Section):
    feishu: Feishu | None = None
    dingtalk: DingTalk | None = None
    slack: Slack | None = None
    mail: Mail | None = None

    @property
    def configured(self) -> dict[Platform, ChannelSettings]:
        return {name: each for name in get_args(Platform) if (each := getattr(self, name))}

    def check_references(self, settings: "Settings", place: str) -> None:
        for name, channel in self.configured.items():
            channel.check_references(settings, f"{place}.{name}")
