"""The `gaps` and `ratings` commands."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ragtrail.cli.commands import Commands, UserCommand
from ragtrail.cli.governance.audit import export_rows
from ragtrail.cli.output import changes, citations, terminal, times

if TYPE_CHECKING:
    from ragtrail.results.owners.verified import BadRatings, Gaps

app = Commands()

_PAGE = 1000

Limit = Annotated[int, typer.Option(help="How many to list.")]
Offset = Annotated[int, typer.Option(help="How many to skip.")]


@app.command()
def gaps(
    command: UserCommand,
    limit: Limit = 50,
    offset: Offset = 0,
    dismiss: Annotated[str | None, typer.Option(metavar="GAP", help="Close this one without an answer.")] = None,
) -> None:
    """List unanswered and badly rated questions, grouped by meaning, the most asked first."""
    if dismiss is None:
        command.emit(command.client.gaps(limit=limit, offset=offset), _draw_gaps)
    else:
        dismissed = command.client.dismiss_gap(dismiss)
        command.emit(dismissed, f"Dismissed {changes.counted(dismissed.questions, 'question')}.")


def _draw_gaps(result: "Gaps") -> None:
    for gap in result.gaps:
        terminal.line((f"{gap.count} × ", "cyan"), (" / ".join(gap.questions[:1]), "bold"))
        for wording in gap.questions[1:]:
            terminal.line(wording, indent=4)
        bad = f" · {gap.count - gap.unanswered} rated bad" if gap.count > gap.unanswered else ""
        terminal.line((f"{gap.id} · last asked {gap.last_asked}{bad}", "dim"), indent=4)
        for where in dict.fromkeys("".join(text for text, _ in citations.place(each)) for each in gap.closest):
            terminal.line((f"close: {where}", "dim"), indent=4)
        terminal.line()
    hint = "Answer one with: ragtrail verified add --gap GAP --question ... --answer ... --document ..."
    terminal.line(
        f"{len(result.gaps)} of {changes.counted(result.total, 'gap')}. {hint}" if result.total else "No gaps."
    )


@app.command()
def ratings(
    command: UserCommand,
    text: Annotated[str | None, typer.Option(help="Only those with these words in the question or comment.")] = None,
    document: Annotated[str | None, typer.Option(metavar="SOURCE/PATH", help="Only answers that cite it.")] = None,
    since: Annotated[str | None, typer.Option(metavar="WHEN", help=times.HELP)] = None,
    until: Annotated[str | None, typer.Option(metavar="WHEN", help="Only those before then.")] = None,
    with_comment: Annotated[bool, typer.Option("--with-comment", help="Only those with a comment.")] = False,
    unsettled: Annotated[bool, typer.Option("--unsettled", help="Not those answered or dismissed since.")] = False,
    limit: Limit = 20,
    offset: Offset = 0,
    export: Annotated[Path | None, typer.Option(metavar="FILE", help="Write all to .jsonl, .csv or .xlsx.")] = None,
) -> None:
    """List or export the answers that were rated bad, with their comments."""
    wanted: dict[str, Any] = {
        "text": text,
        "document": document,
        "since": times.parse(since),
        "until": times.parse(until),
    }
    fetch = partial(command.client.bad_ratings, **wanted, with_comment=with_comment, unsettled=unsettled)
    if export is None:
        command.emit(fetch(limit=limit, offset=offset), _draw_ratings)
    else:
        pages = (fetch(limit=_PAGE, offset=start) for start in range(0, fetch(limit=0).total, _PAGE))
        export_rows(command, (each for page in pages for each in page.ratings), export, "rating")


def _draw_ratings(result: "BadRatings") -> None:
    withheld = ("not shown", "dim italic")
    for each in result.ratings:
        terminal.line((" ".join(each.question.split()), "bold"))
        terminal.line(("Answer   ", "cyan"), withheld if each.answer is None else each.answer, indent=2)
        if each.comment != "":
            terminal.line(("Comment  ", "cyan"), each.comment or withheld, indent=2)
        facts = (each.id, str(each.day), each.user, each.answer_id, *each.documents, "settled" * each.settled)
        terminal.line((" · ".join(filter(None, facts)), "dim"), indent=2)
        terminal.line()
    terminal.line(f"{len(result.ratings)} of {changes.counted(result.total, 'bad rating')}.")
