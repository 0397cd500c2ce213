"""Where documents come from, and who may read them."""

from datetime import timedelta

from pydantic import Field, JsonValue, PositiveInt

from catalog.settings.base import Duration, Readers, Section, Words
from catalog.settings.pii import PiiPolicy
from catalog.settings.schedule import Schedule


class Rule(Section):
    path: str
    readers: Readers
    optional: bool = False


class SqlRows(Section):
    """Makes each row of a query a document. The source's `location` is then a database URL."""

    query: str
    key: str
    changed_at: str | None = None
    readers: str | None = None


class ReadLimits(Section):
    file_megabytes: PositiveInt = 200
    expanded_megabytes: PositiveInt = 1000
    # A file's stamp holds the limits as they print, and this one cannot change how a file reads.
    archive_members: PositiveInt = Field(default=50_000, repr=False)
    pages: PositiveInt = 5000
    memory_megabytes: PositiveInt = 4000
    parse_time: Duration = timedelta(minutes=10)


class SyncedRights(Section):
    """For a source that has rights of its own."""

    schedule: Schedule = "*/15 * * * *"
    trusted_for: Duration = timedelta(hours=24)


class SourceSettings(Section):
    location: str
    owner: str
    tenant: str = "default"
    description: str = ""
    readers: Readers | None = None
    rules: tuple[Rule, ...] = ()
    include: Words = ()
    exclude: Words = ()
    sql: SqlRows | None = None
    options: dict[str, JsonValue] = {}  # a connector's own, which it checks itself
    rights: SyncedRights = SyncedRights()
    schedule: Schedule = "0 * * * *"
    fresh_within: Duration = timedelta(hours=24)
    url: str | None = None
    uploads: bool = False
    pii: PiiPolicy = PiiPolicy()
    limits: ReadLimits = ReadLimits()
