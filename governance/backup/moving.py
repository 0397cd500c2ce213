"""Moving a knowledge base from its embedded stores to servers. Nothing is embedded again."""

import shutil
from contextlib import ExitStack, closing
from urllib.parse import parse_qsl, urlencode, urlsplit

from agent.conversation import memory
from catalog import facts, migrations
from catalog.database import Database
from catalog.settings import file as settings_file
from catalog.store import Catalog
from governance.backup import copying
from pipelines.indexing import rebuilding
from ragtrail.common.environment import expand
from ragtrail.common.errors import UsageError
from ragtrail.results.governance.upkeep import Moved
from retrieval.projection import Projection


def move(catalog: Catalog, projection: Projection, *, database: str | None = None, qdrant: str | None = None) -> Moved:
    """The configuration changes last, so a move that fails leaves a knowledge base that works. Reopen it afterwards."""
    settings_file.require_editable(catalog.home)
    storage = _storage(catalog, database, qdrant)
    with ExitStack() as stack:
        stack.enter_context(copying.no_syncs(catalog))
        target = database and stack.enter_context(closing(Database(expand(database), catalog.state)))
        if target:
            _check(catalog, target)
        embedded = _move_index(catalog, projection, qdrant) if qdrant else 0
        with catalog.write() as source:  # so that nothing is recorded in the old catalog after it was copied
            if target:
                with target.write() as db:
                    migrations.upgrade(db)
                    copying.copy(source, db)
            with settings_file.editing(catalog.home) as document:
                document["storage"] = dict(document.get("storage") or {}) | storage
    if target:  # no erasure would ever reach what the old file holds
        catalog.close()
        for file in catalog.state.glob("catalog.db*"):
            file.unlink()
        shutil.rmtree(catalog.state / "locks")
    needs_password = bool(database and storage["catalog"] != database)
    return Moved(storage=storage, needs_password=needs_password, chunks_embedded=embedded)


def _storage(catalog: Catalog, database: str | None, qdrant: str | None) -> dict[str, str]:
    """What goes into ragtrail.yaml, which is no place for a password."""
    if not (database or qdrant):
        raise UsageError("Say where to move with --catalog, --qdrant or both.")
    if database and not catalog.embedded:
        raise UsageError("The catalog is on a server already; to change servers, back it up and restore it there.")
    if qdrant and (not qdrant.startswith(("http://", "https://", "${")) or "@" in qdrant or "?" in qdrant):
        raise UsageError("--qdrant takes a plain URL like https://host:6333; put its key in QDRANT_API_KEY.")
    storage = {"catalog": database and _without_password(database), "qdrant": qdrant}
    return {name: url for name, url in storage.items() if url}


def _without_password(url: str) -> str:
    """A `${NAME}` in its place is no secret, and stays."""
    scheme, slashes, rest = url.partition("://")
    person, at, place = rest.rpartition("@")
    if not person.partition(":")[2].startswith("${"):
        person = person.partition(":")[0]
    options = parse_qsl(urlsplit(f"//{place}").query)
    if (kept := [pair for pair in options if "password" not in pair[0] or pair[1].startswith("${")]) != options:
        place = f"{place.partition('?')[0]}?{urlencode(kept, safe='/${}')}".rstrip("?")
    return f"{scheme}{slashes}{person}{at}{place}"


def _check(catalog: Catalog, target: Database) -> None:
    with target.read() as db:
        if migrations.revision(db) and facts.read(db).get("id") != catalog.id:
            raise UsageError("That database holds another knowledge base; name an empty one.")
    if not catalog.make_single_file():
        raise UsageError("Another process has the catalog open; stop `ragtrail serve` or `ragtrail up`, then move.")


def _move_index(catalog: Catalog, projection: Projection, qdrant: str) -> int:
    settings = catalog.settings
    for tenant in settings.tenant_names:
        memory.drop_indexes(catalog, tenant)
    catalog.settings = settings.model_copy(update={"storage": settings.storage.model_copy(update={"qdrant": qdrant})})
    try:
        return rebuilding.rebuild(catalog, projection)
    finally:
        catalog.settings = settings
