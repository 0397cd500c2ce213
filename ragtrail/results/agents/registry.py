"""The registry: agents and their versions."""

from typing import Literal

from pydantic import Field, JsonValue

from ragtrail.results import Result, Time

VersionState = Literal["in service", "candidate", "retired", "idle"]


class _Version(Result):
    version: int
    purpose: str
    users: list[str]
    prompt: str
    model: str | None
    intents: list[str]
    sources: list[str] | None = Field(description="Null for all that the asker may read.")
    tables: dict[str, list[str]] = Field(description="Each table's permitted fields, or `all`.")
    skills: dict[str, str] = Field(description="Each permitted tool's version.")
    returns: dict[str, dict[str, JsonValue]] = Field(description="The fields of its result, as in ragtrail.yaml.")
    then: str | None
    passed: bool | None = Field(description="Whether the latest evaluation that reached it passed.")
    created: Time
    served: Time | None = Field(description="When it first went into service.")
    evaluated: Time | None
    promoted: Time | None
    retired: Time | None


class AgentVersion(_Version):
    """As it was registered."""

    state: VersionState
    definitions: dict[str, str] = Field(description="A digest of each declared tool or table.")


class Agent(_Version):
    """The chosen version, with the rights that it has now."""

    tenant: str
    name: str
    owner: str
    environment: str
    also_open_to: list[str] = Field(description="The `users` in ragtrail.yaml now, which an asker must match too.")
    in_service: bool
    held: bool = Field(description="A promotion or a rollback chose the version.")
    candidate: int | None = Field(description="An edit that waits for a promotion.")


class AgentHistory(Agent):
    versions: list[AgentVersion]


class AgentList(Result):
    agents: list[Agent]


class FieldChange(Result):
    field: str
    old: JsonValue
    new: JsonValue
    diff: list[str] = Field(description="The lines that differ, each after `-` or `+`.")


class AgentComparison(Result):
    agent: str
    old: int
    new: int
    changes: list[FieldChange]
