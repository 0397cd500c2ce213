"""What an address from the browser points at."""

import re
from typing import NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

from ragtrail.common.errors import UsageError

_COLLECTIONS = {"sites", "teams", "personal"}
_PAGE = re.compile(r"/(_layouts/.*|(forms|sitepages)/[^/]+\.aspx|default\.aspx)$", re.I)


class Place(NamedTuple):
    host: str
    parts: list[str]  # the site's path, and then perhaps a library and folders

    @property
    def possible_sites(self) -> list[list[str]]:
        """The deepest first. An address does not show where a subsite ends and a library begins."""
        least = 2 if self.parts and self.parts[0].lower() in _COLLECTIONS else 0
        return [self.parts[:count] for count in range(len(self.parts), least - 1, -1)]


def place(location: str) -> Place:
    url = urlsplit(location)
    query, path = parse_qs(url.query), re.sub(r"^/:\w+:/r/", "/", unquote(url.path))
    # A library's page names the open folder in its query.
    folder = next((each for key in ("id", "RootFolder") for each in query.get(key, ()) if each.startswith("/")), None)
    if path.startswith("/:") or (not folder and query.keys() & {"sourcedoc", "share"}):
        raise UsageError("That is a sharing link; open the folder in a browser, and use the address shown there")
    return Place(url.hostname or "", parts_of(folder or _PAGE.sub("", path)))


def parts_of(path: str) -> list[str]:
    return [part for part in path.split("/") if part]


def parts_of_url(url: str) -> list[str]:
    return parts_of(unquote(urlsplit(url).path))


def starts_with(parts: list[str], start: list[str]) -> bool:
    return [each.lower() for each in parts[: len(start)]] == [each.lower() for each in start]
