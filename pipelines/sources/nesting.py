"""What lies in a source's folder but is not that source's to read."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import cache

import sqlalchemy as sa

from catalog.access.rules import Rules
from catalog.erasures import record_folder
from catalog.keys import key_file
from catalog.schema.knowledge import sources
from catalog.settings.sources import SourceSettings
from catalog.store import Catalog
from pipelines.sources import Entry, Source
from pipelines.sources.location import UNKNOWN, place

_Reason = Callable[[str], str | None]
_Place = tuple[str | None, str | None]  # where a source lies, and the digest of that if all of it is known

_remembered: ContextVar[dict[str, _Place]] = ContextVar("places")


@contextmanager
def places_remembered() -> Iterator[dict[str, _Place]]:
    """Within this block the disk is asked once where each other source lies, or once after the result is cleared."""
    token = _remembered.set({})
    try:
        yield _remembered.get()
    finally:
        _remembered.reset(token)


def own_entries(catalog: Catalog, rules: Rules, source: Source, is_indexed: Callable[[str], bool]) -> Iterator[Entry]:
    """A file belongs to the innermost source around it: else the outer one's readers would get past the inner one's.

    One that only may lie in another source is not taken up, but neither is it deleted on a guess.
    """
    if (root := place(rules.source, catalog.home)) is None:
        yield from source.entries()
        return
    surely, patterns = _taken(catalog, rules, root)
    key = str(key_file().resolve())

    def perhaps(path: str) -> str | None:
        around = [f"{root}/{folder}" for folder in folders(path)] if patterns else []
        reason = next((reason for pattern, reason in patterns if any(map(pattern.fullmatch, around))), None)
        return reason if reason and not is_indexed(path) else None

    for entry in source.entries():
        path = entry.path
        reason = "ragtrail's key" if f"{root}/{path}" == key else surely(path) or perhaps(path)
        yield replace(entry, excluded=reason, is_secret=True) if reason else entry


def in_other_sources(catalog: Catalog, rules: Rules, paths: Iterable[str]) -> int:
    """How many of a source's paths now lie in the folder of another."""
    surely, _ = _taken(catalog, rules, place(rules.source, catalog.home))
    return sum(bool(surely(path)) for path in paths)


def folders(path: str) -> list[str]:
    """Those around a file, the innermost first, without the source's own. A key in S3 may have empty parts."""
    parts = list(filter(None, path.split("/")))
    return ["/".join(parts[:end]) for end in range(len(parts) - 1, 0, -1)]


def place_digest(catalog: Catalog, where: str) -> str:
    return catalog.keys.digest("place", where)


def _taken(catalog: Catalog, rules: Rules, root: str | None) -> tuple[_Reason, list[tuple[re.Pattern[str], str]]]:
    """Why a path surely is another's; and patterns for the sources whose place has never been known.

    A source also keeps the place from which it was last synced, so that a slip in its location gives nothing away.
    """
    last = {
        (tenant, name): was for tenant, name, was in catalog.execute(sa.select(*sources.c["tenant", "name", "place"]))
    }
    record = str(record_folder.root().resolve())
    taken, patterns = {place_digest(catalog, record): "ragtrail's record of erasures"}, []
    for name, other in catalog.settings.sources.items():
        where, digest = (None, None) if name == rules.name or other.sql else _place_of(catalog, other)
        if where is None:
            continue
        known = [last.get((other.tenant, name)), digest]
        whose = f"source '{name}'" if other.tenant == rules.source.tenant else "another tenant's source"
        taken |= dict.fromkeys(filter(None, known), f"in the folder of {whose}")
        if not any(known):
            pattern = re.compile(".*".join(map(re.escape, where.split(UNKNOWN))), re.DOTALL)
            patterns.append((pattern, f"perhaps in the folder of {whose}, whose location lacks a variable"))
    whose_folder = cache(lambda folder: taken.get(place_digest(catalog, f"{root}/{folder}")))
    return lambda path: next(filter(None, map(whose_folder, reversed(folders(path)))), None), patterns


def _place_of(catalog: Catalog, source: SourceSettings) -> _Place:
    if source.location not in (places := _remembered.get({})):
        where = place(source, catalog.home)
        places[source.location] = where, None if where is None or UNKNOWN in where else place_digest(catalog, where)
    return places[source.location]
