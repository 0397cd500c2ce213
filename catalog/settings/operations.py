"""Where things are kept and for how long, who is told of trouble and of events, and how Dagster runs the work."""

import re
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, model_validator

from catalog.settings.base import Duration, Section, Words
from ragtrail.common.environment import VARIABLE

if TYPE_CHECKING:
    from catalog.settings import Settings

#: The others could undo the order of events, or lose a notice.
_KAFKA_CONNECTION = (
    "security.",
    "ssl.",
    "sasl.",
    "enable.ssl.",
    "enable.sasl.",
    "socket.",
    "broker.address.",
    "client.",
)
_KAFKA_SECRET = re.compile(r"(password|passphrase|secret|key\.pem|oauthbearer\.config)$")


class Storage(Section):
    """Servers to use instead of the embedded defaults. `${NAME}` in a URL comes from the environment."""

    catalog: str | None = None
    qdrant: str | None = None


class Retention(Section):
    """Without a period, text stays for good. The records that it belonged to always do."""

    versions: Duration | None = None  # from when a version was replaced or its file deleted
    answers: Duration | None = None  # from when the question was asked
    memories: Duration | None = None  # from when it was remembered; by default the period of `answers`


def _url_like(example: str, *schemes: str) -> AfterValidator:
    def check(value: str) -> str:
        if not value.startswith((*schemes, "${")):
            raise ValueError(f"expected a URL like {example}, or ${{VARIABLE}} to take it from the environment")
        return value

    return AfterValidator(check)


class Notify(Section):
    """A webhook. `${NAME}` in the URL or the secret comes from the environment."""

    url: Annotated[str, _url_like("https://example.com/hook", "http://", "https://")]
    format: Literal["json", "slack", "feishu", "dingtalk"] | None = None  # by default, the URL's host decides
    secret: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _a_url_alone_will_do(cls, values: Any) -> Any:
        return {"url": values} if isinstance(values, str) else values


class Workers(Section):
    """Celery workers that share out large batches. `${NAME}` in a URL comes from the environment."""

    broker: Annotated[str, _url_like("redis://host:6379/0", "redis://", "rediss://")]
    database: Annotated[str, _url_like("postgresql://user:${PASSWORD}@host/dagster", "postgres")]  # Dagster's own
    files_per_share: PositiveInt = 200
    lost_after: Duration = timedelta(minutes=1)

    def check_references(self, settings: "Settings", place: str) -> None:
        if not settings.storage.catalog:
            raise ValueError(f"{place}: workers share the catalog, so set storage.catalog to a PostgreSQL URL")
        if settings.storage.catalog == self.database:
            raise ValueError(f"{place}.database: Dagster needs a database of its own, not that of storage.catalog")


def _topic(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", value):
        raise ValueError("a topic's name has only ASCII letters, digits, '.', '_' and '-'")
    return value


def _spelt_out(value: object) -> object:
    return str(value).lower() if isinstance(value, bool) else value


class Kafka(Section):
    brokers: Annotated[Words, Field(min_length=1)]
    events: Annotated[str, AfterValidator(_topic)] | None = None
    changes: Annotated[str, AfterValidator(_topic)] | None = None
    group: str | None = None
    timeout: Annotated[Duration, Field(le=timedelta(minutes=5))] = timedelta(seconds=10)
    options: dict[str, Annotated[str, BeforeValidator(_spelt_out)]] = {}

    @model_validator(mode="after")
    def _has_a_job(self) -> Self:
        if self.events == self.changes:
            raise ValueError("name a topic for `events`, one for `changes`, or a different one for each")
        return self

    @model_validator(mode="after")
    def _options_are_for_connecting(self) -> Self:
        for name, value in self.options.items():
            if not name.startswith(_KAFKA_CONNECTION):
                raise ValueError(f"the option {name} is ragtrail's to set; give those for TLS, SASL and sockets")
            if _KAFKA_SECRET.search(name) and not VARIABLE.fullmatch(value):
                raise ValueError(f"keep {name} out of this file; name its environment variable, like ${{KAFKA_SECRET}}")
        return self
