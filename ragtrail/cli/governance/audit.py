"""The `audit` command."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

import typer

from ragtrail.cli.commands import Command, Commands, UserCommand
from ragtrail.cli.options import Reveal
from ragtrail.cli.output import changes, citations, terminal, times
from ragtrail.cli.output.changes import STATE_STYLES
from ragtrail.common.errors import UsageError

if TYPE_CHECKING:
    from rich.table import Table
    from rich.tree import Tree

    from ragtrail.results import Result
    from ragtrail.results.governance import audit as results

app = Commands()

Page = TypeVar("Page", "results.PastAnswers", "results.AuditLog")

_DRAWN_APART = {"step", "ms", "messages"}


def export_rows(command: Command, rows: Iterable["Result"], path: Path, noun: str) -> None:
    from ragtrail.common import export
    from ragtrail.results.governance.audit import ExportedRows

    count = export.write((each.to_json() for each in rows), path)
    command.emit(ExportedRows(file=str(path), rows=count), f"Wrote {changes.counted(count, noun)} to {path}.")


@app.command()
def audit(
    command: UserCommand,
    answer_id: Annotated[str | None, typer.Argument(help="Without one, list answers, newest first.")] = None,
    asker: Annotated[str | None, typer.Option("--user", metavar="USER", help="Only this user's.")] = None,
    status: Annotated[Literal["answered", "refused", "needs_human", "failed"] | None, typer.Option()] = None,
    agent: Annotated[str | None, typer.Option(help="Only this agent's.")] = None,
    session: Annotated[str | None, typer.Option(metavar="ID", help="Only this conversation's.")] = None,
    document: Annotated[str | None, typer.Option(metavar="SOURCE/PATH", help="Only those that cite it.")] = None,
    text: Annotated[str | None, typer.Option(help="Only those with this in the question or answer.")] = None,
    since: Annotated[str | None, typer.Option(metavar="WHEN", help=times.HELP)] = None,
    until: Annotated[str | None, typer.Option(metavar="WHEN", help="Only those before then.")] = None,
    out_of_date: Annotated[bool, typer.Option("--out-of-date", help="Only those whose passages changed.")] = False,
    log: Annotated[bool, typer.Option("--log", help="List the audit log: also syncs, reveals and erasures.")] = False,
    limit: Annotated[int, typer.Option(help="How many to list. An export has them all.")] = 20,
    before: Annotated[str | None, typer.Option(metavar="ID", help="Continue a list after this one.")] = None,
    export: Annotated[Path | None, typer.Option(metavar="FILE", help="Write to .jsonl, .csv or .xlsx.")] = None,
    reveal: Reveal = False,
) -> None:
    """Trace an answer back to its passages, versions, batches and sources; or list and export answers."""
    start, end = times.parse(since), times.parse(until)
    of_answers = any([status, agent, session, document, text, out_of_date])
    if answer_id is not None and any([asker, start, end, of_answers, log, export, before]):
        raise UsageError("Give either an answer's id, or options that list answers.")
    if (log and of_answers) or (reveal and answer_id is None):
        raise UsageError("--log filters only by --user, --since and --until; --reveal needs an answer's id.")
    records = partial(command.client.audit_log, user=asker, since=start, until=end)
    answers = partial(command.client.answers, user=asker, since=start, until=end, status=status, agent=agent or None)
    answers = partial(answers, session=session or None, document=document or None, text=text, out_of_date=out_of_date)
    if answer_id is not None:
        command.emit(command.client.audit(answer_id, reveal=reveal), _draw_audit)
    elif export and log:
        export_rows(command, (each for page in _pages(records, before) for each in page.records), export, "record")
    elif export:
        export_rows(command, (each for page in _pages(answers, before) for each in page.answers), export, "answer")
    elif log:
        command.emit(records(limit=limit, before=before), _draw_log)
    else:
        command.emit(answers(limit=limit, before=before), _draw_list)


def _pages(fetch: Callable[..., Page], before: str | None) -> Iterator[Page]:
    yield (page := fetch(limit=1000, before=before))
    while page.next:
        yield (page := fetch(limit=1000, before=page.next))


def _draw_list(page: "results.PastAnswers") -> None:
    def row(answer: "results.PastAnswer") -> list[object]:
        status = ("out of date", "yellow") if answer.out_of_date else answer.status
        question = " ".join(answer.question.split())[:120] if answer.question else ("removed", "dim italic")
        return [(answer.id, "cyan"), terminal.age(answer.time), changes.asker(answer.user), status, question]

    _draw_page(terminal.table(["Answer", "When", "Who", "Status", "Question"], map(row, page.answers)), page)


def _draw_log(page: "results.AuditLog") -> None:
    rows = (
        [each.number, times.local(each.time), changes.asker(each.user), each.kind, each.subject]
        for each in page.records
    )
    _draw_page(terminal.table(["Record", "When", "Who", "What", "Of"], rows), page)


def _draw_page(table: "Table", page: "results.PastAnswers | results.AuditLog") -> None:
    for column in table.columns[:-1]:
        column.no_wrap = True
    terminal.console().print(table if table.rows else "Nothing matches.")
    if page.next:
        terminal.line((f"There are more: add --before {page.next}", "dim"))


def _draw_audit(record: "results.Audit") -> "Tree":
    text, missing = terminal.text, ("withheld" if record.withheld else "removed", "dim italic")
    who = f"  {record.status} · {record.user or 'operator'} in {record.tenant} · {record.time.isoformat()}"
    tree = terminal.tree(text((f"Answer {record.id}", "bold"), (who, "dim")))
    tree.add(text(("Question  ", "cyan"), record.question or missing))
    tree.add(text(("Answer    ", "cyan"), record.answer or missing))
    if mark := record.verified:
        tree.add(text(("Verified  ", "cyan"), f"by {mark.by or 'operator'} · {mark.time.isoformat()} · {mark.id}"))
    if record.passages_left_out:
        tree.add(text(("It drew on documents that you may not read; what comes from them is withheld.", "yellow")))
    batches = {batch.id: batch for batch in record.batches}
    for passage in record.citations:
        _draw_citation(tree, passage, batches.get(passage.batch))
    if others := [each for each in record.retrieved if not each.citation]:
        branch = tree.add(text(("Also retrieved", "cyan")))
        for each in others:
            place = ((part, "dim") for part, _ in citations.place(each))
            branch.add(text(*place, (f" · version {each.version}", "dim")))
    branch = tree.add(text(("Steps", "cyan")))
    for step in record.steps:
        details = "".join(f" · {name} {value}" for name, value in step.items() if name not in _DRAWN_APART)
        drawn = branch.add(text(step["step"], (f"  {step['ms']} ms{details}", "dim")))
        for message in step.get("messages", ()):
            said = message.get("content") or message.get("tool_calls")
            drawn.add(text((f"{message['role']}  ", "cyan"), (said, "dim")))
    return tree


def _draw_citation(
    tree: "Tree", passage: "results.SeenPassage | results.RemovedPassage", batch: "results.SyncBatch | None"
) -> None:
    from ragtrail.results.governance.audit import SeenPassage

    text, state = terminal.text, (f"  {passage.state}", STATE_STYLES[passage.state])
    branch = tree.add(text((f"[{passage.citation}] ", "cyan"), *citations.place(passage), state))
    if isinstance(passage, SeenPassage):
        branch.add(text((passage.display, "italic")))
    version = branch.add(text(f"version {passage.version}", (f" · owner {passage.owner}", "dim")))
    if batch:
        synced = version.add(text(f"batch {batch.id}", (f" · {batch.started.isoformat()} · by {batch.trigger}", "dim")))
        synced.add(text(f"source {batch.source}"))
