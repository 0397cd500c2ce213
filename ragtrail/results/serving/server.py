"""What a server says of itself."""

from typing import Literal

from ragtrail.results import Result


class Health(Result):
    status: Literal["ok", "degraded"]
    configuration: Literal["ok", "broken", "stale"]
    index: Literal["ok", "missing", "unavailable"]
    disk: Literal["ok", "full"]


class SourceFigures(Result):
    tenant: str
    source: str
    fresh: bool
    documents: int
    problem_files: int


class AnswerCount(Result):
    tenant: str
    status: str
    count: int


class Figures(Result):
    sources: list[SourceFigures]
    answers_last_hour: list[AnswerCount]
    is_configuration_broken: bool


class Started(Result):
    url: str
    sign_in: str
    dagster_url: str | None = None


class Worker(Result):
    worker: str


class Fault(Result):
    message: str
    type: str
    code: int


class Failure(Result):
    """The shape is OpenAI's, so that its clients show the message."""

    error: Fault
