"""Users, their keys and their sign-ins."""

from typing import Literal

from pydantic import Field

from ragtrail.results import Result, Time

Proof = Literal["key", "cookie", "oidc", "proxy", "machine"]
CredentialKind = Literal["key", "metrics", "open-webui", "link", "cookie"]


class Me(Result):
    tenant: str
    user: str | None = Field(description="None for the operator.")
    groups: list[str]
    roles: list[str]
    operator: bool
    owns: list[str] = Field(default=[], description="The sources that the caller owns.")
    reviews: bool = Field(default=False, description="Something may come to the caller for review.")
    lacks_groups: bool = Field(default=False, description="The identity provider left the groups out: too many.")
    names: dict[str, str] = Field(default={}, description="By user, of the people whom the caller deals with.")
    signed_in_by: Proof
    signed_in_as: str = Field(description="Differs whenever the person, the tenant or the sign-in does.")
    tenants: list[str] | None = Field(default=None, description="This and the next two are for the operator.")
    settings_problem: str | None = None
    dagster_url: str | None = None


class Provider(Result):
    id: str
    name: str | None


class WaysIn(Result):
    providers: list[Provider]
    refusal: str | None = Field(default=None, description="Why the person whom a sign-on proxy names is refused.")


class SignInBegun(Result):
    url: str


class SignedOut(Result):
    signed_out: bool


class NewKey(Result):
    key: str = Field(repr=False)
    id: str
    tenant: str | None
    user: str | None


class Key(Result):
    id: str
    kind: CredentialKind
    tenant: str | None
    user: str | None
    label: str
    created: Time
    expires: Time | None


class Keys(Result):
    keys: list[Key]


class Revoked(Result):
    revoked: int


class Link(Result):
    id: str
    user: str | None
    link: str = Field(repr=False)
    expires: Time | None


class Links(Result):
    links: list[Link]


class User(Result):
    tenant: str
    user: str
    name: str | None
    groups: list[str]
    roles: list[str]
    email: list[str]
    feishu: str | None
    dingtalk: str | None
    slack: str | None
    may_sign_in: bool = Field(description="Whether the caller may make a sign-in link for them.")


class Users(Result):
    users: list[User]


class Imported(Result):
    added: list[str]
    changed: list[str]
    unchanged: list[str]
    ignored_columns: list[str]


class Removed(Result):
    user: str
    ended: dict[str, int] = Field(description="Credentials, sessions, memories and tool calls.")
