"""Why someone may or may not read a document."""

from pydantic import Field

from ragtrail.results import Result


class AccessCheck(Result):
    what: str
    is_met: bool
    through: list[str] = Field(default=[], description="What the user is, or belongs to, that meets it.")
    admits: list[str] | None = Field(default=None, description="Only for auditors.")


class AccessExplanation(Result):
    document: str
    user: str
    may_read: bool
    checks: list[AccessCheck] = Field(description="A reader must meet them all.")
    notes: list[str]
