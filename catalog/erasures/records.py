"""The record of what was erased. It is kept twice: in the catalog, and beside the key, which no restore rolls back."""

import secrets
from collections.abc import Collection, Sequence
from typing import Literal

import sqlalchemy as sa

from catalog.database import Queryable
from catalog.documents import indexes
from catalog.documents.names import ERASED
from catalog.erasures import record_folder
from catalog.erasures.mentions import Mentions
from catalog.keys import Keys
from catalog.schema.base import now
from catalog.schema.conflicts import sides
from catalog.schema.erasure import Erasure, Marks, erasures
from catalog.schema.knowledge import batch_files, documents, versions
from catalog.store import Catalog
from ragtrail.common.errors import RagtrailError
from ragtrail.results.governance.upkeep import ErasureKind

_MARKS = (
    sa.select(erasures.c.marks)
    .where(erasures.c.tenant == sa.bindparam("tenant"), erasures.c.kind == sa.bindparam("kind"))
    .order_by(erasures.c.id)
)


def begin(catalog: Catalog, tenant: str, kind: ErasureKind, marks: Marks) -> str:
    """Commit to an erasure, and return its id. From here on, whoever finds it unfinished finishes it."""
    record, place, _ = record_folder.reconcile(catalog)
    erasure = Erasure(f"e{secrets.token_hex(6)}", tenant, kind, now(), marks, finished=None)
    try:
        record.add(erasure, place)
    except OSError as error:
        raise RagtrailError(
            f"The erasure was not begun: its record cannot be kept in {record.folder} ({error.strerror}); "
            "point RAGTRAIL_KEY_FILE into a folder that is writable and lasts."
        ) from None
    return erasure.id


def marks(db: Queryable, tenant: str, kind: ErasureKind) -> list[Marks]:
    return list(db.scalars(_MARKS, {"tenant": tenant, "kind": kind}))


def subjects(keys: Keys, db: Queryable, tenant: str) -> Mentions:
    return Mentions(keys, tenant, [each for each in marks(db, tenant, "subject") if "spellings" in each])


def still_all(db: sa.Connection, tenant: str, known: Mentions) -> bool:
    """Ask this in the transaction that stores a text: someone may have been erased since it was read."""
    return marks(db, tenant, "subject") == known.marks


def of_documents(db: sa.Connection, tenant: str, name: Literal["documents", "files"]) -> set[str]:
    """The ids of erased documents, or the hashes of their files."""
    return {value for each in marks(db, tenant, "document") if "documents" in each for value in each[name]}


def any_erased(db: sa.Connection, tenant: str, ids: Collection[str]) -> bool:
    """An erasure counts from when it is recorded, however far it has come."""
    if not ids:
        return False
    under_way = db.scalars(_MARKS.where(erasures.c.finished.is_(None)), {"tenant": tenant, "kind": "document"})
    if any(not set(each["documents"]).isdisjoint(ids) for each in under_way.all()):
        return True
    return bool(db.scalar(sa.select(sa.exists().where(documents.c.id.in_(ids), documents.c.state == "erased"))))


def leave_tombstones(keys: Keys, db: sa.Connection, ids: Sequence[str]) -> None:
    """Leave of these documents only that they were there. Their texts are then unused, for a sweep to delete."""
    nameless = {"name": documents.c.source + f"/{ERASED}", "path": keys.seal(ERASED), "label": None}
    blank = {"state": "erased", "file_hash": None, "stamp": "", "problem": None, "outdated": False}
    db.execute(sa.update(documents).where(documents.c.id.in_(ids)).values(nameless | blank))
    theirs = sa.update(versions).where(versions.c.document.in_(ids))
    db.execute(theirs.values(content=None, url=None, file_hash=None))
    db.execute(theirs.where(versions.c.ended.is_(None)).values(ended=now()))
    db.execute(sa.delete(batch_files).where(batch_files.c.document.in_(ids)))
    db.execute(sa.update(sides).where(sides.c.document.in_(ids)).values(statement="", start=None, end=None))
    indexes.enqueue(db, ids)
