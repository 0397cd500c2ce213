"""What each kind of notice says. None means that the asker may not know of it, or that it no longer holds."""

from collections.abc import Callable, Mapping

import sqlalchemy as sa

from catalog.access.identity import Identity
from catalog.notices import CALL_KINDS
from catalog.schema.notices import Notice
from catalog.store import Catalog
from governance.notices import calls, changes
from governance.verified import marks
from ragtrail.results.owners.notices import News, NoticeKind

Describe = Callable[[Catalog, sa.Connection, Identity, Notice], News | None]

BY_KIND: Mapping[NoticeKind, Describe] = {
    "answered": marks.news,
    "changed": changes.news,
    "restored": changes.news,
    **dict.fromkeys(CALL_KINDS.values(), calls.news),
}
