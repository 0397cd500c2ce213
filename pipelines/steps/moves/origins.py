"""Tracing a file that has arrived to the documents whose text it has taken with it, in any source."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from posixpath import basename
from typing import NamedTuple

import sqlalchemy as sa

from catalog import rows
from catalog.access.rules import SYNCED, Readers, Rules
from catalog.access.synced.lists import is_restricted
from catalog.database import in_groups
from catalog.documents import indexes
from catalog.schema.knowledge import BatchFile, DocumentState, batch_files, contents, documents, sources, versions
from pipelines.batch import Batch
from pipelines.sources.opening import open_with_state
from pipelines.steps.listing import survey
from ragtrail.common.errors import RagtrailError
from retrieval.likeness import NEAR, likeness, near_pairs

_MOST_LISTS = 500  # in one query; a source may give each row its own readers


class _Origin(NamedTuple):
    id: str
    tenant: str
    source: str
    state: DocumentState
    path: bytes  # encrypted
    readers: Readers
    rights: str | None
    ended: datetime | None
    file_hash: str
    sketch: bytes | None

    def readers_for(self, arrival: "Arrival") -> Readers:
        """Only another source with rights can say who may read what a source's own rights have protected."""
        return () if is_restricted(self.rights) and arrival.own_readers != SYNCED else self.readers


@dataclass(frozen=True, slots=True)
class Arrival:
    id: str
    path: str
    own_readers: Readers | None
    is_new: bool  # else it has overwritten an indexed file
    file_hash: str | None
    sketch: bytes | None
    former_sketch: bytes | None

    @property
    def is_rewritten(self) -> bool:
        """Its former text has left this place, and its present one may come from another."""
        return not self.is_new and bool(self.sketch) and likeness(self.sketch or b"", self.former_sketch or b"") < NEAR


