"""Whether text that derives from some passages may still be used."""

from collections.abc import Sequence

import sqlalchemy as sa

from catalog.access.identity import Identity
from catalog.database import in_groups
from catalog.schema.agents import Place
from catalog.schema.knowledge import documents


def usable(db: sa.Connection, identity: Identity, origins: Sequence[Sequence[Place]]) -> list[bool]:
    """For each list of places: whether all its documents are still served, and the identity may read them."""
    readable: set[str] = set()
    for group in in_groups({place.document for each in origins for place in each}):
        present = sa.select(documents.c.id).where(documents.c.id.in_(group), documents.c.state == "present")
        readable.update(db.scalars(present.where(identity.readable(), documents.c.retired.is_(None))))
    return [all(place.document in readable for place in each) for each in origins]
