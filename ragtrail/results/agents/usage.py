"""What was asked and spent."""

from typing import Literal

from pydantic import Field

from ragtrail.results import Result

BudgetState = Literal["ok", "warning", "cheap", "spent"]


class Budget(Result):
    scope: str = Field(description="tenant:NAME, group:NAME or user:NAME.")
    tokens: int = Field(description="Spent this month.")
    budget: int | None
    state: BudgetState


class Period(Result):
    questions: int = 0
    answered: int = 0
    refused: int = 0
    needs_human: int = 0
    failed: int = 0
    fallbacks: int = 0
    tokens: int = 0
    model_calls: int = 0
    claims: int = 0
    supported_claims: int = 0
    tool_calls: int = 0
    tool_successes: int = 0
    answer_rate: float | None = Field(description="The share of the questions that were answered.")
    citation_support: float | None = Field(description="The share of a model's claims that passed their check.")
    tool_success: float | None = Field(description="The share of the tool calls that succeeded.")


class Day(Period):
    day: str = Field(description="YYYY-MM-DD, in UTC.")


class Month(Period):
    month: str = Field(description="YYYY-MM.")
    budget: int | None


class RatingCounts(Result):
    good: int
    bad: int


class Ratings(RatingCounts):
    days: dict[str, RatingCounts]
    agents: dict[str, RatingCounts]


class Usage(Result):
    tenant: str
    scope: str = Field(description="Whose figures these are: tenant:NAME or user:NAME.")
    budgets: list[Budget]
    months: list[Month]
    days: list[Day]
    ratings: Ratings
