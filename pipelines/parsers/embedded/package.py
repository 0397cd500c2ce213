"""The parts of a Word, PowerPoint or Excel file, and how they refer to one another."""

import posixpath
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import unquote
from zipfile import ZipFile

from pipelines.parsers.archive import parse_xml, respelt


class _Relation(NamedTuple):
    kind: str
    target: str
    is_external: bool


class Part:
    """Without a name it is the package itself, whose "officeDocument" is the main part."""

    def __init__(self, archive: ZipFile, name: str = "") -> None:
        self._archive, self.name = archive, name

    @property
    def data(self) -> bytes:
        """Empty where the part is missing."""
        try:
            return self._archive.read(self.name)
        except KeyError:
            return b""

    @cached_property
    def xml(self) -> Any:
        return parse_xml(respelt(self.data) or b"<none/>")

    def related(self, key: str | None) -> "Part | None":
        """The part that an `r:id` or `r:embed` names, unless it lies outside the file."""
        relation = self._relations.get(key or "")
        if relation is None or relation.is_external:
            return None
        name = posixpath.normpath(posixpath.join(posixpath.dirname(self.name), relation.target)).lstrip("/")
        return Part(self._archive, name if name in self._archive.NameToInfo else unquote(name))

    def link(self, key: str | None) -> str:
        relation = self._relations.get(key or "")
        return relation.target if relation and relation.is_external else ""

    def all(self, kind: str) -> list["Part"]:
        """`kind` is the last word of a relationship's type, such as "comments"."""
        return [part for key, each in self._relations.items() if each.kind == kind and (part := self.related(key))]

    def first(self, kind: str) -> "Part":
        """An empty part, if there is none."""
        return next(iter(self.all(kind)), Part(self._archive, "/missing"))

    @cached_property
    def _relations(self) -> dict[str, _Relation]:
        folder, name = posixpath.split(self.name)
        return {
            each.get("Id"): _Relation(
                each.get("Type", "").rpartition("/")[2], each.get("Target", ""), each.get("TargetMode") == "External"
            )
            for each in Part(self._archive, posixpath.join(folder, "_rels", f"{name}.rels")).xml
        }


def reference(element: Any, name: str = "id") -> str | None:
    """An attribute such as `r:id`."""
    key: str | None = element.get(f"{{http://schemas.openxmlformats.org/officeDocument/2006/relationships}}{name}")
    return key
