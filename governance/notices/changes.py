"""What a document says now, for someone whom it told otherwise."""

import sqlalchemy as sa

from catalog.access.identity import Identity
from catalog.schema.notices import Notice
from catalog.store import Catalog
from governance.impact.describing import Describer
from ragtrail.results.owners.notices import News


def news(catalog: Catalog, db: sa.Connection, identity: Identity, notice: Notice) -> News | None:
    if (described := Describer(catalog, db, identity).of_id(notice.answer, notice.subject)) is None:
        return None
    if notice.kind == "changed" and not described.edits:  # the change is undone, and that is about to be judged
        return None
    shown = (described.successor or described.passage).result()
    return News(
        new=described.now,
        edits=described.edits or None,
        document=shown.document,
        display_document=shown.display_document,
    )
