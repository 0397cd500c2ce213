"""What the registry holds, for admins and auditors."""

import json
from difflib import unified_diff

from pydantic import JsonValue

from agent.registry import service, versions
from agent.registry.table_agents import table_agents
from agent.registry.versions import Entry
from agent.specialists import specs
from agent.specialists.specs import AgentSpec
from catalog.access.identity import Identity
from catalog.keys import Keys
from catalog.schema.agents import AgentVersion
from catalog.store import Catalog
from catalog.tables.declaration import Table, declared
from ragtrail.results.agents import registry as results


def _configured(catalog: Catalog, identity: Identity) -> dict[str, AgentSpec]:
    """The agents that answer, and the extractor and cleaner of each table."""
    if not identity.has("auditor"):
        identity.require("admin", "Reading the registry")
    tables = (table_agents(catalog, Table(catalog, name)).values() for name in declared(catalog, identity))
    return specs.configured(catalog.settings, identity.tenant) | {spec.name: spec for pair in tables for spec in pair}


def entry_of(catalog: Catalog, identity: Identity, agent: str) -> Entry:
    return versions.entries(catalog, identity.tenant, [specs.named(_configured(catalog, identity), agent)])[agent]


def listing(catalog: Catalog, identity: Identity) -> list[results.Agent]:
    entries = versions.entries(catalog, identity.tenant, _configured(catalog, identity).values())
    return [_agent(catalog.keys, entry) for entry in entries.values()]


def history(catalog: Catalog, identity: Identity, agent: str) -> results.AgentHistory:
    entry = entry_of(catalog, identity, agent)
    every = [_version(catalog.keys, entry, row) for row in entry.versions.values()]
    return results.AgentHistory(**dict(_agent(catalog.keys, entry)), versions=every)


def compare(
    catalog: Catalog, identity: Identity, agent: str, old: int | None, new: int | None
) -> results.AgentComparison:
    """By default, what ragtrail.yaml says against the version in service or, if that is the same, the one before."""
    entry = entry_of(catalog, identity, agent)
    after = entry.latest if new is None else entry.version(new)
    usual = entry.chosen.version if entry.chosen is not after else max(after.version - 1, 1)
    before = entry.version(usual if old is None else old)
    was, is_now = (versions.content(entry.spec(catalog.keys, row)) for row in (before, after))
    changes = [_change(name, was[name], is_now[name]) for name in was if was[name] != is_now[name]]
    return results.AgentComparison(agent=agent, old=before.version, new=after.version, changes=changes)


def _agent(keys: Keys, entry: Entry) -> results.Agent:
    row = entry.chosen._replace(retired=entry.retired or entry.chosen.retired)
    standing = {
        "in_service": entry.serving is not None,
        "held": entry.held is not None,
        "candidate": entry.latest.version if _state(entry, entry.latest) == "candidate" else None,
    }
    spec = service.serving(keys, entry) or entry.spec(keys, row)
    return results.Agent.model_validate(row._asdict() | spec.model_dump(mode="json") | standing)


def _version(keys: Keys, entry: Entry, row: AgentVersion) -> results.AgentVersion:
    content = versions.content(entry.spec(keys, row))
    return results.AgentVersion.model_validate(row._asdict() | content | {"state": _state(entry, row)})


def _state(entry: Entry, row: AgentVersion) -> results.VersionState:
    if row.retired:
        return "retired"
    if row is entry.serving:
        return "in service"
    return "candidate" if row is entry.latest and row is not entry.chosen else "idle"


def _change(field: str, old: JsonValue, new: JsonValue) -> results.FieldChange:
    before, after = (
        each.split("\n") if isinstance(each, str) else [json.dumps(each, ensure_ascii=False)] for each in (old, new)
    )
    lines = [line for line in list(unified_diff(before, after, n=0))[2:] if not line.startswith("@@")]
    return results.FieldChange(field=field, old=old, new=new, diff=lines)
