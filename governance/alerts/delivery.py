"""Telling the webhook of troubled sources and of what is queued. What fails is tried again, less and less often."""

from collections.abc import Iterator
from datetime import timedelta

from catalog import alerts, rows
from catalog.agents import rates
from catalog.documents.freshness import is_fresh
from catalog.schema.base import now
from catalog.schema.knowledge import Source
from catalog.schema.notices import Alert
from catalog.settings.operations import Notify
from catalog.settings.sources import SourceSettings
from catalog.store import Catalog
from ragtrail.common.errors import RagtrailError, logging_failure

_FIRST_WAIT, _LONGEST_WAIT, _GIVE_UP_AFTER = timedelta(minutes=1), timedelta(hours=1), timedelta(days=7)
_AT_ONCE = 10
# DingTalk shuts out a robot that sends more than 20 messages a minute. A post may arrive some seconds after its turn.
_DINGTALK_TURNS, _DINGTALK_SPAN = 19, timedelta(seconds=75)


def announce(catalog: Catalog) -> None:
    """Tell the webhook of failed and stale sources, and of whatever else waits in the outbox.

    An incident lasts from one successful sync to the next.
    """
    if not catalog.settings.notify:
        return
    for row in rows.find(catalog, Source):
        if catalog.settings.has_source(row.tenant, row.name):
            for kind, message in _troubles(catalog.settings.source(row.name), row):
                alerts.queue(catalog, f"{kind} {row.name} {row.last_success}", row.tenant, kind, message)
    if outage := catalog.settings_outage:
        alerts.queue(catalog, f"nacos {now():%F}", catalog.settings.tenant_names[0], "nacos_failed", outage)
    deliver(catalog)


def _troubles(source: SourceSettings, row: Source) -> Iterator[tuple[str, str]]:
    if row.error:
        yield "sync_failed", f"The sync of source '{row.name}' failed: {row.error}"
    if row.last_success and not is_fresh(row.last_success, source.fresh_within):
        yield "source_stale", f"Source '{row.name}' is stale: its last sync was at {row.last_success:%F %R} UTC."


def deliver(catalog: Catalog) -> None:
    """Post what is due, oldest first, until one fails. Never raises; never call it inside a write."""
    catalog.alert_queued.clear()
    if not (settings := catalog.settings.notify):
        return
    with logging_failure(alerts.NOT_TOLD):
        for number, alert in enumerate(alerts.due(catalog, now(), _AT_ONCE + 1)):
            if number == _AT_ONCE or not _has_turn(catalog, settings):
                catalog.alert_queued.set()  # a process that runs on comes back for the rest
                return
            if alerts.take(catalog, alert, now() + min(_FIRST_WAIT * 2 ** min(alert.attempts, 10), _LONGEST_WAIT)):
                _post(catalog, settings, alert)


def _has_turn(catalog: Catalog, settings: Notify) -> bool:
    from governance.alerts import webhooks

    if webhooks.format_of(settings) != "dingtalk" or rates.take_turn(
        catalog, "webhook", _DINGTALK_TURNS, _DINGTALK_SPAN
    ):
        return True
    alerts.hold_back(catalog, "DingTalk takes only 20 messages a minute")
    return False


def _post(catalog: Catalog, settings: Notify, alert: Alert) -> None:
    from governance.alerts import webhooks

    try:
        webhooks.post(settings, alert)
    except RagtrailError as error:
        alerts.record_try(catalog, alert, str(error), is_last=now() - alert.created > _GIVE_UP_AFTER)
        raise
    alerts.record_try(catalog, alert, None, is_last=True)
