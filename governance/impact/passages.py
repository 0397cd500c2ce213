"""What became of a cited passage, word by word."""

import re

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.schema.agents import Place
from catalog.schema.knowledge import Chunk, chunks, versions
from catalog.store import Catalog
from governance.impact import differences
from ragtrail.results.documents import ChangedPassage
from retrieval.passages import Passage
from retrieval.terms import STOP_WORDS
from retrieval.versions import passage_at

_LEAST_LIKENESS = 0.3


def described(
    catalog: Catalog, db: sa.Connection, identity: Identity, place: Place, change: ChangedPassage
) -> tuple[ChangedPassage, dict[str, str]]:
    """The change with its edits; and the phrases that the passage has lost, each with its form for display."""
    if (old := passage_at(catalog, db, identity, place)) is None:
        return change, {}
    new = _successor(catalog, db, identity, old, change.to) if change.to else None
    edits: list[differences.Edit] = (
        differences.edits(_with_context(old, new), _with_context(new, old)) if new else [("removed", old.text)]
    )
    shown, displayed = old.result(), differences.displayed(edits, old, new or old)
    more = {"document": shown.display_document, "heading": shown.display_heading, "edits": displayed}
    removed = {text.strip() for kind, text in edits if kind == "removed" and new}
    telling = (text for text in removed if re.search(r"\w", text) and text.casefold() not in STOP_WORDS)
    return change.model_copy(update=more), {text: old.display(text) for text in sorted(telling)}


def _with_context(passage: Passage, other: Passage) -> str:
    """A passage also changes its meaning with the headings above it, or its table's header."""
    above = passage.heading.removesuffix(passage.text.partition("\n")[0].lstrip("# "))
    differs = not other.heading.startswith(above), passage.context != other.context
    parts = (part for part, shown in zip((above, passage.context), differs, strict=True) if shown)
    return "\n".join([*filter(None, parts), passage.text])


def _successor(catalog: Catalog, db: sa.Connection, identity: Identity, old: Passage, newest: int) -> Passage | None:
    """Of the chunks that the newest version has gained, the one most like the passage."""
    content = sa.select(versions.c.content).filter_by(document=old.document_id, number=newest).scalar_subquery()
    had = chunks.alias()
    gained = chunks.c.key.not_in(sa.select(had.c.key).where(had.c.content == old.content))
    words = set(differences.split(old.text))

    def likeness(chunk: Chunk) -> float:
        theirs = set(differences.split(chunk.text))
        same_place = bool(old.heading) and chunk.heading == old.heading
        return len(words & theirs) / len(words | theirs) + _LEAST_LIKENESS * same_place

    candidates = rows.find(db, Chunk, chunks.c.content == content, gained)
    best = max(candidates, key=likeness, default=None)
    if best is None or likeness(best) < _LEAST_LIKENESS:
        return None
    return passage_at(catalog, db, identity, Place(old.document_id, newest, best.start, best.end))
