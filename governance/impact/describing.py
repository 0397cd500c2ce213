"""The edit that put an answer out of date, as one person may read it."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.schema.agents import Place
from catalog.schema.knowledge import Document, documents
from catalog.store import Catalog
from governance.impact import citing, differences, statements
from governance.impact.citing import Citing
from governance.impact.comparing import Comparison
from governance.impact.verdicts import Fate
from ragtrail.results.documents.versions import Edit
from retrieval.passages import Passage
from retrieval.terms import STOP_WORDS
from retrieval.versions import passage_at


class Described(NamedTuple):
    """All its texts are for display, and come from the document or what superseded it: an answer may draw on others."""

    passage: Passage  # the cited one
    successor: Passage | None
    edits: list[Edit]
    now: str | None  # what has become of all that the answer took from the document
    lost: dict[str, str]  # the phrases that the edit took out, each with its form for display

    def repeated_in(self, answer: str) -> list[str]:
        pattern = r"(?<![A-Za-z0-9\[]){}(?![A-Za-z0-9])"
        found = (text for text in self.lost if text in answer and re.search(pattern.format(re.escape(text)), answer))
        return [self.lost[text] for text in found]


class Describer:
    """For one request. Many answers share a document and a passage, so each is read once."""

    def __init__(self, catalog: Catalog, db: sa.Connection, identity: Identity) -> None:
        def comparison(document: str) -> Comparison:
            return Comparison(catalog.keys, db, rows.one(db, Document, sa.select(documents).filter_by(id=document)))

        def passage(place: Place | None) -> Passage | None:
            return passage_at(catalog, db, identity, place) if place else None

        self._db, self._comparison, self._passage = db, cache(comparison), cache(passage)

    def of_id(self, answer: str, document: str) -> Described | None:
        return self.of(citing.with_ids(self._db, document, [answer])[0])

    def of(self, answer: Citing) -> Described | None:
        """None if the viewer may not read the document, or a text has been removed."""
        if answer.question is None or answer.answer is None:
            return None
        fates = self._comparison(answer.places[0].document).fates(answer.places, answer.question, answer.answer)
        fates = [each if each.new and self._passage(each.new.place) else each._replace(new=None) for each in fates]
        if not (fates and all(self._passage(each.old.place) for each in fates)):
            return None
        return self._described(fates, [each for each in fates if each.new != each.old])

    def _described(self, fates: Sequence[Fate], changed: Sequence[Fate]) -> Described | None:
        edits: list[Edit] = []
        lost: dict[str, str] = {}
        for old, new, *_ in changed:
            steps: list[differences.Edit] = differences.edits(old.text, new.text) if new else [("removed", old.text)]
            edits += [Edit(kind="same", text="\n" if old.is_row else " ")] * bool(edits)
            edits += [Edit(kind=kind, text=self._shown(new if kind == "added" else old, text)) for kind, text in steps]
            removed = (text.strip() for kind, text in steps if kind == "removed" and new)
            lost |= {text: self._shown(old, text) for text in removed if _is_telling(text)}
        first = (changed or fates)[0]
        successor = next((self._passage(new.place) for _, new, *_ in changed if new), None)
        now = "\n".join(dict.fromkeys(self._shown(new, new.text) for _, new, *_ in fates if new))
        passage = self._passage(first.old.place)
        is_gone = bool(changed) and successor is None
        return Described(passage, successor, edits, None if is_gone else now, lost) if passage else None

    def _shown(self, statement: statements.Statement | None, text: str) -> str:
        passage = statement and self._passage(statement.place)
        return passage.display(text) if passage else text


def _is_telling(text: str) -> bool:
    return bool(re.search(r"\w", text)) and text.casefold() not in STOP_WORDS
