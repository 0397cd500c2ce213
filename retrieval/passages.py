"""A passage: a stretch of one version of one document, with what the catalog knows about it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import quote

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.audit import chain
from catalog.documents.freshness import is_fresh
from catalog.documents.labels import Label
from catalog.schema.agents import Place
from catalog.schema.conflicts import sides
from catalog.schema.knowledge import chunks, contents, documents, sources, versions
from catalog.settings.pii import PiiPolicy
from catalog.settings.sources import SourceSettings
from catalog.store import Catalog
from privacy import contacts, vault
from ragtrail.common.errors import UsageError
from ragtrail.common.text.characters import PLACEHOLDER, printable
from ragtrail.common.text.scrubbed import ScrubbedText
from ragtrail.results import questions as results
from ragtrail.results.documents.versions import Highlight

#: In characters. Only white space lies between two passages of a section.
WIDEST_GAP = 8

_LAST_SUCCESS = (
    sa.select(sources.c.last_success)
    .where(sources.c.tenant == documents.c.tenant, sources.c.name == documents.c.source)
    .scalar_subquery()
)
_HAS_SUPERSEDED = sa.exists().where(sides.c.document == documents.c.id, sides.c.superseded).correlate_except(sides)
_OWN = chunks.alias()
_HEADING = sa.select(_OWN.c.heading).where(_OWN.c.content == versions.c.content).correlate_except(_OWN).limit(1)
_OUTERMOST = {
    "first_heading": _HEADING.order_by(_OWN.c.chunking, _OWN.c.start).scalar_subquery(),
    "last_heading": _HEADING.order_by(_OWN.c.chunking.desc(), _OWN.c.start.desc()).scalar_subquery(),
}
_WITH_CONTACTS = (
    sa.select(contents.c.text).filter_by(id=sa.bindparam("id")).where(contents.c.format.in_(contacts.FORMATS))
)
_SAME_NAME = (
    *("source", "content", "batch", "owner", "readers", "rights", "modified"),
    *("heading", "context", "page", "start", "end", "text"),
)
_AS_STORED = {"document", "document_id", "version", "stale", *_SAME_NAME} - {"content", "readers", "rights"}
_NO_LABEL = Label()
_RETIRED = SourceSettings.model_construct(location="", owner="", pii=PiiPolicy.model_construct(show=()))


class Stored(NamedTuple):
    """A passage as the catalog holds it: its document, that document's version, and its extent."""

    id: str
    tenant: str
    source: str
    name: ScrubbedText
    path: bytes
    owner: str
    readers: tuple[str, ...]
    rights: str | None
    label: bytes | None
    outdated: bool
    last_success: datetime | None
    has_superseded: bool
    number: int
    content: str
    batch: str
    modified: datetime
    url: bytes | None
    first_heading: str | None  # this and the next are the document's, to tell its title
    last_heading: str | None
    heading: ScrubbedText
    context: ScrubbedText
    page: int | None
    start: int
    end: int
    text: ScrubbedText


class Span(NamedTuple):
    """A stretch of a document in which some values are revealed."""

    document: str
    version: int
    start: int
    end: int
    values: int


