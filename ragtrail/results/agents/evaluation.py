"""Evaluations and their cases."""

from typing import Literal

from pydantic import Field

from ragtrail.results import Result
from ragtrail.results.questions import Status

CaseKind = Literal["ordinary", "boundary", "forbidden"]


class CaseResult(Result):
    name: str
    kind: CaseKind
    tenant: str
    status: Status
    citations: list[str]
    calls: list[str]
    failed: dict[str, str] = Field(description="Each failed check, with why.")
    regressed: bool = Field(description="The baseline does not excuse it.")


class Evaluation(Result):
    passed: bool
    scores: dict[str, float] = Field(description="For each check, the share of its cases that pass it.")
    baseline: dict[str, float] | None = Field(description="The baseline's scores.")
    saved: str | None = Field(description="The baseline file, if it was written.")
    agents: dict[str, dict[str, int]] = Field(description="Each tenant's versions that some case reached.")
    cases: list[CaseResult]


class AddedCase(Result):
    file: str
    case: dict[str, str | list[str]] = Field(description="The entry as it was written.")
