"""The documents that one person looks after, with their readers, age, use and problems."""

from datetime import datetime
from typing import Literal, NamedTuple

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.access.rules import Rules
from catalog.database import count
from catalog.documents import indexes, renames
from catalog.schema.audit import answer_passages
from catalog.schema.base import Readers
from catalog.schema.knowledge import documents, versions
from catalog.schema.notices import outdated_answers
from catalog.store import Catalog
from pipelines.sources import uploads
from privacy.vault import NEVER_KEPT
from ragtrail.common.text.characters import PLACEHOLDER, printable
from ragtrail.results.documents.versions import WRONG
from ragtrail.results.owners.documents import ManagedDocument, ManagedDocuments, ManagedSource

Only = Literal["problems", "retired", "unused"]
Order = Literal["name", "oldest", "newest", "cited"]

_CITED = answer_passages.c.citation.is_not(None)
_CITES = (answer_passages.c.document == documents.c.id) & _CITED
_ONLY: dict[Only, sa.ColumnElement[bool]] = {
    "problems": documents.c.problem.is_not(None),
    "retired": documents.c.retired.is_not(None),
}
_ORDERS: dict[Order, sa.ColumnElement[datetime] | sa.ColumnElement[str]] = {
    "name": documents.c.name,
    "oldest": versions.c.modified.asc().nulls_last(),
    "newest": versions.c.modified.desc().nulls_last(),
}
_JOINED = documents.outerjoin(versions, indexes.NEWEST.onclause)
_LISTED = (documents.c.state == "present") & (documents.c.version.is_not(None) | documents.c.problem.is_not(None))


class Filter(NamedTuple):
    source: str | None = None
    text: str | None = None
    only: Only | None = None


class _Row(NamedTuple):
    id: str
    name: str
    source: str
    path: bytes
    readers: Readers
    rights: str | None
    own_readers: Readers | None
    ceiling: Readers | None
    version: int | None
    modified: datetime | None
    problem: str | None
    retired: datetime | None
    cited_by: int
    wrong_answers: int


def managed_sources(catalog: Catalog, identity: Identity) -> list[str]:
    owners = {name: catalog.settings.source(name).owner for name in identity.sources}
    return [name for name, owner in owners.items() if identity.has("admin") or owner == identity.user]


def page(
    catalog: Catalog, identity: Identity, wanted: Filter, order: Order, limit: int, offset: int
) -> ManagedDocuments:
    conditions = [identity.manages(), _LISTED]
    conditions += [documents.c.source == wanted.source] if wanted.source else []
    conditions += [documents.c.name.icontains(word, autoescape=True) for word in (wanted.text or "").split()]
    conditions += [_unused(identity) if wanted.only == "unused" else _ONLY[wanted.only]] if wanted.only else []
    query = sa.select(documents.c.id).where(*conditions)
    if order == "cited":
        joined, cited_by = _counting(_JOINED, identity, answer_passages, _CITED)
        query = query.select_from(joined).order_by(cited_by.desc())
    else:
        query = query.select_from(_JOINED).order_by(_ORDERS[order])
    query = query.order_by(documents.c.name, documents.c.id).limit(limit).offset(offset)
    with catalog.read() as db:
        total, ids = count(db, documents, *conditions), db.scalars(query).all()
        found = described(catalog, db, identity, *ids)
        sources = [_source(catalog, name) for name in _offered(catalog, db, identity)]
    return ManagedDocuments(documents=[found[each] for each in ids], total=total, sources=sources)


def described(catalog: Catalog, db: sa.Connection, identity: Identity, *ids: str) -> dict[str, ManagedDocument]:
    """By id."""
    joined, cited_by = _counting(_JOINED, identity, answer_passages, _CITED)
    joined, wrong = _counting(joined, identity, outdated_answers, outdated_answers.c.reason.in_(WRONG))
    query = rows.select(_Row, documents, versions, cited_by=cited_by, wrong_answers=wrong).select_from(joined)
    found = rows.fetch(db, _Row, query.where(documents.c.id.in_(ids), identity.manages(), _LISTED))
    rules = {name: Rules(catalog.settings, name) for name in {row.source for row in found}}
    return {row.id: _entry(catalog, rules[row.source], row) for row in found}


def _counting(
    joined: sa.Join, identity: Identity, uses: sa.Table, condition: sa.ColumnElement[bool]
) -> tuple[sa.Join, sa.ColumnElement[int]]:
    """How many answers each document has in a table, under its name and its former ones, and the join for that."""
    names, counted = renames.of_cited(identity.manages()), sa.func.count(uses.c.answer.distinct())
    own = sa.select(counted).where(uses.c.document == documents.c.id, condition).scalar_subquery()
    query = sa.select(names.c.later, counted.label("answers")).join(uses, uses.c.document == names.c.former)
    earlier = query.where(condition).group_by(names.c.later).subquery()
    return joined.outerjoin(earlier, earlier.c.later == documents.c.id), own + sa.func.coalesce(earlier.c.answers, 0)


def _unused(identity: Identity) -> sa.ColumnElement[bool]:
    return ~sa.exists().where(_CITES) & documents.c.id.not_in(sa.select(renames.of_cited(identity.manages()).c.later))


def _offered(catalog: Catalog, db: sa.Connection, identity: Identity) -> list[str]:
    """An admin learns only of the sources that admit them, or in which they may read something."""

    def is_known(name: str) -> bool:
        is_admitted = catalog.settings.source(name).owner == identity.user or name in identity.open_sources
        readable = sa.exists().where(identity.within([name]).readable(), _LISTED)
        return identity.is_operator or is_admitted or bool(db.scalar(sa.select(readable)))

    return list(filter(is_known, managed_sources(catalog, identity)))


def _source(catalog: Catalog, name: str) -> ManagedSource:
    settings = catalog.settings.source(name)
    return ManagedSource(name=name, uploads=settings.uploads, largest_upload=uploads.largest(settings))


def _entry(catalog: Catalog, rules: Rules, row: _Row) -> ManagedDocument:
    path, policy = catalog.keys.unseal(row.path), rules.source.pii
    kinds = {match["type"] for match in PLACEHOLDER.finditer(row.name)}
    is_plain = all(kind not in NEVER_KEPT and policy.shows(kind) for kind in kinds)
    return ManagedDocument(
        **{name: getattr(row, name) for name in ("source", "version", "modified", "problem", "retired", "cited_by")},
        document=row.name,
        document_id=row.id,
        display_document=f"{row.source}/{printable(path)}" if is_plain else row.name,
        readers=list(row.readers),
        has_rights=row.rights is not None,
        wrong_answers=row.wrong_answers,
        held=row.ceiling is not None and row.readers != rules.grant(path, row.own_readers).readers,
        replaceable=rules.source.uploads and uploads.is_file(rules.source, catalog.home, path),
    )
