"""Mirroring what a connector's listing says besides content: rights, people and groups, titles and links."""

from datetime import datetime

from catalog.access.rules import Rules
from catalog.store import Catalog
from pipelines.sources import Source
from pipelines.sources.connecting import state
from pipelines.sources.connecting.connected import Connected
from pipelines.sources.connecting.contract import ConnectorWithRights
from pipelines.steps.listing import Listing
from pipelines.steps.mirroring import rights
from pipelines.steps.mirroring.rights import Mirrored


def store(catalog: Catalog, rules: Rules, source: Source, listing: Listing, started: datetime) -> Mirrored:
    """The rights, if the source has any, and what its connector wants kept."""
    mirrored = Mirrored({}, 0)
    if isinstance(source, Connected):
        state.save(catalog, rules, source.state, [path for path, reason in listing.excluded if reason == "erased"])
        if isinstance(source.connector, ConnectorWithRights):
            mirrored = rights.mirror(catalog, rules, source.connector, listing.files, started)
    return mirrored
