"""The HTTP server, sign-in and chat channels."""

from datetime import timedelta
from typing import TYPE_CHECKING, Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, IPvAnyNetwork, NonNegativeInt, PositiveInt

from catalog.settings.base import Duration, OneOrMany, Section, Words, require_tenant

if TYPE_CHECKING:
    from catalog.settings import Settings


def _web_address(value: str) -> str:
    parts = urlsplit(value)
    if parts.scheme not in {"http", "https"} or not parts.hostname:
        raise ValueError(f"'{value}' is not a web address; write it like https://host.example.com")
    return value


WebAddress = Annotated[str, AfterValidator(_web_address)]


class _ForOneTenant(Section):
    tenant: str | None = None

    def check_references(self, settings: "Settings", place: str) -> None:
        require_tenant(place, self.tenant, settings)


class SingleSignOn(_ForOneTenant):
    admit_unlisted: bool = False


class Oidc(SingleSignOn):
    """An issuer whose signed tokens name a user. With `header`, they come from a sign-on proxy."""

    issuer: str
    audience: str
    jwks_url: WebAddress | None = None
    user_claim: str = "sub"
    groups_claim: str = "groups"
    header: str | None = None

    @property
    def names_addresses(self) -> bool:
        """Whether a user's name is an address that is theirs. Other claims may be the user's to choose."""
        return self.user_claim in {"email", "upn"}


class Proxy(SingleSignOn):
    """A sign-on proxy that is believed for its network address alone."""

    addresses: Annotated[tuple[IPvAnyNetwork, ...], OneOrMany, Field(min_length=1)]
    user_header: str = "X-Forwarded-User"
    groups_header: str | None = None

    @property
    def names_addresses(self) -> bool:
        return "mail" in self.user_header.lower()


class Server(Section):
    url: WebAddress | None = None
    hosts: Words = ()
    sign_in_lasts: Duration = timedelta(days=30)
    grace_period: Duration = timedelta(hours=24)
    admins_sign_in: Literal["within_their_rights", "anyone"] = "within_their_rights"
    asks_at_once: PositiveInt = 8
    queue: NonNegativeInt = 64
    oidc: Annotated[tuple[Oidc, ...], BeforeValidator(lambda value: [value] if isinstance(value, dict) else value)] = ()
    proxy: Proxy | None = None

    def check_references(self, settings: "Settings", place: str) -> None:
        for issuer in self.oidc:
            issuer.check_references(settings, f"{place}.oidc")
        if self.proxy:
            self.proxy.check_references(settings, f"{place}.proxy")


class Feishu(_ForOneTenant):
    app_id: str
    app_secret: str = Field("${FEISHU_APP_SECRET}", repr=False, min_length=1)
    encrypt_key: str = Field("${FEISHU_ENCRYPT_KEY}", repr=False, min_length=1)
    api: WebAddress = "https://open.feishu.cn"


class DingTalk(_ForOneTenant):
    corp_id: str
    app_secret: str = Field("${DINGTALK_APP_SECRET}", repr=False, min_length=1)
    app_key: str | None = None  # the Client ID, without which the robot can only reply
    api: WebAddress = "https://api.dingtalk.com"
    reply_to: Annotated[tuple[WebAddress, ...], OneOrMany] = ("https://oapi.dingtalk.com",)


class Channels(Section):
    feishu: Feishu | None = None
    dingtalk: DingTalk | None = None

    def check_references(self, settings: "Settings", place: str) -> None:
        for name, bot in (("feishu", self.feishu), ("dingtalk", self.dingtalk)):
            if bot:
                bot.check_references(settings, f"{place}.{name}")
