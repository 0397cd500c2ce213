"""Which connector takes which location."""

import re
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from ragtrail.common.errors import UsageError, install_hint

if TYPE_CHECKING:
    from pipelines.sources.connecting.contract import Connector

#: Another package adds a connector under this entry point, named after the scheme of its locations.
ENTRY_POINT = "ragtrail.sources"


class Kind(NamedTuple):
    start: str  # a regular expression for the start of its locations
    connector: str  # "module:Class"
    extra: str | None = None

    def load(self) -> "type[Connector[Any]]":
        module, _, name = self.connector.partition(":")
        try:
            connector: type[Connector[Any]] = getattr(import_module(module), name)
        except ImportError as error:
            fix = install_hint(self.extra) if self.extra else f"install {error.name}"
            raise UsageError(f"This kind of source needs a package that is not installed: {fix}") from None
        return connector


# The first match decides, so the one for any web site comes last.
_BUILT_IN: list[Kind] = [
    Kind(
        r"(feishu|lark)://|https://([\w-]+\.)+(feishu\.cn|larksuite\.com)/wiki([/?]|$)",
        "pipelines.sources.connectors.feishu:Feishu",
    ),
    Kind(
        r"confluence(\+http)?://|https://[\w-]+\.atlassian\.net/wiki(/|$)",
        "pipelines.sources.connectors.confluence:Confluence",
    ),
    Kind(
        r"https://[\w-]+\.sharepoint\.(com|cn|us)([/?]|$)",
        "pipelines.sources.connectors.sharepoint:SharePoint",
        extra="sharepoint",
    ),
    Kind(r"https://drive\.google\.com/", "pipelines.sources.connectors.google_drive:GoogleDrive", extra="google-drive"),
    Kind(r"imaps?://", "pipelines.sources.connectors.imap:Imap", extra="imap"),
    Kind(
        r"git\+(https?|ssh|git|file)://|https?://[^/?#]+/[^?#]*[^/?#]\.git(/|$)"
        r"|https://([^/]*@)?(github\.com|gitlab\.com|gitee\.com|codeberg\.org|bitbucket\.org)/[\w.-]+/[\w.-]+/?$",
        "pipelines.sources.connectors.git:Git",
        extra="git",
    ),
    Kind(r"https?://", "pipelines.sources.connectors.web:Web", extra="web"),
]


def find(location: str) -> Kind | None:
    """None for a folder, and for a URL that is left to fsspec."""
    if "://" not in location:
        return None
    return next((kind for kind in _BUILT_IN if re.match(kind.start, location, re.I)), None) or _installed(location)


def _installed(location: str) -> Kind | None:
    from importlib.metadata import entry_points

    scheme = location.partition("://")[0].lower()
    return next((Kind(scheme, each.value) for each in entry_points(group=ENTRY_POINT, name=scheme)), None)
