"""What became of a tool call, for the person who asked for it."""

import sqlalchemy as sa

from agent.tools.approvals import telling
from catalog import rows
from catalog.access.identity import Identity
from catalog.notices import CALL_KINDS
from catalog.schema.agents import ToolCall
from catalog.schema.notices import Notice
from catalog.store import Catalog
from ragtrail.results.owners.notices import News


def news(catalog: Catalog, db: sa.Connection, identity: Identity, notice: Notice) -> News | None:
    """A later outcome has a notice of its own, which takes this one's place."""
    call = next(iter(rows.find(db, ToolCall, id=notice.subject, tenant=identity.tenant)), None)
    if call is None or CALL_KINDS.get(call.state) != notice.kind:
        return None
    return News(tool=call.tool, by=call.reviewer, new="\n".join(telling.details(db, identity, call)) or None)
