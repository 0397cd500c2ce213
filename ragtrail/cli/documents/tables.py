"""Commands that fill and print tables."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ragtrail.cli.commands import Commands, TenantCommand, UserCommand
from ragtrail.cli.governance import review
from ragtrail.cli.options import Reveal
from ragtrail.cli.output import terminal

if TYPE_CHECKING:
    from ragtrail.results.documents.tables import TableRow, TableRows, TableRun

app = Commands()
tables = Commands(help="Fill and read the tables that ragtrail.yaml declares.", no_args_is_help=False)
app.add_typer(tables, name="table")
app.add_typer(review.app)

_ROWS_DRAWN, _NAMES_DRAWN = 200, 5


@tables.command()
def run(
    command: TenantCommand,
    name: str,
    force: Annotated[bool, typer.Option("--force", help="Send records to review even if most of them fail.")] = False,
) -> None:
    """Bring a table up to date with its synced source."""
    report = command.client.run_table(name, force=force)
    command.emit(report, _draw_run)
    if report.error:
        terminal.fail(report.error)
        raise typer.Exit(1)


def _draw_run(report: "TableRun") -> None:
    draw_report(report)
    if not report.handoffs:
        terminal.line(("Nothing has been handed off yet; `ragtrail sync` brings documents in.", "dim"), indent=2)
    elif not report.error and not any(each.new for each in report.handoffs):
        terminal.line(("It was up to date. The latest batch gave:", "dim"), indent=2)
    for each in report.handoffs:
        names = ("documents", "deleted", "records", "rows", "returned", "review", "dropped", "superseded")
        counts = ", ".join(f"{name} {count:,}" for name in names if (count := getattr(each, name)))
        origin = f"  batch {each.batch}, attempt {each.attempt}, {each.state} {terminal.age(each.finished)}"
        terminal.line((each.id, "cyan"), f"  {counts}", (origin, "dim"), indent=2)


def draw_report(report: "TableRun") -> None:
    """The state of a table after a run, and what it needs from a person."""
    if report.rows is None:
        return
    terminal.line((f"table {report.table}", "bold"), f": {report.rows:,} rows")
    notes = [f"Waiting for review: {report.review:,}. See `ragtrail review`."] if report.review else []
    if report.needs_model:
        notes += [f"Documents of prose skipped: {report.prose_waiting:,}. They need `llm` in ragtrail.yaml."]
    if empty := report.without_records:
        more = f" and {len(empty) - _NAMES_DRAWN:,} more" if len(empty) > _NAMES_DRAWN else ""
        notes += [f"No record found in {', '.join(empty[:_NAMES_DRAWN])}{more}; other field names need `aliases`."]
    for note in notes:
        terminal.line((note, "yellow"), indent=2)


@tables.command()
def rows(
    command: UserCommand,
    name: str,
    export: Annotated[Path | None, typer.Option(metavar="FILE", help="Write to a .csv, .xlsx or .jsonl file.")] = None,
    text: Annotated[str, typer.Option(metavar="WORDS", help="Only the rows that hold these words.")] = "",
    where: Annotated[list[str] | None, typer.Option(metavar="FILTER", help="Like total>=100; repeatable.")] = None,
    reviewed: Annotated[bool, typer.Option("--reviewed", help="Only corrected or accepted rows.")] = False,
    order_by: Annotated[str | None, typer.Option(metavar="FIELD", help="Order the rows by this field.")] = None,
    descending: Annotated[bool, typer.Option("--descending", help="The largest first.")] = False,
    reveal: Reveal = False,
) -> None:
    """Print or export the rows that you may read."""
    result = command.client.table_rows(
        name, text=text, where=where or (), reviewed=reviewed, order_by=order_by, descending=descending, reveal=reveal
    )
    if export is None:
        command.emit(result, _draw_rows)
        return
    from ragtrail.common.export import write
    from ragtrail.results.documents.tables import ExportedTable

    count = write(result.flat(), export, result.columns)
    receipt = ExportedTable(table=name, file=str(export), exported=count, review=result.review)
    command.emit(receipt, lambda _: terminal.text(f"Wrote {count:,} rows to {export}.", _held(result)))


def _origin(row: "TableRow") -> str:
    return f"{row.document} v{row.version}" + (f", corrected: {', '.join(row.corrected)}" if row.corrected else "")


def _held(result: "TableRows") -> tuple[str, str]:
    return f" Waiting for review: {result.review:,}." if result.review else "", "yellow"


def _draw_rows(result: "TableRows") -> None:
    found = result.rows
    if found:
        cells = ([*row.display.values(), _origin(row)] for row in found[:_ROWS_DRAWN])
        terminal.console().print(terminal.table([*result.fields, "from"], cells))
    rest = f" These are the first {_ROWS_DRAWN}; --export or --json gives all." if len(found) > _ROWS_DRAWN else ""
    terminal.line((f"{len(found):,} rows.{rest}", "dim"), _held(result))
