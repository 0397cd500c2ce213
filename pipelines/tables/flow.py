"""The two steps that fill a table. They pass on ids and counts, never text."""

from agent.tables.cleaning import cleaner
from agent.tables.extracting import extractor
from agent.tables.querying import view
from catalog import alerts
from catalog.access.identity import Identity
from catalog.schema.tables import Handoff
from catalog.store import Catalog
from catalog.tables import backlog, handoffs, records
from catalog.tables.declaration import Table
from ragtrail.common.errors import RagtrailError
from ragtrail.common.text.grids import FORMATS
from ragtrail.results.documents.tables import Cleaned, CountedHandoff, Extracted, HandoffState, TableRun


def extract(catalog: Catalog, table: str) -> Extracted:
    extraction = extractor.extract(catalog, Table(catalog, table))
    return Extracted(handoffs=extraction.handoffs, prose_waiting=extraction.waiting)


def clean(catalog: Catalog, table: str) -> Cleaned:
    """Clean what is ready, and see the flow through: the extractor answers what comes back, and reads further prose."""
    report = run(catalog, table)
    if report.error:
        raise RagtrailError(report.error)
    new = [each.id for each in report.handoffs if each.new]
    return Cleaned(handoffs=new, rows=report.rows, review=report.review, prose_waiting=report.prose_waiting)


def run(catalog: Catalog, name: str, *, force: bool = False) -> TableRun:
    """Bring a table up to date. With `force`, records go to review however many fail. A failure is in `error`."""
    table, cleaned = Table(catalog, name), list[str]()
    error, may_go_on = None, _clean_all(catalog, table, "ready", cleaned, force)
    while may_go_on:
        error, before = extractor.extract(catalog, table).error, len(cleaned)
        may_go_on = _clean_all(catalog, table, "ready", cleaned, force)
        if may_go_on:  # the documents that stopped the flow earlier may have been mended since
            _clean_all(catalog, table, "stopped", cleaned, force)
        may_go_on &= len(cleaned) > before and not error
    return _report(catalog, table, cleaned, error)


def _clean_all(catalog: Catalog, table: Table, state: HandoffState, cleaned: list[str], force: bool) -> bool:
    """Return whether the flow may go on."""
    names = handoffs.ids_in(catalog, table, state)
    for name in names:
        outcome = cleaner.clean(catalog, table, name, force=force)
        if outcome not in {None, state}:
            cleaned.append(name)
        if outcome == "stopped" and state == "ready":
            return False
    return True


def _report(catalog: Catalog, table: Table, cleaned: list[str], error: str | None) -> TableRun:
    operator = Identity.operator(catalog.settings, table.tenant)
    with catalog.read() as db:
        names = [*cleaned, *handoffs.ids_in(db, table, "stopped")] or handoffs.ids_of_latest_batch(db, table)
        shown = [_counted(each, each.id in cleaned) for each in handoffs.named(db, table, dict.fromkeys(names))]
        rows, waiting, _ = view.of(db, table, records.heads(db, operator, table))
        prose = sum(each.format not in FORMATS for each in backlog.unread(db, table))
        empty = backlog.without_records(db, table)
    # One message for each hand-off that leaves items, also where a crash kept the run that cleaned it from telling.
    message = f"Records of table '{table.name}' wait for review ({len(waiting):,} in all). See `ragtrail review`."
    for name in sorted({each.record.handoff for each in waiting}):
        alerts.queue(catalog, f"review {name}", table.tenant, "review", message)
    return TableRun(
        table=table.name,
        handoffs=shown,
        rows=len(rows),
        review=len(waiting),
        prose_waiting=prose,
        needs_model=bool(prose) and catalog.settings.llm is None,
        without_records=empty,
        error=next((_why_stopped(table, each) for each in shown if each.state == "stopped"), error),
    )


def _counted(handoff: Handoff, is_new: bool) -> CountedHandoff:
    counts = {**handoff.summary, **(handoff.outcome or {})}
    return CountedHandoff.model_validate({**handoff._asdict(), **counts, "new": is_new})


def _why_stopped(table: Table, handoff: CountedHandoff) -> str:
    failed, worst = handoff.review + handoff.returned, max(handoff.faults, key=handoff.faults.__getitem__)
    return (
        f"Table '{table.name}' stopped: {failed:,} of {failed + handoff.rows + handoff.dropped:,} records of "
        f"batch {handoff.batch} failed, most often on '{worst}'; mend the files or the declaration, or send them to "
        f"review with `ragtrail table run {table.name} --force`."
    )
