"""Carrying out what a person decides about a waiting record."""

import json
from collections.abc import Mapping, Sequence

from agent.tables.cleaning.cleaner import decided
from agent.tables.cleaning.validation import Validator
from agent.tables.reviewing import consequences, corrections, queue
from agent.tables.reviewing.consequences import Consent
from agent.tables.reviewing.corrections import Correction
from catalog.access.identity import Identity
from catalog.audit import chain
from catalog.schema.base import now
from catalog.schema.tables import Action, TableDecision
from catalog.store import Catalog
from catalog.tables.declaration import Table, declared
from catalog.tables.records import Change, SeenRecord
from ragtrail.common.errors import ForbiddenError, UsageError
from ragtrail.results.documents.tables import DecidedRecord, RecordAction, Value

_ACTIONS: tuple[RecordAction, ...] = ("accept", "correct", "drop")


def decide(
    catalog: Catalog,
    identity: Identity,
    name: str,
    action: str,
    values: Mapping[str, Value],
    keep: Sequence[str],
    consent: Consent,
) -> DecidedRecord:
    """Accepting leaves a record's faulty fields empty, or puts it above its rivals. A correction must mend them all."""
    if action not in _ACTIONS:
        raise UsageError("A record can be accepted, corrected or dropped; choose accept, correct or drop.")
    if (action == "correct") != bool(values or keep):
        raise UsageError("Give values, like total=1200.50, or fields to keep, with `correct` and with no other action.")
    table = _table_of(catalog, identity, name)
    if not queue.may_decide(identity, table):
        raise ForbiddenError(f"Only the source's owner, an admin or the `reviewers` of '{table.name}' may decide this.")
    validator = Validator(table)
    typed = corrections.typed(catalog, validator, values)
    with catalog.write() as db:
        waiting, earlier = queue.choices(db, identity, table)
        if name not in waiting:
            raise queue.not_waiting(name, waiting)
        record = waiting[name].record
        typed = corrections.completed(db, validator, record, typed, keep)
        corrections.refuse_erased(db, table, [values, typed.originals])
        decision = _decision(validator, waiting[name], earlier.get(record.id), action, typed, identity.user)
        change = _mended(validator, record, decision)
        lost = consequences.carry_out(db, identity, table, record, change, decision, consent)
        if not (is_dry := consent == "dry run"):
            digest = catalog.keys.digest("correction", name, json.dumps(typed.values, sort_keys=True))
            details = {"table": table.name, "document": record.document, "fields": sorted(typed.values)}
            chain.append_by(catalog.keys, db, identity, "review", name, **details, action=action, digest=digest)
    return DecidedRecord(
        id=name, table=table.name, action=action, state=change["state"], takes_out=lost, dry_run=is_dry
    )


def _table_of(catalog: Catalog, identity: Identity, name: str) -> Table:
    tables = [Table(catalog, each) for each in declared(catalog, identity)]
    with catalog.read() as db:
        waiting = {each: table for table in tables for each in queue.choices(db, identity, table)[0]}
    if name not in waiting:
        raise queue.not_waiting(name, waiting)
    return waiting[name]


def _decision(
    validator: Validator,
    item: queue.Item,
    earlier: TableDecision | None,
    action: Action,
    typed: Correction,
    user: str | None,
) -> TableDecision:
    """A corrected record may come back as a conflict, so a decision builds on the one before it."""
    table, record, rivals = validator.table, item.record, item.rivals
    values, originals, currencies, confirmed = corrections.merged(validator, record, earlier, typed)
    # Only the audit log names who merely settled a conflict: a row's readers may not know of it.
    user = earlier.user if earlier and rivals and action == "accept" else user
    if rivals and action != "drop":
        action = "accept" if record.faults else "correct" if values else "prefer"
    sealed = table.keys.seal(json.dumps(originals))
    beats = sorted({*(earlier.beats if earlier else ()), *(each.digest for each in rivals)})
    return TableDecision(
        record.id, table.name, record.document, action, values, sealed, beats, user, now(), currencies, confirmed
    )


def _mended(validator: Validator, record: SeenRecord, decision: TableDecision) -> Change:
    change = decided(validator, record, decision)
    if change["state"] == "review":
        name = next((each for each in validator.table.settings.key if each in change["faults"]), min(change["faults"]))
        raise UsageError(f"'{name}' {change['faults'][name]}; correct it, keep it if it is right, or drop the record.")
    return change
