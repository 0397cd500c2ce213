"""Every agent, described by the one value that the harness runs it from."""

import hashlib
from collections.abc import Mapping
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from agent.specialists import prompts
from catalog.access.identity import Identity
from catalog.settings import Settings
from catalog.settings.agents import AgentSettings, Parameter
from catalog.settings.base import suggestion
from ragtrail.common.errors import NotFoundError
from ragtrail.common.text.scrubbed import phrase

ROUTER, KNOWLEDGE, CATALOG, QUOTER = "router", "knowledge", "catalog", "quoter"
BUILT_IN_TOOL_VERSION = "1"
#: Labels each of the asker's memories for the model.
MEMORY = phrase("what the user asked you to remember")

_BUILT_IN: dict[str, dict[str, object]] = {
    ROUTER: {"purpose": "Chooses the specialist, and rewrites and splits questions.", "prompt": prompts.ROUTER},
    KNOWLEDGE: {
        "purpose": "Answers questions from what the documents say. The choice when no other agent fits.",
        "prompt": prompts.KNOWLEDGE,
        "tools": ("remember",),
    },
    CATALOG: {
        "purpose": "Says who owns a document or source, which version it has, and how fresh it is.",
        "prompt": prompts.CATALOG,
        "tools": ("list_sources",),
    },
    QUOTER: {"purpose": "Quotes the best sentences, without a language model."},
}


class AgentSpec(BaseModel):
    """It survives `model_dump(mode="json")` and `model_validate` unchanged."""

    model_config = ConfigDict(frozen=True, defer_build=True, validate_by_name=True, serialize_by_alias=True)

    name: str
    version: int | None = None
    purpose: str
    owner: str
    environment: str = "production"
    users: tuple[str, ...] = ()
    also_open_to: tuple[str, ...] = ("everyone",)  # ragtrail.yaml's `users` of today, which an asker must match too
    prompt: str = ""  # whole, with the rules that every specialist gets
    model: str | None = None
    intents: tuple[str, ...] = ()
    sources: tuple[str, ...] | None = ()  # none for all that the asker may read
    tables: dict[str, tuple[str, ...]] = {}  # each table's permitted fields, or "all"
    # Each permitted tool's version. The alias is part of every stored version and of its digest.
    tools: Annotated[dict[str, str], Field(alias="skills")] = {}
    definitions: dict[str, str] = {}  # a digest of each declared tool or table, so that an edit there is a version
    returns: dict[str, Parameter] = {}
    then: str | None = None

    @property
    def prompt_version(self) -> str:
        return _short_hash(self.prompt)

    def limit(self, identity: Identity) -> Identity:
        """What both the asker and this agent may read."""
        return identity if self.sources is None else identity.within(self.sources)


def configured(settings: Settings, tenant: str) -> dict[str, AgentSpec]:
    """A tenant's agents as ragtrail.yaml describes them."""
    own = {name: each for name, each in settings.agents.items() if each.tenant in {None, tenant}}
    return {name: _spec(settings, name, own.get(name) or AgentSettings()) for name in (*_BUILT_IN, *own)}


def open_to(identity: Identity, specs: Mapping[str, AgentSpec]) -> dict[str, AgentSpec]:
    admitting = {name: each for name, each in specs.items() if admits(each.users, identity)}
    return {name: each for name, each in admitting.items() if admits(each.also_open_to, identity)}


def admits(users: tuple[str, ...], identity: Identity) -> bool:
    return identity.is_operator or not set(users).isdisjoint(identity.principals)


def named(specs: Mapping[str, AgentSpec], name: str) -> AgentSpec:
    if name not in specs:
        raise NotFoundError(f"There is no such agent in service{suggestion(name, list(specs))}")
    return specs[name]


def _spec(settings: Settings, name: str, declared: AgentSettings) -> AgentSpec:
    given = _BUILT_IN.get(name, {}) | {key: getattr(declared, key) for key in declared.model_fields_set}
    agent, llm, own = declared.model_copy(update=given), settings.llm, settings.tools
    tools = dict.fromkeys([*agent.tools, *(["query_table"] if agent.tables else [])])
    model = None if llm is None or name == QUOTER else agent.model or (name == ROUTER and llm.cheap_model) or llm.model
    return AgentSpec(
        **{key: getattr(agent, key) for key in _AS_DECLARED},
        name=name,
        prompt=agent.prompt if name in {ROUTER, QUOTER} else f"{agent.prompt or agent.purpose}\n{prompts.RULES}",
        model=model,
        sources=None if name in _BUILT_IN and "sources" not in given else agent.sources,
        tools={each: own[each].version if each in own else BUILT_IN_TOOL_VERSION for each in tools},
        definitions={each: _short_hash(own[each].model_dump_json()) for each in tools if each in own},
    )


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


_AS_DECLARED = ("purpose", "owner", "environment", "users", "intents", "tables", "returns", "then")
