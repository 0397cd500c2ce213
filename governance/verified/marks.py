"""What an asker or an auditor is shown of a verified answer afterwards."""

import sqlalchemy as sa

from agent.verified import display
from catalog import rows
from catalog.access.identity import Identity
from catalog.schema.notices import Notice
from catalog.schema.verified import VerifiedAnswer, VerifiedUse, verified_answers
from catalog.store import Catalog
from catalog.verified import answers as verified
from privacy import vault
from ragtrail.results.owners.notices import News
from ragtrail.results.questions import Verification
from retrieval import grounds


def of_answer(
    catalog: Catalog, db: sa.Connection, identity: Identity, answer_id: str, *, for_people: bool
) -> tuple[Verification | None, dict[str, str]]:
    """Who had verified a recorded answer, and the values in it that the identity may see."""
    for use in rows.find(db, VerifiedUse, answer=answer_id):
        row = _readable(db, identity, use.verified)
        shown = display.shown(catalog, identity, row) if row and for_people else {}
        question = vault.restore(row.question, shown) if row and row.time == use.time else None
        return Verification(id=use.verified, by=use.user, time=use.time, question=question), shown
    return None, {}


def news(catalog: Catalog, db: sa.Connection, identity: Identity, notice: Notice) -> News | None:
    if (row := _readable(db, identity, notice.subject, verified.STATE == "current")) is None:
        return None
    cited = next((each.result() for each in grounds.load(catalog, db, identity, row, newest=True)), None)
    return News(
        new=vault.restore(row.answer, display.shown(catalog, identity, row)),
        edits=None,
        document=cited.document if cited else None,
        display_document=cited.display_document if cited else None,
        by=row.user,
    )


def _readable(
    db: sa.Connection, identity: Identity, verified_id: str, *conditions: sa.ColumnElement[bool]
) -> VerifiedAnswer | None:
    query = sa.select(verified_answers).select_from(verified.WITH_DOCUMENTS).where(verified_answers.c.id == verified_id)
    return rows.first(db, VerifiedAnswer, query.where(verified.readable(identity), *conditions))
