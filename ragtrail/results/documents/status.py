"""The state of the sources."""

from pydantic import Field

from ragtrail.results import Result, Time


class SourceSummary(Result):
    name: str
    description: str
    owner: str
    documents: int = Field(description="How many are served, of those that you may read.")
    last_sync: Time | None
    fresh: bool


class SourceSummaries(Result):
    sources: list[SourceSummary]


class ExcludedFile(Result):
    path: str = Field(description="Within its source. A folder stands for all that is in it.")
    reason: str


class ExcludedFiles(Result):
    files: list[ExcludedFile]
    total: int


class Problem(Result):
    document: str
    document_id: str
    reason: str
    partly_read: bool = Field(default=False, description="It is indexed, and the reason says what was left out.")


class ReaderRule(Result):
    path: str
    readers: list[str]


class RightsStatus(Result):
    """Of a source that says itself who may read its documents."""

    checked: Time | None
    is_trusted: bool = Field(description="If not, they are too old, and only the operator can read its documents.")
    error: str | None = Field(description="Of the last refresh.")
    unknown: int = Field(description="Documents whose rights the source did not tell, so that nobody may read them.")
    unmapped: list[str] = Field(description="People who have rights at the source, and are no user here.")
    unreadable_groups: list[str]


class SourceStatus(SourceSummary):
    """The fields from `error` on speak of files whoever may read them, so they are for the operator alone."""

    tenant: str
    ownerless: bool
    system: str | None
    schedule: str
    last_attempt: Time | None
    failing: bool
    coverage: float | None = Field(description="The share of files whose newest version is served.")
    problems: list[Problem]
    outdated: list[str] = Field(description="Changed, but the older version is served.")
    pii: dict[str, int]
    duplicates: list[list[str]]
    near_duplicates: list[list[str]]
    error: str | None = None
    excluded: dict[str, int] | None = None
    held: list[str] | None = Field(None, description="Keeping their former readers until `ragtrail accept`.")
    readers: list[str] | None = None
    rules: list[ReaderRule] | None = None
    empty_groups: list[str] | None = None
    rights: RightsStatus | None = None

    @property
    def is_current(self) -> bool:
        return self.fresh and not self.failing and (self.rights is None or self.rights.is_trusted)


class StatusReport(Result):
    sources: list[SourceStatus]
    ok: bool = Field(description="Every source is fresh, and no last sync failed.")
    notices: list[str] = Field(description="What else the operator should know.")
    dagster_url: str | None
