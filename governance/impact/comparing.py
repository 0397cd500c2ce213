"""Comparing what answers told from a document with what is served in its place now."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import sqlalchemy as sa

from catalog import rows
from catalog.access.synced.lists import admits_all
from catalog.documents import indexes, renames
from catalog.keys import Keys
from catalog.schema.agents import Place
from catalog.schema.base import Readers
from catalog.schema.knowledge import Chunk, Document, Version, chunks, documents, versions
from governance.impact import statements
from governance.impact.statements import Revision, Statement
from governance.impact.superseding import Marks
from governance.impact.verdicts import Fate


class _Served(NamedTuple):
    id: str
    number: int
    content: str
    file_hash: str | None
    readers: Readers
    rights: str | None


_SERVED = rows.select(_Served, documents, versions).select_from(indexes.NEWEST).where(indexes.SERVED)


class Comparison:
    """For one document, within one transaction. It reads only the chunks that were cited, lost or gained."""

    def __init__(self, keys: Keys, db: sa.Connection, document: Document) -> None:
        self._db, self.document = db, document
        self._versions = {each.number: each for each in rows.find(db, Version, document=document.id)}
        own = rows.first(db, _Served, _SERVED.where(documents.c.id == document.id))
        self.is_served = own is not None
        self.successor = own or self._renamed() or self._heir()
        self._cited, self._revision, self.stands = cache(self._cited_at), cache(self._revised), cache(self._stands)
        self.marks = Marks(keys, db, self.successor.id if self.successor else None, self._chunks_at)

    def fates(self, places: Sequence[Place], question: str, answer: str) -> list[Fate]:
        """What has become of each statement that an answer told from these passages."""
        found: dict[Statement, Fate] = {}
        for place in places:
            for old in statements.told(self._cited(place)[1], question, answer):
                found[old] = self._fate(old, place)
        return list(found.values())

    def _fate(self, old: Statement, place: Place) -> Fate:
        new = old if self.stands(place) else self._successor(old, place.version)
        if new and (conflict := self.marks.within(place if new == old else new.place or place).get(new)):
            return Fate(old, self.marks.winner(conflict), is_superseded=True)
        if new and old.is_excluded != new.is_excluded and old.heading != new.heading:
            return Fate(old.with_heading, new.with_heading, is_reversed=True)
        return Fate(old, new)

    def _successor(self, old: Statement, version: int) -> Statement | None:
        return revision.successor(old) if (revision := self._revision(version)) else None

    def has_text(self, place: Place) -> bool:
        return self._versions[place.version].content is not None

    def _stands(self, place: Place) -> bool:
        """A version that was read from the same bytes says the same, however a parser or a PII policy words it."""
        hashed, successor = self._versions[place.version].file_hash, self.successor
        if successor and hashed and hashed == successor.file_hash:
            return True
        keys = self._cited(place)[0]
        return bool(keys) and all(map(self._is_held, keys))

    def _is_held(self, key: str) -> bool:
        query = _SERVED.where(versions.c.content.in_(sa.select(chunks.c.content).where(chunks.c.key == key)))
        return bool(self._eligible(query.where(documents.c.id == self.document.id) if self.is_served else query))

    def _eligible(self, query: rows.Query) -> list[_Served]:
        """A copy counts only if all this document's readers may read it. Else the verdict would tell them of it."""
        found = rows.fetch(self._db, _Served, query.where(documents.c.tenant == self.document.tenant))
        readers, rights = set(self.document.readers), self.document.rights
        found = [each for each in found if "everyone" in each.readers or readers <= set(each.readers)]
        return [each for each in found if admits_all(each.rights, rights)]

    def _renamed(self) -> _Served | None:
        later = sa.select(renames.of_cited(documents.c.id == self.document.id).c.later)
        return next(iter(self._eligible(_SERVED.where(documents.c.id.in_(later)).order_by(documents.c.name))), None)

    def _heir(self) -> _Served | None:
        """The document in which this one lives on: it has had the same bytes, or at least half of the chunks."""
        if (last := self._versions.get(max(self._versions, default=0))) is None or last.content is None:
            return None
        keys = sa.select(chunks.c.key).where(chunks.c.content == last.content)
        shared = sa.func.count(chunks.c.key.distinct())
        whole = self._db.scalar(keys.with_only_columns(shared)) or 0
        alike = sa.select(chunks.c.content).where(chunks.c.key.in_(keys)).group_by(chunks.c.content)
        for content in self._db.scalars(alike.having(2 * shared >= whole).order_by(shared.desc())).all():
            holders = sa.select(versions.c.document).where(versions.c.content == content).correlate(None)
            if found := self._eligible(_SERVED.where(documents.c.id.in_(holders)).order_by(documents.c.name)):
                return found[0]
        same_bytes = _SERVED.where(documents.c.file_hash == last.file_hash, documents.c.file_hash.is_not(None))
        return next(iter(self._eligible(same_bytes)), None)

    def _cited_at(self, place: Place) -> tuple[list[str], list[Statement]]:
        found = self._chunks_at(place)
        return [each.key for each in found], _statements(found, place.document, place.version)

    def _chunks_at(self, place: Place) -> list[Chunk]:
        content = self._db.scalar(
            sa.select(versions.c.content).filter_by(document=place.document, number=place.version)
        )
        return self._chunks(content, chunks.c.start < place.end, chunks.c.end > place.start)

    def _revised(self, number: int) -> Revision | None:
        if (new := self.successor) is None:
            return None
        old, other = self._versions[number], chunks.alias()
        lost, gained = (
            self._chunks(content, chunks.c.key.not_in(sa.select(other.c.key).where(other.c.content == against)))
            for content, against in ((old.content, new.content), (new.content, old.content))
        )
        return Revision(_statements(lost, old.document, number), _statements(gained, new.id, new.number))

    def _chunks(self, content: str | None, *conditions: sa.ColumnElement[bool]) -> list[Chunk]:
        """Of a text that has been cut in several ways, one way is enough."""
        one_way = sa.select(sa.func.min(chunks.c.chunking)).where(chunks.c.content == content).correlate(None)
        query = sa.select(chunks).where(chunks.c.content == content, chunks.c.chunking == one_way.scalar_subquery())
        return rows.fetch(self._db, Chunk, query.where(*conditions).order_by(chunks.c.start))


def _statements(found: Sequence[Chunk], document: str, version: int) -> list[Statement]:
    return [
        statement
        for each in found
        for statement in statements.of_chunk(
            each.text, each.context, each.heading, Place(document, version, each.start, each.end)
        )
    ]
