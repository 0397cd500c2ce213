"""Gaps, bad ratings, and owners' verified answers."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from ragtrail.results import Result, Time
from ragtrail.results.questions import Passage, Status

VerifiedState = Literal["current", "lapsed", "orphaned"]
Total = Annotated[int, Field(description="How many there are on all pages.")]


class Gap(Result):
    """Questions that mean the same and got no good answer. Personal values are given by their type alone."""

    id: str
    count: int
    unanswered: int = Field(description="The rest of `count` were answered, and rated bad.")
    last_asked: date
    questions: list[str] = Field(description="Its commonest wordings.")
    closest: list[Passage]


class Gaps(Result):
    gaps: list[Gap]
    total: Total
    complete: bool = Field(description="False while some questions are not grouped yet, and are listed one by one.")


class BadRating(Result):
    id: str = Field(description="Its question's, to give as `gap` when you correct the answer.")
    day: date
    question: str
    status: Status
    answer: str | None = Field(description="None if it may come from something that is not for you.")
    comment: str | None = Field(description="None if it may quote a document that you may not read.")
    verified_question: str | None = Field(description="If it was a verified answer, the one that it was written for.")
    documents: list[str] = Field(description="Those that the answer cited.")
    settled: bool = Field(description="Its question has been given a verified answer, or dismissed.")
    answer_id: str | None = Field(description="For auditors only.")
    user: str | None = Field(description="Who rated; for auditors only.")


class BadRatings(Result):
    ratings: list[BadRating]
    total: Total


class VerifiedAnswer(Result):
    id: str
    question: str
    answer: str
    source: str
    document: str | None
    display_document: str | None
    by: str | None = Field(description="Who last confirmed it; none for the operator.")
    time: Time
    state: VerifiedState = Field(
        description="Only a current one is served. A passage behind a lapsed one has changed, and the document of an "
        "orphaned one is no longer searched."
    )
    passages: list[Passage] = Field(description="Those behind it, as they were when it was confirmed.")
    served: int


class VerifiedAnswers(Result):
    verified: list[VerifiedAnswer]
    total: Total


class Dismissed(Result):
    questions: int


class RemovedAnswer(Result):
    id: str
