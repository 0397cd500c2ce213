"""What changed between two texts, word by word."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby

from catalog.access.identity import Identity
from catalog.store import Catalog
from ragtrail.common.errors import NotFoundError
from ragtrail.common.text.characters import HAN, PLACEHOLDER
from ragtrail.results.documents import versions as results
from retrieval import passages, versions
from retrieval.passages import Passage

#: Its text is scrubbed; that of a result is for display.
Edit = tuple[results.EditKind, str]

_WORD = re.compile(rf"(?:{PLACEHOLDER.pattern}|[{HAN}]|\d+(?:[.,:]\d+)*|[^\W\d{HAN}]+|\S)|\s+")
# Comparing takes time in the square of the length, so longer stretches are shown as replaced whole.
_MOST_WORDS = 3000


def split(text: str) -> list[str]:
    return [match[0] for match in _WORD.finditer(text)]


def edits(old: str, new: str) -> list[Edit]:
    """Without the added parts they spell `old`, and without the removed ones `new`."""
    before, after = split(old), split(new)
    if max(len(before), len(after)) > _MOST_WORDS:
        return [("removed", old), ("added", new)]
    steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    pairs = [("".join(before[a:b]), "".join(after[c:d])) for _, a, b, c, d in steps]
    return [edit for edit in _joined(pairs) if edit[1]]


def _joined(pairs: Sequence[tuple[str, str]]) -> Iterator[Edit]:
    """A space between two changed words belongs to the change: a phrase reads better than its words one by one."""
    inner = range(1, len(pairs) - 1)
    kept = [old == new and not (old == " " and position in inner) for position, (old, new) in enumerate(pairs)]
    for is_same, group in groupby(zip(kept, pairs, strict=True), key=lambda each: each[0]):
        old, new = ("".join(side) for side in zip(*(pair for _, pair in group), strict=True))
        yield ("same" if is_same else "removed", old)
        if not is_same:
            yield "added", new


def displayed(changes: Sequence[Edit], old: Passage, new: Passage) -> list[results.Edit]:
    return [results.Edit(kind=kind, text=(old if kind == "removed" else new).display(text)) for kind, text in changes]


def between(
    catalog: Catalog, identity: Identity, name: str, old: int | None, new: int | None, *, reveal: bool
) -> results.Difference:
    """The stretches that differ between two versions; by default the indexed one and the one before it."""
    after = versions.whole(catalog, identity, name, new)
    if old is None and after.version == 1:
        raise NotFoundError("That is the document's first version, so there is nothing to compare it with.")
    before = versions.whole(catalog, identity, name, old or after.version - 1)
    if reveal:
        before, after = passages.reveal(catalog, identity, [before, after], "show")
    changes = [
        results.ChangedLines(
            line=line, heading=after.display(heading), edits=displayed(edits(removed, added), before, after)
        )
        for line, heading, removed, added in _stretches(before.text, after.text)
    ]
    return results.Difference(document=after.document, from_=before.version, to=after.version, changes=changes)


def _stretches(old: str, new: str) -> Iterator[tuple[int, str, str, str]]:
    before, after = old.split("\n"), new.split("\n")
    heading = ""
    for tag, a, b, c, d in SequenceMatcher(None, before, after).get_opcodes():
        if tag != "equal":
            yield c + 1, heading, "\n".join(before[a:b]).strip("\n"), "\n".join(after[c:d]).strip("\n")
        heading = next((line.lstrip("# ") for line in reversed(after[c:d]) if re.match("#{1,6} ", line)), heading)
