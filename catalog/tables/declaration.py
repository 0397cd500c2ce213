"""A declared table, and who may know of it."""

import json
import re
import unicodedata
from collections.abc import Mapping
from functools import cached_property
from typing import TypedDict

import sqlalchemy as sa

from catalog.access.identity import Identity
from catalog.schema.knowledge import documents
from catalog.settings.base import suggestion
from catalog.store import Catalog
from ragtrail.common.errors import NotFoundError
from ragtrail.results.documents.tables import Value

#: Change this whenever the same document would give other rows: every table is then filled again.
VERSION = "1"


class Digests(TypedDict):
    key: str | None
    digest: str


def folded(name: str) -> str:
    """The same whatever the case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold()) or name.strip()


class Table:
    def __init__(self, catalog: Catalog, name: str, identity: Identity | None = None) -> None:
        """With an identity, a table that is not theirs to know looks like a missing one."""
        settings = catalog.settings
        known = list(settings.tables) if identity is None else declared(catalog, identity)
        if name not in known:
            hint = suggestion(name, known) or "; declare it under `tables` in ragtrail.yaml."
            raise NotFoundError(f"Unknown table '{name}'{hint}")
        self.name, self.keys = name, catalog.keys
        self.settings = settings.tables[name]
        self.fields = self.settings.fields
        self.source = settings.source(self.settings.source)
        self.tenant = self.source.tenant
        self.glossary = settings.tenant(self.tenant).glossary

    @cached_property
    def digest(self) -> str:
        """Changes whenever the same document could give other rows."""
        decisive = self.settings.model_dump_json(exclude={"reviewers"})
        return self.keys.digest("declaration", VERSION, decisive, json.dumps(self.glossary), size=8)

    @cached_property
    def currency(self) -> str | None:
        """The field that says what the table's amounts are in."""
        names = (name for name, field in self.fields.items() if field.type == "text")
        return next((name for name in names if folded(name) in {"currency", "币种", "货币"}), None)

    def field(self, name: str, among: list[str] | None = None) -> str:
        """The declared spelling of a field's name."""
        known = list(self.fields) if among is None else among
        found = name if name in known else next((each for each in known if folded(each) == folded(name)), None)
        if found is None:
            raise NotFoundError(f"Table '{self.name}' has no such field{suggestion(name, known)}")
        return found

    def record_id(self, document: str, wording: str) -> str:
        return "r" + self.keys.digest("record", f"{self.name} {document} {wording}", size=8)

    def digests(self, values: Mapping[str, Value]) -> Digests:
        """What tells whether two records are about the same thing, and whether they agree."""
        plain = {name: comparable(value) for name, value in values.items() if value is not None}
        key = [plain.get(name) for name in self.settings.key]
        return {
            "key": None if None in key else self.keys.digest("row key", repr(key), size=12),
            "digest": self.keys.digest("row", repr(sorted(plain.items())), size=12),
        }


def comparable(value: Value) -> Value:
    if isinstance(value, str):
        return (value if value.isascii() else unicodedata.normalize("NFKC", value)).casefold()
    return value


def declared(catalog: Catalog, identity: Identity) -> list[str]:
    """A table's name and fields tell of its source, so they are for those who may read that or some document in it."""
    tables = catalog.settings.tables
    sources = {table.source for table in tables.values()}.intersection(identity.sources)
    known = {name for name in sources if _may_know(catalog, identity, name)}
    return [name for name, table in tables.items() if table.source in known]


def _may_know(catalog: Catalog, identity: Identity, name: str) -> bool:
    source = catalog.settings.source(name)
    if identity.is_operator or not {f"user:{source.owner}", *(source.readers or ())}.isdisjoint(identity.principals):
        return True
    readable = sa.exists().where(identity.within([name]).readable(), documents.c.state == "present")
    return bool(catalog.scalar(sa.select(readable)))
