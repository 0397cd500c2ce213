"""Writing a new source into ragtrail.yaml."""

import getpass
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from pydantic import JsonValue

from catalog.settings import Settings, file
from catalog.settings.sources import SourceSettings
from pipelines.sources import kinds, open_source
from pipelines.sources.connecting.connected import Connected
from pipelines.sources.location import holds_password, shown
from pipelines.sources.opening import has_rights
from ragtrail.common.errors import RagtrailError, UnavailableError, UsageError
from ragtrail.results.documents.sources import AddedSource


def add(
    home: Path,
    location: str,
    *,
    name: str | None,
    tenant: str | None,
    owner: str | None,
    readers: Sequence[str],
    options: Mapping[str, JsonValue],
    check: bool,
) -> AddedSource:
    added = AddedSource(
        location=_portable(location, home),
        name=name or _default_name(location),
        tenant=tenant or None,
        owner=owner or getpass.getuser(),
        readers=list(readers) or None,
        options=dict(options) or None,
    )
    with file.editing(home) as document:
        settings = Settings.model_validate(document)
        if added.name in settings.sources:
            raise UsageError(f"There is already a source named '{added.name}'; choose another with --name.")
        if tenant and tenant not in settings.tenant_names and not settings.tenants and not settings.sources:
            document["tenants"] = {tenant: {"users": {added.owner: {}}}}
        elif (users := settings.tenant(settings.choose_tenant(tenant)).users) and added.owner not in users:
            known = ", ".join(list(users)[:10])
            raise UsageError(f"'{added.owner}' is not a user of that tenant; name one with --owner ({known}).")
        document["sources"] = document.get("sources") or {}
        document["sources"][added.name] = added.model_dump(exclude={"name"}, exclude_none=True)
        source = file.validate(Settings, document, file.FILE_NAME).source(added.name)
        if kind := kinds.find(location):
            kind.load().read_options(source)
            if holds_password(location):
                raise UsageError("Keep the password out of ragtrail.yaml; name its variable, like 'USER:${NAME}@HOST'.")
        if check and "://" in location:
            _test(source, home)
    return added.model_copy(update={"has_rights": has_rights(source)})


def _test(settings: SourceSettings, home: Path) -> None:
    try:
        with closing(open_source(settings, home)) as source:
            if isinstance(source, Connected):
                source.connector.check()
            else:
                next(source.entries(), None)
    except RagtrailError as error:
        failure = UsageError if isinstance(error, UsageError) else UnavailableError
        raise failure(f"{str(error).rstrip('.')}. Nothing was added; --no-check adds it untested.") from None


def _portable(location: str, home: Path) -> str:
    """A folder near the knowledge base is written relative to it, so that the two can move together."""
    if "://" in location or "${" in location:
        return location
    folder = Path(location).expanduser().resolve()
    if not folder.is_dir():
        raise UsageError(f"'{location}' is not a folder; name the folder that holds the documents.")
    return f"./{folder.relative_to(home).as_posix()}".removesuffix("/.") if folder.is_relative_to(home) else str(folder)


def _default_name(location: str) -> str:
    last = shown(location).rstrip("/").rpartition("/")[2] if "://" in location else Path(os.path.abspath(location)).name  # noqa: PTH100
    return re.sub(r"[^\w.-]+", "-", last.removesuffix(".git")).strip(".-")[:64] or "documents"
