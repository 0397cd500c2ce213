"""The language model, the agents, their tools and their limits."""

import re
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveInt, model_validator

from catalog.settings import base
from catalog.settings.base import Duration, Pattern, Readers, Secret, Section, Url, Words

if TYPE_CHECKING:
    from catalog.settings import Settings

BUILT_IN_AGENTS = ("router", "knowledge", "catalog", "quoter")
BUILT_IN_TOOLS = ("search", "remember", "list_sources", "query_table", "python")
#: `{name}` in a tool's URL, unlike `${NAME}`, which comes from the environment.
URL_ARGUMENT = re.compile(r"(?<!\$)\{(\w+)\}")


def _scope(value: str) -> str:
    if not re.fullmatch(r"(tenant|group|user)(:\S.*)?", value):
        raise ValueError("write tenant, group or user for each of them, or one by name, like group:hr")
    return value


class Llm(Section):
    base_url: Url
    model: str
    cheap_model: str | None = None
    api_key: Secret | None = None
    timeout: Duration = timedelta(seconds=60)
    retries: int = Field(default=2, ge=0, le=10)
    context_tokens: int = Field(default=8000, ge=1000)
    output_tokens: int = Field(default=1000, ge=16)
    passages: int = Field(default=6, ge=1, le=30)
    tool_calling: bool = True
    reword: bool = True
    options: dict[str, object] = {}

    @model_validator(mode="after")
    def _room_for_the_question(self) -> Self:
        if self.output_tokens * 2 > self.context_tokens:
            raise ValueError("output_tokens may be at most half of context_tokens")
        return self


class Parameter(Section):
    type: Literal["text", "integer", "number", "boolean"] = "text"
    description: str = ""
    required: bool = True
    choices: Words = ()
    pattern: Pattern | None = None
    minimum: float | None = None
    maximum: float | None = None
    personal: bool = False


class AgentSettings(Section):
    """A specialist, or changes to a built-in agent. What is left out is not granted."""

    purpose: str = ""
    owner: str = "operator"
    environment: Literal["development", "staging", "production"] = "production"
    tenant: str | None = None
    users: Readers = ("everyone",)
    prompt: str = ""
    model: str | None = None
    intents: Words = ()
    sources: Words = ()
    tables: dict[str, Words] = {}
    tools: Words = ()
    returns: dict[str, Parameter] = {}
    then: str | None = None

    def check_references(self, settings: "Settings", place: str) -> None:
        name = place.partition(".")[2]
        if name not in BUILT_IN_AGENTS:
            base.require_tenant(place, self.tenant, settings)
            if not self.purpose:
                raise ValueError(f"{place}.purpose: missing; the router chooses an agent by its purpose")
        base.require_known(f"{place}.sources", "source", self.sources, settings.sources)
        base.require_known(f"{place}.tools", "tool", self.tools, [*settings.tools, *BUILT_IN_TOOLS])
        base.require_known(f"{place}.tables", "table", self.tables, settings.tables)
        if "python" in self.tools and "python" not in settings.tools and not self.tables:
            raise ValueError(f"{place}.tables: missing; the tool `python` computes over the tables named there")
        for table, fields in self.tables.items():
            base.require_known(f"{place}.tables.{table}", "field", fields, ["all", *settings.tables[table].fields])
        chain, following = [name], self.then
        while following:
            base.require_known(f"{place}.then", "agent", [following], settings.agents.keys() - BUILT_IN_AGENTS)
            if following in chain:
                raise ValueError(f"{place}.then: the chain comes back to '{following}'")
            chain, following = [*chain, following], settings.agents[following].then


class HttpCall(Section):
    url: Url
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] = "GET"
    headers: dict[str, str] = {}
    private_network: bool = False


class ToolSettings(Section):
    purpose: str
    not_for: str = ""
    version: str = "1"
    tenant: str | None = None
    users: Readers = ()
    approvers: Readers = ()
    parameters: dict[str, Parameter] = {}
    http: HttpCall | None = None
    python: Annotated[str, Field(pattern=r"^.+\.py:\w+$")] | None = None
    writes: bool | None = None
    show: Words = ("PERSON",)
    timeout: Duration = timedelta(seconds=10)
    per_minute: PositiveInt = 60

    @property
    def needs_approval(self) -> bool:
        """Only a GET is taken to be harmless without being declared so."""
        return not (self.http and self.http.method == "GET") if self.writes is None else self.writes

    @model_validator(mode="after")
    def _one_fixed_target(self) -> Self:
        if (self.http is None) == (self.python is None):
            raise ValueError("give either `http` or `python`")
        if self.http:
            if URL_ARGUMENT.search(urlsplit(self.http.url).netloc or self.http.url.partition("/")[0]):
                raise ValueError("an argument may fill in the path or query of http.url, but not its host")
            required = [name for name, each in self.parameters.items() if each.required]
            base.require_known("http.url", "required parameter", URL_ARGUMENT.findall(self.http.url), required)
        return self

    def check_references(self, settings: "Settings", place: str) -> None:
        name = place.partition(".")[2]
        is_taken = name in BUILT_IN_TOOLS and name != "python"  # release 0.1.0 allowed that name
        if is_taken or not re.fullmatch(r"[A-Za-z0-9_-]+", name):
            raise ValueError(f"{place}: use a name of ASCII letters, digits, '_' and '-' that no built-in tool has")
        base.require_tenant(place, self.tenant, settings)


class PythonLimits(Section):
    """For one run of a model's code."""

    timeout: Duration = timedelta(seconds=10)
    memory_mb: int = Field(default=256, ge=64, le=65536)


class Limits(Section):
    user_per_minute: PositiveInt = 1200
    agent_per_minute: PositiveInt = 12000
    deadline: Duration = timedelta(minutes=2)
    steps: int = Field(default=8, ge=1, le=100)
    session_expiry: Duration = timedelta(hours=24)
    budgets: dict[Annotated[str, AfterValidator(_scope)], NonNegativeInt] = {}
    python: PythonLimits = PythonLimits()
    warn_at: float = Field(default=0.8, gt=0, le=1)
    cheap_at: float = Field(default=0.9, gt=0, le=1)

    def check_references(self, settings: "Settings", place: str) -> None:
        """A misspelt name would leave its holder without a budget."""
        named = [scope.partition(":")[2] for scope in self.budgets if scope.startswith("tenant:")]
        base.require_known(f"{place}.budgets", "tenant", named, settings.tenant_names)
