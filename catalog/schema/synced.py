"""What is kept of a connector's source besides its documents: rights, people and groups, and its own notes."""

from typing import Literal, NamedTuple

import sqlalchemy as sa

from catalog.schema.base import Key, table


class AccessList(NamedTuple):
    """The rights that some documents of one source share."""

    id: Key[str]  # SOURCE#DIGEST
    tenant: str
    source: str
    conditions: list[tuple[str, list[str]]]  # what each is, and the principals that meet it


access_lists = table("access_lists", AccessList, sa.Index(None, "tenant", "source"))


class StoredPrincipal(NamedTuple):
    id: Key[str]  # a keyed hash of tenant, source, kind and the source's own id
    tenant: str
    source: str
    kind: str
    state: Literal["named", "alias", "inactive", "unreadable"]  # an alias is only an account's address
    counts_as: list[str]
    name: bytes | None  # encrypted; none for an alias, and for someone who was erased


principals = table("principals", StoredPrincipal, sa.Index(None, "tenant", "source"))


class StateItem(NamedTuple):
    id: Key[str]  # a keyed hash of all that it holds, and of the location and options under which it was made
    tenant: str
    source: str
    item: bytes  # encrypted


source_state = table("source_state", StateItem, sa.Index(None, "tenant", "source"))
