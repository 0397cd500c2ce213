"""Every kind of text that is stored beside the documents, behind one contract for taking text out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import sqlalchemy as sa

from catalog import rows
from catalog.database import in_groups
from catalog.schema.base import now
from catalog.store import Catalog
from governance.text_removal.agents import Memories, Prompts, ToolCalls, Usage
from governance.text_removal.answers import Answers, AuditLog, Ratings
from governance.text_removal.changes import ChangeDigests
from governance.text_removal.contract import Edit, Edits, ErasedDocuments, ErasedUser, Expiry, R, Rewrite, StoredText
from governance.text_removal.labels import Alerts, ExcludedPaths, KeyLabels, Links
from governance.text_removal.synced import Labels, RemotePeople, SourceState
from governance.text_removal.tables import TableDecisions, TableRecords
from governance.text_removal.verified import GapVectors, VerifiedAnswers

Removal = ErasedDocuments | ErasedUser | Rewrite | Expiry

_PERSONAL: Sequence[StoredText] = (Memories(), ToolCalls(), Usage())
#: Ratings come before the answers with which they would vanish uncounted. The audit log comes last, because an
#: interrupted erasure finds its user by the name that is still there.
KINDS: Sequence[StoredText] = (
    *(*_PERSONAL, Prompts(), TableRecords(), TableDecisions(), KeyLabels(), Alerts(), Links()),
    *(ExcludedPaths(), VerifiedAnswers(), GapVectors(), ChangeDigests()),
    *(Labels(), RemotePeople(), SourceState()),
    *(Ratings(), Answers(), AuditLog()),
)
Key = tuple[object, ...]


def remove(
    catalog: Catalog, removal: Removal, *, carry_out: bool, kinds: Sequence[StoredText] = KINDS
) -> dict[str, int]:
    """Count the rows that a removal changes, by name; and with `carry_out`, change them."""
    changed: dict[str | None, set[Key]] = defaultdict(set)
    for kind in kinds:
        outcomes = [(edit.name, _run(catalog, edit, carry_out)) for edit in _edits(kind, catalog, removal)]
        for name, keys in outcomes:
            changed[name].update(keys)
        # Even if no row changed, since an earlier run may have died just here; but not after every sync.
        if carry_out and (any(keys for _, keys in outcomes) or not isinstance(removal, Expiry)):
            kind.drop_projections(catalog, removal.tenant)
    return {name: len(keys) for name, keys in changed.items() if name and keys}


def forget_leaver(catalog: Catalog, tenant: str, user: str) -> dict[str, int]:
    """Remove what a namesake must not inherit. Their answers stay in the audit."""
    counts = remove(catalog, ErasedUser(tenant, user, now()), carry_out=True, kinds=_PERSONAL)
    return dict.fromkeys(("sessions", "memories", "tool_calls"), 0) | counts


def _edits(kind: StoredText, catalog: Catalog, removal: Removal) -> Edits:
    match removal:
        case ErasedDocuments():
            return kind.erase_documents(catalog, removal)
        case ErasedUser():
            return kind.erase_user(catalog, removal)
        case Rewrite():
            return kind.rewrite(catalog, removal)
        case Expiry():
            return kind.expire(catalog, removal)


def _run(catalog: Catalog, edit: Edit[R], carry_out: bool) -> list[Key]:
    """The keys of the rows that change. The search holds no writer up, so each row is revised again when written."""
    with catalog.read() as db:
        keys = [_key(edit, row) for row, _ in _changes(db, edit, sa.true())]
    if not carry_out:
        return keys
    return [key for group in in_groups(keys, 200) for key in _apply(catalog, edit, group)]


def _changes(db: sa.Connection, edit: Edit[R], among: sa.ColumnElement[bool]) -> Iterator[tuple[R, R | None]]:
    query = sa.select(edit.table).where(edit.where, among).execution_options(yield_per=500)
    return ((old, new) for old in rows.stream(db, edit.row, query) if (new := edit.revise(old)) != old)


def _apply(catalog: Catalog, edit: Edit[R], keys: Sequence[Key]) -> list[Key]:
    with catalog.write() as db:
        changes = list(_changes(db, edit, _among(edit, keys)))
        if deleted := [_key(edit, old) for old, new in changes if new is None]:
            db.execute(sa.delete(edit.table).where(_among(edit, deleted)))
        for old, new in changes:
            if new is not None:
                values = {name: value for name, was, value in zip(old._fields, old, new, strict=True) if value != was}
                db.execute(sa.update(edit.table).where(_among(edit, [_key(edit, old)])).values(values))
        if edit.then and changes:
            edit.then(db, changes)
    return [_key(edit, old) for old, _ in changes]


def _key(edit: Edit[R], row: R) -> Key:
    values = row._asdict()
    return tuple(values[column.name] for column in edit.table.primary_key)


def _among(edit: Edit[R], keys: Sequence[Key]) -> sa.ColumnElement[bool]:
    """Spelt out, because SQLite uses no index for a list of tuples."""
    columns = list(edit.table.primary_key)
    return sa.or_(*(sa.and_(*(each == value for each, value in zip(columns, key, strict=True))) for key in keys))