@dataclass(frozen=True, slots=True)
class Passage:
    """Only the `display` forms hold restored values that may be shown."""

    document: ScrubbedText
    document_id: str
    source: str
    content: str
    version: int
    batch: str
    owner: str
    readers: tuple[str, ...]
    modified: datetime
    stale: bool
    heading: ScrubbedText
    context: ScrubbedText
    page: int | None
    start: int
    end: int
    text: ScrubbedText
    title: str = ""  # scrubbed; empty if no heading stands over the whole document
    rights: str | None = None
    label: Label = field(default=_NO_LABEL, repr=False)
    score: float = 0.0
    cosine: float = 0.0
    revealed: bool = False
    has_superseded: bool = field(default=False, repr=False)  # its document, not necessarily itself
    policy: PiiPolicy = field(default_factory=PiiPolicy, repr=False)
    originals: Mapping[str, str] = field(default_factory=dict, repr=False)
    offered: frozenset[str] = frozenset()  # the pseudonyms of contacts that its document offers to its readers
    path: str = field(default="", repr=False)
    link: str | None = field(default=None, repr=False)
    in_link: Sequence[str] = ()  # the types of personal data in a link that the document gives itself

    def shows(self, kind: str) -> bool:
        return kind not in vault.NEVER_KEPT and (self.revealed or self.policy.shows(kind))

    @property
    def shown(self) -> dict[str, str]:
        """The values of this passage that may be shown."""
        return {
            name: value
            for name, value in self.originals.items()
            if name in self.offered or self.shows(name[1:].rpartition("_")[0])
        }

    @property
    def place(self) -> Place:
        return Place(self.document_id, self.version, self.start, self.end)

    def adjoins(self, other: "Passage") -> bool:
        gap = max(other.start - self.end, self.start - other.end)
        return (other.document_id, other.heading) == (self.document_id, self.heading) and 0 <= gap <= WIDEST_GAP

    def display(self, text: str) -> str:
        return vault.restore(text, self.shown) if self.originals else text

    def restored(self, text: str) -> str:
        """With every value, shown or not. Only for comparing with a question's words, within this process."""
        return vault.restore(text, self.originals)

    def people(self, within: str | None = None) -> list[str]:
        """The names that it holds, for the same use; perhaps only those whose pseudonyms a text has."""
        names = (name for name in self.originals if name.startswith("<PERSON_"))
        return [self.originals[name] for name in names if within is None or name in within]

    def highlight(self, start: int, end: int) -> Highlight:
        """Where a part of the text lies once it is displayed: restored values shift the offsets."""
        if not start <= end <= len(self.text):
            raise UsageError(f"The passage must lie within this version's {len(self.text):,} characters.")
        offsets: dict[str, int] = {}
        for name, before in (("start", self.display(self.text[:start])), ("end", self.display(self.text[:end]))):
            offsets |= {name: len(before), f"{name}_utf16": len(before.encode("utf-16-le")) // 2}
        return Highlight(**offsets)

    def result(self, *, for_people: bool = True) -> results.Passage:
        """Models get pseudonyms throughout, and no link that holds a value."""
        plain_path = all(for_people and self.shows(match["type"]) for match in PLACEHOLDER.finditer(self.document))
        plain_link = plain_path and all(for_people and self.shows(kind) for kind in self.in_link)
        plain_title = plain_path and all(for_people and self.shows(kind) for kind in self.label.in_title)
        display = self.display if for_people else str
        name = f"{self.source}/{self.path}" if plain_path else self.document
        return results.Passage(
            **{each: getattr(self, each) for each in _AS_STORED},
            url=self.link if plain_link else None,
            display=display(self.text),
            display_heading=display(self.heading),
            display_document=name,
            title=(plain_title and self.label.title) or display(self.title) or PurePosixPath(name).stem,
            score=round(self.score, 4),
        )


def select(*tables: sa.FromClause, **extent: sa.ColumnElement[Any]) -> rows.Query:
    """The columns of `Stored`, from documents and versions. Its extent is computed, or comes from the `tables`."""
    computed = {"last_success": _LAST_SUCCESS, "has_superseded": _HAS_SUPERSEDED, **_OUTERMOST}
    return rows.select(Stored, documents, versions, *tables, **computed, **extent)


def assemble(catalog: Catalog, db: sa.Connection, identity: Identity, stored: Iterable[Stored]) -> list[Passage]:
    """Make passages of those that the identity may read. Every passage that leaves the catalog passes here."""
    settings, keys = catalog.settings, catalog.keys
    readable = [(row, f"{row.heading} {row.context} {row.text}") for row in stored if identity.may_read(row)]
    originals = vault.originals(keys, db, ((row.content, text) for row, text in readable))
    passages = []
    for row, text in readable:
        source, path = settings.sources.get(row.source, _RETIRED), printable(keys.unseal(row.path))
        link, *in_link = keys.unseal(row.url).split("\n") if row.url else [""]
        if (label := Label.of(keys, row.label)).link:
            link, in_link = label.link, list(label.in_link)
        passages.append(
            Passage(
                **{name: getattr(row, name) for name in _SAME_NAME},
                document=row.name,
                document_id=row.id,
                version=row.number,
                title=_title(row),
                label=label,
                has_superseded=row.has_superseded,
                stale=row.outdated or not is_fresh(row.last_success, source.fresh_within),
                policy=source.pii,
                originals={name: value for name, value in originals[row.content].items() if name in text},
                path=path,
                link=link or (source.url and _link(source.url, path)),
                in_link=tuple(in_link),
            )
        )
    return [replace(each, offered=found) if (found := _offered(db, each)) else each for each in passages]


def _title(row: Stored) -> str:
    first, last = ((heading or "").partition(" > ")[0] for heading in (row.first_heading, row.last_heading))
    return first if first == last else ""


def _offered(db: sa.Connection, passage: Passage) -> frozenset[str]:
    """The whole document decides, since a passage need not show that it is part of a ticket or a letter."""
    if not (passage.policy.shows_contacts and (held := list(filter(contacts.is_contact, passage.originals)))):
        return frozenset()
    is_offered = _judged(passage.content, are_marked := not passage.policy.keeps("PERSON"))
    if not all(name in is_offered for name in held):
        text = db.scalar(_WITH_CONTACTS, {"id": passage.content})
        found = contacts.offered(text or "", passage.originals, names_are_marked=are_marked)
        is_offered.update({name: name in found for name in held})
    return frozenset(name for name in held if is_offered[name])


@lru_cache(maxsize=10_000)
def _judged(content: str, names_are_marked: bool) -> dict[str, bool]:
    """What is known so far of a text's contacts, by pseudonym. The id covers the text and its values."""
    return {}


def _link(template: str, path: str) -> str:
    return template.replace("{path}", quote(path)).replace("{stem}", quote(path.rsplit(".", 1)[0]))


def for_display(text: str, citations: Sequence[Passage], typed: Mapping[str, str] | None = None) -> str:
    """Restore in an answer what the cited passages show, and what the asker typed."""
    shown = {name: value for passage in reversed(citations) for name, value in passage.shown.items()}
    return vault.restore(text, dict(typed or {}) | shown)


def reveal(catalog: Catalog, identity: Identity, passages: Sequence[Passage], subject: str) -> list[Passage]:
    """Restore every kept value in passages that the identity has loaded."""
    spans = [Span(each.document_id, each.version, each.start, each.end, len(each.originals)) for each in passages]
    audit_reveal(catalog, identity, subject, spans)
    return [replace(passage, revealed=True) for passage in passages]


def audit_reveal(catalog: Catalog, identity: Identity, subject: str, spans: Iterable[Span], **more: object) -> None:
    """Check the right to reveal, and record its use. Call this before anything revealed leaves."""
    identity.require("pii-reader", "Revealing personal data")
    with catalog.write() as db:
        chain.append_by(catalog.keys, db, identity, "reveal", subject, passages=[*spans], **more)
