"""Which documents wait to be compared for conflicts. A sync only notes them, so that it takes no longer."""

from collections.abc import Sequence

import sqlalchemy as sa

from catalog.database import in_groups, insert_new
from catalog.schema.conflicts import comparisons, conflicts, sides
from catalog.schema.knowledge import documents, versions


def note_changed(db: sa.Connection, document_ids: Sequence[str]) -> None:
    for group in in_groups(document_ids):
        db.execute(sa.update(comparisons).where(comparisons.c.document.in_(group)).values(due=True))
        insert_new(db, comparisons, [{"document": each, "due": True} for each in group])
        _follow_renames(db, group)


def _follow_renames(db: sa.Connection, ids: Sequence[str]) -> None:
    """What was decided about a deleted document holds for the one in which its text turns up in the same source."""
    old, new, was, now = documents.alias(), documents.alias(), versions.alias(), versions.alias()
    decided = sa.select(sides.c.document).join(conflicts).where(conflicts.c.state != "open")
    moves = sa.select(old.c.id, new.c.id).where(
        *(old.c.id.in_(decided), old.c.state == "deleted", was.c.document == old.c.id, was.c.number == old.c.version),
        *(new.c.id.in_(ids), new.c.state == "present", now.c.document == new.c.id, now.c.number == new.c.version),
        *(now.c.content == was.c.content, new.c.source == old.c.source, now.c.created >= was.c.ended),
    )
    for source, target in db.execute(moves).all():
        db.execute(sa.update(sides).where(sides.c.document == source).values(document=target))
