"""The cleaner agent. Its whole input is one named hand-off: it reads no document, no other batch and no memory."""

from collections import Counter
from collections.abc import Iterator, Sequence

from agent.registry.table_agents import version_at_work
from agent.tables.cleaning import carry_over
from agent.tables.cleaning.validation import MISSING, Validator
from catalog.audit import chain
from catalog.database import Connection
from catalog.schema.tables import Handoff, HandoffDocument, Outcome, Signature, TableDecision, TableRecord
from catalog.store import Catalog
from catalog.tables import decisions, handoffs, records
from catalog.tables.declaration import Table
from catalog.tables.records import Change, SeenRecord
from ragtrail.common.errors import InvalidError, NotFoundError
from ragtrail.results.documents.tables import HandoffState, RecordState

_RETURNS = 2
_FEWEST_TO_STOP = 10
_FAILED = {"returned", "review"}


def clean(catalog: Catalog, table: Table, name: str, *, force: bool = False) -> HandoffState | None:
    """Let a hand-off take effect, and return its new state; or nothing, if another cleaner has seen to it."""
    with catalog.lock(f"cleaner {table.name}"):
        with catalog.read() as db:
            handoff = next(iter(handoffs.named(db, table, [name])), None)
            if handoff is None:
                raise NotFoundError(f"Table '{table.name}' has no such hand-off.")
            if handoff.state == "done":
                return None
            entries = handoffs.entries(db, name)
        validator = Validator(table)
        usable = entries if handoff.declaration == table.digest else []
        cleaned = [record for entry in usable for record in _cleaned(validator, handoff, entry)]
        cleaner = Signature(agent="cleaner", version=version_at_work(catalog, table, "cleaner"))
        # One transaction writes the records and closes the hand-off, so it takes effect once or not at all.
        with catalog.write() as db:
            current = handoffs.keep_current(db, table, name, (entry.document for entry in usable))
            state, final = _apply(catalog, db, validator, handoff, current, cleaned, force)
            outcome = _outcome(final, superseded=len(entries) - len(current))
            if (state, outcome) != (handoff.state, handoff.outcome):
                handoffs.finish(db, name, state, outcome, cleaner)
                details = {"table": table.name, "batch": handoff.batch, "state": state}
                chain.append(catalog.keys, db, "hand-off", tenant=table.tenant, user=None, subject=name, **details)
    return state


def _cleaned(validator: Validator, handoff: Handoff, entry: HandoffDocument) -> Iterator[TableRecord]:
    if entry.version is None or entry.content is None:
        return
    # Code would read the same cells again, so only a model gets its records back.
    rejected: RecordState = "returned" if entry.by_model and handoff.attempt <= _RETURNS else "review"
    checked = validator.check(entry.records)
    for record, wording, (values, faults) in zip(entry.records, entry.wordings, checked, strict=True):
        yield TableRecord(
            **record._replace(faults=faults)._asdict(),
            **validator.table.digests(values),
            document=entry.document,
            table=handoff.table,
            version=entry.version,
            content=entry.content,
            handoff=handoff.id,
            state=rejected if faults else "row",
            data=values,
            wording=wording,
        )


def _apply(
    catalog: Catalog,
    db: Connection,
    validator: Validator,
    handoff: Handoff,
    documents: set[str],
    cleaned: Sequence[TableRecord],
    force: bool,
) -> tuple[HandoffState, list[TableRecord]]:
    table, is_first = validator.table, handoff.attempt == 1
    arriving = [each for each in cleaned if each.document in documents]
    with db.begin_nested() as moving_decisions:
        successors = carry_over.move_decisions(catalog, db, table, documents, arriving) if is_first else []
        made = decisions.of(db, table)
        final = [
            each._replace(**decided(validator, each, made[each.id])) if each.id in made else each for each in arriving
        ]
        failed = sum(each.state in _FAILED for each in final)
        if is_first and len(final) >= _FEWEST_TO_STOP and failed * 2 > len(final) and not force:
            moving_decisions.rollback()
            return "stopped", final
    carry_over.keep_beaten(db, table, successors, final)
    records.replace(db, table, documents, final, only_returned=not is_first)
    return "done", final


def decided(validator: Validator, record: TableRecord | SeenRecord, decision: TableDecision) -> Change:
    """Corrections are checked again, since the table may have changed."""
    if decision.action == "drop":
        return {"state": "dropped"}
    table, values, faults = validator.table, dict(record.data), dict(record.faults)
    for name in decision.corrections.keys() & table.fields.keys():
        faults.pop(name, None)
        corrected = decision.corrections[name]
        checker = validator.unbounded if name in decision.confirmed else validator
        try:
            values[name] = checker.value(name, "" if corrected is None else str(corrected), exact=True)
        except InvalidError as error:
            values[name], faults[name] = None, str(error)
        if values[name] is None and table.fields[name].required:
            faults.setdefault(name, MISSING)
    digests = table.digests(values)
    stands = not faults or (decision.action == "accept" and digests["key"] is not None)
    return Change(data=values, faults=faults, state="row" if stands else "review", **digests)


def _outcome(final: Sequence[TableRecord], superseded: int) -> Outcome:
    states = Counter(each.state for each in final)
    faults = Counter(name for each in final if each.state in _FAILED for name in each.faults)
    rows, returned, review, dropped = states["row"], states["returned"], states["review"], states["dropped"]
    return Outcome(rows=rows, returned=returned, review=review, dropped=dropped, faults=faults, superseded=superseded)
