"""What each kind of stored text says about erasing, expiring and rescrubbing.

A kind changes nothing itself. It describes edits, which one runner counts for a preview or makes for a receipt.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import sqlalchemy as sa

from catalog.erasures.mentions import Mentions
from catalog.erasures.screening import Change, map_texts
from catalog.schema.base import TABLES
from catalog.store import Catalog
from ragtrail.common.text.scrubbed import ScrubbedText, phrase, rewritten

T = TypeVar("T")
R = TypeVar("R", bound=NamedTuple)
#: Each row as it was, and as it is; None if it was deleted.
Changes = Sequence[tuple[R, R | None]]


@dataclass(frozen=True, slots=True)
class ErasedDocuments:
    tenant: str
    names: Mapping[str, str]  # by id


@dataclass(frozen=True, slots=True)
class ErasedUser:
    tenant: str
    name: str
    until: datetime  # what they do later is a new history

    def did(self, user: sa.Column[Any], time: sa.Column[Any]) -> sa.ColumnElement[bool]:
        """Their rows in a table that has a tenant."""
        return (user.table.c.tenant == self.tenant) & (user == self.name) & (time <= self.until)


@dataclass(frozen=True, slots=True)
class Expiry:
    tenant: str
    answers_before: datetime | None = None
    memories_before: datetime | None = None
    documents: Collection[str] = ()  # deleted ones whose last text is going


@dataclass(frozen=True, slots=True)
class Origin:
    """What is known of where a row's texts come from."""

    documents: Collection[str] = ()
    originals: Mapping[str, str] = field(default_factory=dict)  # the values that the row keeps for its pseudonyms
    typed: Collection[str] = ()  # its texts that were scrubbed under the tenant's policy, like a question
    corrected: Collection[str] = ()  # its texts that were scrubbed under their document's policy


class Revision(NamedTuple):
    change: Change
    originals: Mapping[str, str]  # those that the row may keep

    def of_fields(self, values: Mapping[str, T]) -> dict[str, T | ScrubbedText]:
        """For values that people or models gave, where a phone number may be a number."""
        whole = {name: each for name, each in values.items() if isinstance(each, int) and not isinstance(each, bool)}
        numbers = {name: phrase("{}", each) for name, each in whole.items()}
        changed = {name: new for name, old in numbers.items() if (new := rewritten(old, self.change)) != old}
        return {name: changed.get(name) or map_texts(each, self.change) for name, each in values.items()}


@dataclass(frozen=True, slots=True)
class Rewrite:
    """Taking values out of texts, because a person is erased or a PII policy has become stricter."""

    tenant: str
    documents: Collection[str]  # those whose text or name changes
    revision: Callable[[Origin], Revision]
    erased: Mentions | None = None  # none for a policy, which leaves encrypted values and the operator's words alone
    may_change: Callable[[str], bool] = lambda text: True  # a quick test, for text that has no `Origin`


@dataclass(frozen=True, slots=True)
class Edit(Generic[R]):
    name: str | None  # under which its rows are counted
    row: type[R]
    where: sa.ColumnElement[bool]
    revise: Callable[[R], R | None] = lambda row: None  # None deletes the row; it may read the catalog, but not write
    then: Callable[[sa.Connection, Changes[R]], None] | None = None  # in the same transaction

    @property
    def table(self) -> sa.Table:
        return TABLES[self.row]


Edits = Iterable[Edit[Any]]


class StoredText(Protocol):
    """A kind leaves out the methods for what cannot concern it."""

    #: The columns for which it answers.
    columns: Sequence[sa.Column[Any]]

    def erase_documents(self, catalog: Catalog, erased: ErasedDocuments) -> Edits:
        """By default the same goes as when their last text expires."""
        return self.expire(catalog, Expiry(erased.tenant, documents=erased.names))

    def erase_user(self, catalog: Catalog, user: ErasedUser) -> Edits:
        return ()

    def rewrite(self, catalog: Catalog, rewrite: Rewrite) -> Edits:
        return ()

    def expire(self, catalog: Catalog, expiry: Expiry) -> Edits:
        return ()

    def drop_projections(self, catalog: Catalog, tenant: str) -> None:
        """Drop what was built from its rows outside the catalog."""
        return
