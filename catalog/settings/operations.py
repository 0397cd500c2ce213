"""Who is told of trouble, and how Dagster runs the work."""

from datetime import timedelta
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import AfterValidator, PositiveInt, model_validator

from catalog.settings.base import Duration, Section

if TYPE_CHECKING:
    from catalog.settings import Settings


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
