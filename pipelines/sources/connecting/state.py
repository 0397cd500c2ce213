"""Keeping a source's state between syncs, encrypted, and without what was erased."""

import json
from collections.abc import Collection

import sqlalchemy as sa

from catalog import rows
from catalog.access.rules import Rules
from catalog.database import in_groups, insert_new
from catalog.erasures import records
from catalog.schema.synced import StateItem, source_state
from catalog.store import Catalog
from pipelines.sources.base import State
from ragtrail.common.environment import expand


def load(catalog: Catalog, rules: Rules) -> State:
    state: State = {}
    scope = _scope(rules)
    for row in rows.find(catalog, StateItem, tenant=rules.source.tenant, source=rules.name):
        if catalog.keys.digest("state", scope, item := catalog.keys.unseal(row.item)) == row.id:
            part, key, value = json.loads(item)
            state.setdefault(part, {})[key] = value
    return state


def save(catalog: Catalog, rules: Rules, state: State, erased_paths: Collection[str]) -> None:
    keys, tenant, scope = catalog.keys, rules.source.tenant, _scope(rules)
    written = (json.dumps([part, *item], ensure_ascii=False) for part in state for item in state[part].items())
    items = {keys.digest("state", scope, item): item for item in written}
    with catalog.write() as db:
        stored = set(db.scalars(sa.select(source_state.c.id).filter_by(tenant=tenant, source=rules.name)))
        erased = records.subjects(keys, db, tenant)
        for group in in_groups(stored - items.keys()):
            db.execute(sa.delete(source_state).where(source_state.c.id.in_(group)))
        new = [
            StateItem(id, tenant, rules.name, keys.seal(item))._asdict()
            for id, item in items.items()
            if id not in stored and not erased.occur_in(item) and not any(path in item for path in erased_paths)
        ]
        insert_new(db, source_state, new)


def _scope(rules: Rules) -> str:
    return json.dumps([rules.source.tenant, rules.name, expand(rules.source.location), rules.source.options])
