"""What lies in a source's folder but is not that source's to read."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache

from catalog import rows
from catalog.access.rules import Rules
from catalog.erasures import record_folder
from catalog.keys import key_file
from catalog.schema import knowledge
from catalog.store import Catalog
from pipelines.sources import Entry, Source
from pipelines.sources.location import UNKNOWN, place


def own_entries(catalog: Catalog, rules: Rules, source: Source, is_indexed: Callable[[str], bool]) -> Iterator[Entry]:
    """A file belongs to the innermost source around it: else the outer one's readers would get past the inner one's.

    One that only may lie in another source is not taken up, but neither is it deleted on a guess.
    """
    if (root := place(rules.source, catalog.home)) is None:
        yield from source.entries()
        return
    taken, patterns = _taken(catalog, rules)
    key = str(key_file().resolve())

    @cache
    def surely(folder: str) -> str | None:
        return taken.get(place_digest(catalog, f"{root}/{folder}"))

    def around(path: str) -> Iterator[str]:
        return (f"{root}/{folder}" for folder in folders(path))

    def perhaps(path: str) -> str | None:
        reason = next((reason for pattern, reason in patterns if any(map(pattern.fullmatch, around(path)))), None)
        return reason if reason and not is_indexed(path) else None

    for entry in source.entries():
        path = entry.path
        outermost = next(filter(None, map(surely, reversed(folders(path)))), None)
        reason = "ragtrail's key" if f"{root}/{path}" == key else outermost or perhaps(path)
        yield replace(entry, excluded=reason) if reason else entry


def in_other_sources(catalog: Catalog, rules: Rules, paths: Iterable[str]) -> int:
    """How many of a source's paths now lie in the folder of another."""
    root, taken = place(rules.source, catalog.home), _taken(catalog, rules)[0]
    return sum(any(place_digest(catalog, f"{root}/{each}") in taken for each in folders(path)) for path in paths)


def folders(path: str) -> list[str]:
    """Those around a file, the innermost first, without the source's own. A key in S3 may have empty parts."""
    parts = list(filter(None, path.split("/")))
    return ["/".join(parts[:end]) for end in range(len(parts) - 1, 0, -1)]


def place_digest(catalog: Catalog, where: str) -> str:
    return catalog.keys.digest("place", where)


def _taken(catalog: Catalog, rules: Rules) -> tuple[dict[str, str], list[tuple[re.Pattern[str], str]]]:
    """The places of other sources, by their digests; and patterns for those whose place has never been known.

    A source also keeps the place from which it was last synced, so that a slip in its location gives nothing away.
    """
    last = {(row.tenant, row.name): row.place for row in rows.find(catalog, knowledge.Source)}
    record = str(record_folder.root().resolve())
    taken, patterns = {place_digest(catalog, record): "ragtrail's record of erasures"}, []
    for name, other in catalog.settings.sources.items():
        if name == rules.name or (where := place(other, catalog.home)) is None:
            continue
        known = [last.get((other.tenant, name)), None if UNKNOWN in where else place_digest(catalog, where)]
        whose = f"source '{name}'" if other.tenant == rules.source.tenant else "another tenant's source"
        taken |= dict.fromkeys(filter(None, known), f"in the folder of {whose}")
        if not any(known):
            pattern = re.compile(".*".join(map(re.escape, where.split(UNKNOWN))), re.DOTALL)
            patterns.append((pattern, f"perhaps in the folder of {whose}, whose location lacks a variable"))
    return taken, patterns
