"""Finding a document by the name that a person gives."""

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.keys import Keys
from catalog.schema.knowledge import Document, contents, documents, versions
from ragtrail.common.errors import NotFoundError, UsageError
from ragtrail.common.text.characters import printable
from ragtrail.common.text.scrubbed import phrase

#: Stands for what an erasure took out of a text, a name or a path.
ERASED = phrase("<ERASED>")
_MOST_NAMESAKES = 10


def document_id(keys: Keys, tenant: str, source: str, path: str) -> str:
    return keys.digest("document", tenant, source, path, size=8)


def blank_files(db: sa.Connection, *among: sa.ColumnElement[bool]) -> set[str]:
    """The hashes of these versions' files that held no text. Unrelated new files have the same bytes."""
    return set(db.scalars(sa.select(versions.c.file_hash).join(contents).where(*among, contents.c.text == "")))


def find(keys: Keys, db: sa.Connection, identity: Identity, name: str) -> Document:
    """Accept `SOURCE/PATH` with the real path or the scrubbed one, or `SOURCE/#ID`.

    A forbidden document looks like a missing one.
    """
    source, _, path = name.partition("/")
    ways = [documents.c.id == document_id(keys, identity.tenant, source, path), documents.c.name == printable(name)]
    ways += [documents.c.id == printable(path[1:])] if path.startswith("#") else []
    for named in ways:
        query = sa.select(documents).where(named, identity.readable()).order_by(documents.c.state.desc())
        if found := rows.fetch(db, Document, query.limit(_MOST_NAMESAKES)):
            return _only(found)
    raise NotFoundError("There is no such document; name it as SOURCE/PATH, the way `ragtrail search` prints it.")


def _only(namesakes: list[Document]) -> Document:
    """Erasure and scrubbing can leave several documents with one name. One that is present goes before the others."""
    rivals = [each for each in namesakes if each.state == "present"] or namesakes
    if len(rivals) > 1:
        choices = ", ".join(f"`{each.source}/#{each.id}`" for each in rivals)
        raise UsageError(f"Several documents have that name; choose one of {choices}.")
    return rivals[0]
