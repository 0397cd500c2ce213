"""Opening a configured source, and what can be told of it without that."""

from contextlib import suppress

from catalog.access.rules import Rules
from catalog.settings.sources import SourceSettings
from catalog.store import Catalog
from pipelines.sources import Source, kinds, open_source
from ragtrail.common.environment import expand
from ragtrail.common.errors import UsageError


def open_with_state(catalog: Catalog, rules: Rules) -> Source:
    """With what it kept at its last listing."""
    if not has_connector(rules.source):
        return open_source(rules.source, catalog.home)
    from pipelines.sources.connecting import state

    return open_source(rules.source, catalog.home, state.load(catalog, rules))


def has_connector(settings: SourceSettings) -> bool:
    return _kind(settings) is not None


def has_rights(settings: SourceSettings) -> bool:
    with suppress(UsageError):  # a missing package, which its sync reports
        return (kind := _kind(settings)) is not None and kind.load().has_rights
    return False


def _kind(settings: SourceSettings) -> kinds.Kind | None:
    location = settings.location
    with suppress(UsageError):
        location = expand(location)
    return None if settings.sql else kinds.find(location)