class Origins:
    """A file has moved if a document that has left its place had its bytes, nearly its words, or its name.

    A document that is still in its place has only been copied. One whose source cannot be asked counts as having left.
    """

    def __init__(self, batch: Batch, arrivals: Sequence[Arrival]) -> None:
        self._batch, self._catalog, self._arrivals = batch, batch.catalog, arrivals
        self._since = batch.catalog.scalar(sa.select(sources.c.last_success).where(batch.rules.row))
        self._work = {file.document: file for file in rows.find(batch.catalog, BatchFile, batch.mine)}
        self._rewritten = {each.id for each in arrivals if each.is_rewritten}
        self._listed = cache(self._list)

    def readers(self) -> dict[str, set[Readers]]:
        """The readers of each arrival's origins."""
        found = defaultdict[str, set[Readers]](set)
        new = [each for each in self._arrivals if each.is_new or each.id in self._rewritten]
        with self._catalog.read() as db:
            by_bytes, others = list(self._by_bytes(db)), self._others(db, new) if new else []
        long_gone = defaultdict[str, set[Readers]](set)
        for arrival, origin in by_bytes:
            if origin.state == "deleted" and not self._has_just_left(origin):
                long_gone[arrival.id].add(origin.readers_for(arrival))
            elif self._has_left(origin, arrival) or self._has_changed(origin, arrival):
                found[arrival.id].add(origin.readers_for(arrival))
        # Places of long ago count only if the bytes left none just now: a deleted document's readers never widen.
        found |= {document: lists for document, lists in long_gone.items() if document not in found}
        for clue, edited_has_left in ((self._by_words, True), (self._by_name, False)):
            for arrival, origin in clue([each for each in new if each.id not in found], others):
                if origin.id != arrival.id and self._has_left(origin, arrival, if_edited=edited_has_left):
                    found[arrival.id].add(origin.readers_for(arrival) if origin.tenant == self._batch.tenant else ())
        return found

    def is_gone(self, source: str, document: str) -> bool:
        """Whether the file of a document of this tenant has left, though no sync has recorded that yet."""
        if source == self._batch.rules.name:
            return document in self._work and self._work[document].gone
        return not (self._catalog.settings.has_source(self._batch.tenant, source) and document in self._listed(source))

    def _by_bytes(self, db: sa.Connection) -> Iterator[tuple[Arrival, _Origin]]:
        """Unrelated files without text have equal bytes too, so those say nothing."""
        having = defaultdict[str, list[Arrival]](list)
        for each in self._arrivals:
            if each.file_hash and each.sketch != b"":
                having[each.file_hash].append(each)
        query = rows.select(_Origin, documents, versions, sketch=sa.null()).select_from(indexes.NEWEST)
        for group in in_groups(having):
            for origin in rows.stream(db, _Origin, query.where(documents.c.file_hash.in_(group))):
                yield from ((each, origin) for each in having[origin.file_hash] if each.id != origin.id)

    def _others(self, db: sa.Connection, new: Sequence[Arrival]) -> Sequence[_Origin]:
        """The documents that may have left since this source's last sync."""
        recent = versions.c.ended >= self._since if self._since else ~self._batch.rules.documents
        in_work = documents.c.id.in_(sa.select(batch_files.c.document).where(self._batch.mine))
        here = sa.case((self._batch.rules.documents, in_work), else_=~self._harmless(db, new))
        query = rows.select(_Origin, documents, versions, contents).select_from(indexes.NEWEST.outerjoin(contents))
        state = documents.c.state
        return rows.fetch(db, _Origin, query.where(((state == "present") & here) | ((state == "deleted") & recent)))

    def _harmless(self, db: sa.Connection, new: Sequence[Arrival]) -> sa.ColumnElement[bool]:
        """The documents of this tenant's sources that admit all whom the new files would. They need no comparing."""
        rules, own = self._batch.rules, documents.c.tenant == self._batch.tenant
        if rules.settings.uncut is not None:
            return sa.false()
        wanted = {rules.grant(each.path, each.own_readers).readers for each in new}
        lists = db.scalars(sa.select(documents.c.readers).distinct().where(own)).all()
        wide = [each for each in lists if all(rules.narrower(each, readers) == readers for readers in wanted)]
        configured = [name for name in rules.settings.sources if rules.settings.has_source(self._batch.tenant, name)]
        if any(each.own_readers != SYNCED for each in new):
            own &= documents.c.rights.is_(None)
        return own & documents.c.source.in_(configured) & documents.c.readers.in_(wide[:_MOST_LISTS])

    def _by_words(self, new: Sequence[Arrival], others: Sequence[_Origin]) -> Iterator[tuple[Arrival, _Origin]]:
        """Another tenant's text has other hashes, so only this tells that it has crossed over."""
        for one, other in near_pairs([each.sketch or b"" for each in new], [each.sketch or b"" for each in others]):
            if others[other].tenant == self._batch.tenant or self._is_configured(others[other]):
                yield new[one], others[other]

    def _by_name(self, new: Sequence[Arrival], others: Sequence[_Origin]) -> Iterator[tuple[Arrival, _Origin]]:
        """A source that has left the settings keeps its names for ever, and they would match every README."""
        named = defaultdict[str, list[Arrival]](list)
        for each in (each for each in new if each.is_new):
            named[basename(each.path)].append(each)
        for origin in others if named else ():
            if origin.tenant == self._batch.tenant and self._is_configured(origin):
                yield from ((each, origin) for each in named.get(basename(self._catalog.keys.unseal(origin.path)), ()))

    def _is_configured(self, origin: _Origin) -> bool:
        return self._catalog.settings.has_source(origin.tenant, origin.source)

    def _is_ours(self, origin: _Origin) -> bool:
        return (origin.tenant, origin.source) == (self._batch.tenant, self._batch.rules.name)

    def _has_just_left(self, origin: _Origin) -> bool:
        return bool(origin.ended and (self._since is None or origin.ended >= self._since)) and not self._is_ours(origin)

    def _has_changed(self, origin: _Origin, arrival: Arrival) -> bool:
        return origin.id in self._work and self._work[origin.id].file_hash != arrival.file_hash

    def _has_left(self, origin: _Origin, arrival: Arrival, *, if_edited: bool = True) -> bool:
        """`if_edited` is the answer for a file that is still there: changed in another source, or rewritten in this."""
        if origin.state == "deleted" or not self._is_configured(origin):
            return True
        if self._is_ours(origin):
            return self.is_gone(origin.source, origin.id) or (if_edited and origin.id in self._rewritten)
        rules = self._batch.rules
        wanted = rules.grant(arrival.path, arrival.own_readers).readers
        if origin.tenant == self._batch.tenant and rules.narrower(origin.readers_for(arrival), wanted) == wanted:
            return rules.settings.uncut is not None  # it limits nobody, so its source need not be listed
        is_unchanged = self._listed(origin.source).get(origin.id)
        return is_unchanged is None or (if_edited and not is_unchanged)

    def _list(self, name: str) -> dict[str, bool]:
        """Whether each of a source's files is unchanged."""
        rules = Rules(self._catalog.settings, name)
        try:
            with closing(open_with_state(self._catalog, rules)) as source:
                listing = survey(self._catalog, rules, source)
        except RagtrailError:
            return {}
        return {each.document: each.is_unchanged or not each.stamp for each in listing.files}
