"""What the webhook has been told, or is still to be told."""

from datetime import datetime
from typing import Annotated, NamedTuple

from catalog.schema.base import Indexed, Key, column, table


class Alert(NamedTuple):
    key: Key[str]  # a keyed hash, since a caller's key may name a user
    tenant: str
    kind: str
    message: str | None  # none once it is delivered or given up
    created: datetime
    attempts: Annotated[int, column(default=0)]
    due: Indexed[datetime | None]  # when to try next
    problem: str | None  # why the last try failed


alerts = table("alerts", Alert)
