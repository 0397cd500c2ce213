"""The typed form of ragtrail.yaml."""

from typing import Any, Self

from pydantic import PrivateAttr, model_validator

from catalog.settings.agents import AgentSettings, Limits, Llm, ToolSettings
from catalog.settings.base import Name, Section, suggestion
from catalog.settings.channels import Channels
from catalog.settings.models import Models
from catalog.settings.operations import Kafka, Notify, Retention, Storage, Workers
from catalog.settings.people import Tenant
from catalog.settings.server import Oidc, Proxy, Server
from catalog.settings.sources import SourceSettings
from catalog.settings.tables import TableSettings
from ragtrail.common.errors import NotFoundError, UsageError

_EMPTY_TENANT = Tenant.model_construct()


class Settings(Section):
    tenants: dict[Name, Tenant] = {}
    sources: dict[Name, SourceSettings] = {}
    models: Models = Models()
    storage: Storage = Storage()
    workers: Workers | None = None
    notify: Notify | None = None
    kafka: Kafka | None = None
    retention: Retention = Retention()
    llm: Llm | None = None
    agents: dict[Name, AgentSettings] = {}
    tools: dict[Name, ToolSettings] = {}
    limits: Limits = Limits()
    tables: dict[Name, TableSettings] = {}
    server: Server = Server()
    channels: Channels = Channels()

    _uncut: "Settings | None" = PrivateAttr(None)

    @model_validator(mode="before")
    @classmethod
    def _sources_belong_to_the_only_tenant(cls, values: Any) -> Any:
        match values:
            case {"tenants": dict(tenants), "sources": dict(sources)} if len(tenants) == 1:
                only = {"tenant": next(iter(tenants))}
                filled = {name: only | each if isinstance(each, dict) else each for name, each in sources.items()}
                return values | {"sources": filled}
        return values

    @model_validator(mode="after")
    def _tenants_exist(self) -> Self:
        for name, source in self.sources.items():
            if source.tenant not in self.tenant_names:
                fault = f"unknown tenant '{source.tenant}'" if "tenant" in source.model_fields_set else "missing"
                raise ValueError(f"sources.{name}.tenant: {fault}{suggestion(source.tenant, self.tenant_names)}")
        return self

    @model_validator(mode="after")
    def _references_resolve(self) -> Self:
        for name in type(self).model_fields:
            value = getattr(self, name)
            for key, section in value.items() if isinstance(value, dict) else [("", value)]:
                if isinstance(section, Section):
                    section.check_references(self, f"{name}.{key}".rstrip("."))
        return self

    @property
    def uncut(self) -> "Settings | None":
        """The settings of the last whole file, while the present one is only its beginning."""
        return self._uncut

    def cut_from(self, uncut: "Settings") -> Self:
        marked = self.model_copy()
        marked._uncut = uncut
        return marked

    def reviewers(self, tenant: str) -> set[str]:
        """Those, besides admins, to whom a record, a tool call or a question may go. Named as in a reader list."""
        sources = {name: each for name, each in self.sources.items() if each.tenant == tenant}
        agents = [each for each in self.agents.values() if each.tenant in {None, tenant}]
        lists = [each.reviewers for each in self.tables.values() if each.source in sources]
        lists += [each.approvers for each in self.tools.values() if each.tenant in {None, tenant}]
        owners = [each.owner for each in sources.values()] + [each.owner for each in agents]
        return {f"user:{name}" for name in owners}.union(*lists)

    def is_ownerless(self, name: str) -> bool:
        """Whether a source's owner is missing from its tenant's users."""
        users = self.tenant(self.source(name).tenant).users
        return bool(users) and self.source(name).owner not in users

    @property
    def tenant_names(self) -> list[str]:
        return list(self.tenants) or ["default"]

    def tenant(self, name: str) -> Tenant:
        return self.tenants.get(name) or _EMPTY_TENANT

    def admitting(self, tenant: str) -> list[Oidc | Proxy]:
        """The ways in which someone who is not listed can sign in to a tenant."""
        ways: list[Oidc | Proxy] = [*self.server.oidc, *filter(None, [self.server.proxy])]
        return [way for way in ways if way.admit_unlisted and way.tenant in {None, tenant}]

    def choose_tenant(self, name: str | None) -> str:
        """The tenant that was asked for, or the only one."""
        names = self.tenant_names
        if name is None and len(names) > 1:
            raise UsageError(f"There are several tenants; choose one with --tenant ({', '.join(names)}).")
        if name is not None and name not in names:
            raise NotFoundError(f"Unknown tenant '{name}'{suggestion(name, names)}")
        return name or names[0]

    def has_source(self, tenant: str, name: str) -> bool:
        return name in self.sources and self.sources[name].tenant == tenant

    def source(self, name: str) -> SourceSettings:
        if name not in self.sources:
            raise NotFoundError(f"Unknown source '{name}'{suggestion(name, list(self.sources))}")
        return self.sources[name]
