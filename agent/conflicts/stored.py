"""The stored conflicts that one person may know of: those whose two documents they may both read."""

import sqlalchemy as sa

from catalog.access.identity import Identity
from catalog.documents import indexes
from catalog.schema.conflicts import comparisons, conflicts, sides
from catalog.schema.knowledge import documents

#: Sides with their documents, for the conditions below.
SIDES = sides.join(documents, documents.c.id == sides.c.document).join(
    comparisons, comparisons.c.document == sides.c.document
)
#: The side is in what its document says now, at the place that is stored.
IS_THERE = indexes.SERVED & sides.c.start.is_not(None) & ~comparisons.c.due


def with_side(*conditions: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
    query = sa.select(1).select_from(SIDES).where(sides.c.conflict == conflicts.c.id, *conditions)
    return query.correlate(conflicts).exists()


def visible(identity: Identity) -> sa.ColumnElement[bool]:
    """A superseded statement stays listed when the other has gone, so that the decision can still be undone."""
    mark = sides.alias()
    is_settled = sa.exists().where(
        mark.c.document == sides.c.document, mark.c.statement == sides.c.statement, mark.c.superseded
    )
    hides = sa.case(
        (conflicts.c.state == "superseded", sa.case((IS_THERE, ~identity.readable()), else_=sides.c.superseded)),
        else_=~(IS_THERE & identity.readable()) | ((conflicts.c.state == "open") & is_settled.correlate(sides)),
    )
    return (conflicts.c.tenant == identity.tenant) & ~with_side(hides)
