"""The one rule by which a document's readers change: they widen only when someone means it.

A document follows the setting that granted its readers, and a more specific one that is written over the source's own.
Whatever else would widen them, such as a rule that has gone or a text that has moved, puts the document on hold: it
keeps the readers that it had, until that setting is back or the operator accepts the change.
"""

from dataclasses import dataclass, replace
from typing import Self

from catalog.access.rules import OWNER, RIGHTS, ROW, SOURCE, Grant, Readers, Rules
from catalog.schema.knowledge import Document


@dataclass(frozen=True, slots=True)
class Standing:
    """The columns of a document that say who may read it, and why."""

    readers: Readers
    granted_by: str  # empty if unknown
    ceiling: Readers | None = None  # while it is set, nobody else may read the document
    awaits: str | None = None  # the setting whose return lifts the ceiling

    @classmethod
    def of(cls, document: Document) -> Self:
        return cls(document.readers, document.granted_by, document.ceiling, document.awaits)


def follow(rules: Rules, old: Standing, grant: Grant, came_from: Readers | None = None) -> Standing:
    """For a file that is there. `came_from` is the readers of the place from which its text has moved."""
    lifted = Standing(old.readers, grant.by) if grant.by == old.awaits else _regranted(old, grant)
    new = _capped(rules, lifted, grant, came_from)
    # A file that lacks its last lines, or a source that lacks its `readers`, may be narrow only for the moment.
    may_be_passing = rules.settings.uncut is not None or (grant.by == OWNER and lifted.ceiling is not None)
    return Standing(new.readers, grant.by) if new.readers == grant.readers and not may_be_passing else new


def freeze(rules: Rules, old: Standing, grant: Grant, went_to: Readers | None = None) -> Standing:
    """For a file that is gone: its old versions gain no readers, nor keep any that its text lost by moving."""
    if old.ceiling is None:
        old = replace(old, ceiling=old.readers, awaits=old.granted_by)
    return _capped(rules, _regranted(old, grant), grant, went_to)


def _regranted(old: Standing, grant: Grant) -> Standing:
    new = replace(old, granted_by=grant.by)
    if old.granted_by not in grant.settings:
        return replace(new, ceiling=old.readers, awaits=old.granted_by if old.ceiling is None else old.awaits)
    hides_another_rule = old.granted_by not in {grant.by, ROW, SOURCE, OWNER, RIGHTS}
    if hides_another_rule and old.ceiling is None:
        return replace(new, ceiling=old.readers)
    return new


def _capped(rules: Rules, standing: Standing, grant: Grant, limit: Readers | None) -> Standing:
    if limit is not None and (standing.ceiling is None or rules.narrower(limit, standing.ceiling) != standing.ceiling):
        ceiling = limit if standing.ceiling is None else rules.narrower(limit, standing.ceiling)
        standing = replace(standing, ceiling=ceiling, awaits=None)
    readers = grant.readers if standing.ceiling is None else rules.narrower(standing.ceiling, grant.readers)
    return replace(standing, readers=readers)
