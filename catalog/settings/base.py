"""The building blocks of ragtrail.yaml."""

import re
from collections.abc import Collection, Iterable
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, model_validator

from ragtrail.common.text.durations import parse_duration

if TYPE_CHECKING:
    from catalog.settings import Settings


class Section(BaseModel):
    """A frozen part of the configuration that refuses unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys_only(cls, values: Any) -> Any:
        if values is None:  # `bo:` with nothing after it
            return {}
        if isinstance(values, dict):
            for key in values.keys() - cls.model_fields.keys():
                raise ValueError(f"unknown key '{key}'{suggestion(str(key), list(cls.model_fields))}")
            # A key with nothing after it counts as left out.
            return {key: value for key, value in values.items() if value is not None}
        return values

    def check_references(self, settings: "Settings", place: str) -> None:
        """Raise ValueError, starting with `place`, if this top-level section names something that does not exist."""


def suggestion(word: str, choices: list[str]) -> str:
    """The end of an error message about a word that is not among the choices."""
    from difflib import get_close_matches

    if close := get_close_matches(word, choices, n=1):
        return f"; did you mean '{close[0]}'?"
    return f"; choose from {', '.join(choices[:20])}" if choices else ""


def require_known(place: str, kind: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"{place}: unknown {kind} '{name}'{suggestion(name, list(known))}")


def require_tenant(place: str, tenant: str | None, settings: "Settings") -> None:
    if not tenant and len(settings.tenant_names) > 1:
        raise ValueError(f"{place}.tenant: missing{suggestion('', settings.tenant_names)}")
    require_known(f"{place}.tenant", "tenant", [tenant] if tenant else [], settings.tenant_names)


def _pattern(value: str) -> str:
    try:
        re.compile(value)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return value


def _name(value: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", value):
        raise ValueError(f"'{value}' is not a usable name; use up to 64 letters, digits, '_', '.' and '-'")
    return value


def _reader(value: Any) -> str:
    if isinstance(value, dict) and len(value) == 1:  # YAML reads `- group: hr` as a mapping
        value = "{}:{}".format(*next(iter(value.items())))
    kind, _, name = (part.strip() for part in str(value).partition(":"))
    if kind == "everyone" and not name:
        return kind
    if kind not in {"group", "user"} or not name:
        raise ValueError(f"'{value}' is not a reader; write everyone, group:NAME or user:NAME")
    return f"{kind}:{name}"


def _url(value: str) -> str:
    if not re.match(r"https?://[^/\s]|\$\{\w+\}", value):
        raise ValueError("write a whole URL that starts with http:// or https://")
    return value


def _from_the_environment(value: str) -> str:
    if not re.fullmatch(r"\$\{\w+\}", value):
        raise ValueError("keep the key out of this file; name its environment variable, like ${DEEPSEEK_API_KEY}")
    return value


#: Lets `readers: everyone` stand for `readers: [everyone]`.
OneOrMany = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)

Duration = Annotated[timedelta, BeforeValidator(parse_duration)]
Name = Annotated[str, AfterValidator(_name)]
Pattern = Annotated[str, AfterValidator(_pattern)]
Readers = Annotated[tuple[Annotated[str, BeforeValidator(_reader)], ...], OneOrMany]
Secret = Annotated[str, AfterValidator(_from_the_environment)]
Url = Annotated[str, AfterValidator(_url)]
Words = Annotated[tuple[str, ...], OneOrMany]


class MailOAuth(Section):
    """For a mail server that takes no password."""

    token_url: Url | None = None
    client_id: str | None = None
    refresh_token: Secret | None = None

    @model_validator(mode="after")
    def _whole_oauth(self) -> Self:
        if (self.token_url or self.client_id or self.refresh_token) and not (self.token_url and self.client_id):
            raise ValueError("OAuth needs both `token_url` and `client_id`")
        return self
