"""Sending notices to the channels on which their questions were asked: at least once, and with today's rights."""

from collections.abc import Callable, Mapping

from catalog.access.identity import Identity
from catalog.notices import outbox
from catalog.schema.notices import notices
from catalog.store import Catalog
from governance.notices import listing
from ragtrail.common.errors import NotFoundError, describe
from ragtrail.results.owners.notices import Notice

#: Sends a notice privately to a person's id on one channel, or raises.
Send = Callable[[str, Notice], None]
Identify = Callable[[str, str], Identity]

_AT_ONCE = 20


def deliver(catalog: Catalog, identify: Identify, senders: Mapping[tuple[str, str], Send]) -> None:
    """`senders` are by tenant and channel. One notice that fails holds up no other."""
    for due in outbox.due(catalog, _AT_ONCE):
        if not outbox.take(catalog, due):
            continue
        try:
            is_sent = _send(catalog, identify, senders.get((due.tenant, due.channel)), due)
        except Exception as error:
            outbox.record_failure(catalog, due, describe(error))
        else:
            (outbox.record_sent if is_sent else outbox.drop)(catalog, due)


def _send(catalog: Catalog, identify: Identify, send: Send | None, due: outbox.Due) -> bool:
    try:
        identity = identify(due.tenant, due.user)
    except NotFoundError:
        return False
    user = catalog.settings.tenant(due.tenant).users.get(due.user)
    address = next(iter(user.ids_on(due.channel)), None) if user else None
    with catalog.read() as db:
        notice = next(listing.described(catalog, db, identity, notices.c.id == due.id), None)
    if not (send and address and notice) or notice.seen:
        return False
    send(address, notice)
    return True
