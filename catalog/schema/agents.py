"""Sessions, memories, token use, tool approvals, and agents' versions."""

from datetime import datetime
from typing import Annotated, Any, NamedTuple

import sqlalchemy as sa

from catalog.schema.base import Big, Indexed, Key, column, table
from ragtrail.common.text.scrubbed import ScrubbedText
from ragtrail.results.governance.review import CallArguments, CallState


class Place(NamedTuple):
    """Where a passage is. It is stored as a JSON list."""

    document: str
    version: int
    start: int
    end: int


class _Places(sa.TypeDecorator[list[Place]]):
    impl = sa.JSON
    cache_ok = True

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> list[Place]:
        return [Place(*each) for each in value or ()]


Places = Annotated[list[Place], column(type_=_Places)]


class Session(NamedTuple):
    """A session's turns are the answers that name it."""

    id: Key[str]
    tenant: str
    user: str | None
    agent: str
    created: datetime
    used: datetime
    ended: datetime | None = None


sessions = table("sessions", Session, sa.Index(None, "tenant", "user", "used"))


class Memory(NamedTuple):
    id: Key[str]
    tenant: str
    user: str | None
    agent: str
    session: str | None
    batch: str | None  # of the best passage that it may derive from
    time: datetime
    passages: Places  # all that it may derive from
    text: ScrubbedText
    typed: bytes | None  # encrypted: the user's spelling of values that only the vault recognised


memories = table("memories", Memory, sa.Index(None, "tenant", "user", "agent"))


class MemoryIndex(NamedTuple):
    """Qdrant namespaces that may hold memories, so that deletion finds those of former embedders too."""

    name: Key[str]
    tenant: str
    agent: str
    server: str | None


memory_indexes = table("memory_indexes", MemoryIndex)


class Tally(NamedTuple):
    tenant: Key[str]
    scope: Key[str]  # tenant:NAME, group:NAME or user:NAME
    name: Key[str]  # tokens, model_calls, claims, ...
    day: Key[str]  # YYYY-MM-DD in UTC
    amount: Big


tallies = table("tallies", Tally)


class Reservation(NamedTuple):
    id: Key[str]
    scope: Key[str]
    tenant: str
    tokens: Big
    expires: datetime


reservations = table("reservations", Reservation)


class RateWindow(NamedTuple):
    id: Key[str]  # a keyed hash of the tenant and whose rate it is
    ends: datetime
    calls: int


rate_windows = table("rate_windows", RateWindow)


class Breaker(NamedTuple):
    id: Key[str]
    failures: int
    retry_at: datetime


breakers = table("breakers", Breaker)


class ToolCall(NamedTuple):
    id: Key[ScrubbedText]  # answers name it
    tenant: str
    user: str | None
    agent: str
    tool: str
    digest: Indexed[str]  # a keyed hash of who calls, the tool's settings and the real arguments
    effect: Indexed[str | None]  # a keyed hash of the tool's name and the real arguments
    state: CallState
    created: datetime
    trace: str
    passages: Places  # all that the model had seen
    arguments: CallArguments  # scrubbed
    sealed: bytes | None  # encrypted: the real arguments, until the call is rejected or has an outcome
    shared: list[str] | None  # the names of the arguments that every approver may see
    due: datetime | None = None  # when the latest attempt must have an outcome
    decided: datetime | None = None
    reviewer: str | None = None
    result: ScrubbedText | None = None
    reason: ScrubbedText | None = None  # the reviewer's, for the asker
    error: ScrubbedText | None = None  # what the tool itself said of a failure; for approvers alone


tool_calls = table("tool_calls", ToolCall, sa.Index(None, "tenant", "state"))


class AgentVersion(NamedTuple):
    tenant: Key[str]
    agent: Key[str]
    version: Key[int]
    digest: str
    spec: bytes  # encrypted: a prompt may name people
    created: datetime
    served: datetime | None = None  # when it first went into service
    promoted: datetime | None = None
    retired: datetime | None = None
    evaluated: datetime | None = None  # these two are of the latest evaluation in which it took part
    passed: bool | None = None


agent_versions = table("agent_versions", AgentVersion, sa.UniqueConstraint("tenant", "agent", "digest"))


class AgentState(NamedTuple):
    # An agent without a row follows ragtrail.yaml. Every question reads its tenant's rows, so they stay few and small.
    tenant: Key[str]
    agent: Key[str]
    version: int | None  # held in service by a promotion or a rollback
    retired: datetime | None
    revision: int  # every act raises it, which tells other processes to look again


agent_states = table("agent_states", AgentState)
