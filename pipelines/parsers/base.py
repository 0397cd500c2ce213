"""What reading a file gives: its text, as `structure.rendering` writes it, or the reason why not."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from catalog.settings.sources import ReadLimits
from ragtrail.common.errors import install_hint
from ragtrail.common.text.grids import Grid


@dataclass(frozen=True, slots=True)
class Parsed:
    text: str
    format: str = "text"  # "markdown", "pdf", "csv", "json", "spreadsheet", ...
    pages: tuple[int, ...] = ()  # the offset in `text` at which each page or slide starts
    modified: datetime | None = None  # a date that the document gives itself (front matter, mail), in UTC
    url: str | None = None  # a link that the document gives itself (front matter)
    warning: str | None = None  # what was left unread, such as pages that need OCR; holds no document text
    grids: Sequence[Grid] | None = None  # in the formats that have them


class UnreadableError(Exception):
    """One file cannot be read. The message gives the reason and the fix, and holds none of the file's text."""

    def __init__(self, reason: str, retry: bool = False) -> None:
        super().__init__(reason)
        self.retry = retry  # the cause is this machine, so the same bytes may be readable later


def missing_extra(extra: str) -> UnreadableError:
    return UnreadableError(f"needs the {extra} extra: {install_hint(extra)}", retry=True)


def needs_password() -> UnreadableError:
    return UnreadableError("protected by a password; save a copy without one")


def too_deep(what: str) -> UnreadableError:
    return UnreadableError(f"its {what} nest too deeply to be read in full; flatten them, or save it as a PDF")


def past_limit(what: str, setting: str) -> UnreadableError:
    return UnreadableError(f"{what}; split the file or raise the source's limits.{setting}")


def check_pages(count: int, limits: ReadLimits) -> None:
    if count > limits.pages:
        raise past_limit(f"has {count} pages, more than {limits.pages}", "pages")
