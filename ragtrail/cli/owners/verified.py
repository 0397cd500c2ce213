"""The `verified` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ragtrail.cli.commands import Command, Commands, UserCommand
from ragtrail.cli.output import changes, terminal
from ragtrail.cli.owners.gaps import Limit, Offset

if TYPE_CHECKING:
    from ragtrail.results.owners.verified import VerifiedAnswer, VerifiedAnswers

app = Commands(name="verified", help="Give your own answers, and keep them true.", no_args_is_help=True)

Id = Annotated[str, typer.Argument(metavar="ID", help="As `ragtrail verified list` prints it.")]
Document = Annotated[str | None, typer.Option(metavar="SOURCE/PATH", help="It serves its readers, and lapses with it.")]
Source = Annotated[str | None, typer.Option("--source", metavar="SOURCE", help="Or: it serves this source's readers.")]
_STATES = {
    "current": ("served", "green"),
    "lapsed": ("lapsed: a passage behind it has changed; confirm or remove it", "yellow"),
    "orphaned": ("lapsed: its document is no longer searched; confirm it with another, or remove it", "yellow"),
}


@app.command()
def add(
    command: UserCommand,
    question: Annotated[str, typer.Option(help="It also serves other wordings of this.")],
    answer: Annotated[str, typer.Option(help="What people are told.")],
    document: Document = None,
    source: Source = None,
    gap: Annotated[str | None, typer.Option(metavar="ID", help="The gap or bad rating that it answers.")] = None,
    corrects: Annotated[str | None, typer.Option(metavar="ANSWER_ID", help="Tell this answer's asker.")] = None,
) -> None:
    """Answer a question yourself. Those who asked it in vain are told."""
    added = command.client.add_verified(question, answer, document=document, source=source, gap=gap, corrects=corrects)
    command.emit(added, _draw)


@app.command("list")
def list_verified(
    command: UserCommand,
    text: Annotated[str | None, typer.Option(help="Only those with these words.")] = None,
    lapsed: Annotated[bool, typer.Option("--lapsed", help="Only those that are not served now.")] = False,
    limit: Limit = 200,
    offset: Offset = 0,
) -> None:
    """List the verified answers that you manage, the lapsed ones first."""
    command.emit(command.client.verified_answers(text=text, lapsed=lapsed, limit=limit, offset=offset), _draw_all)


@app.command()
def confirm(
    command: UserCommand,
    verified_id: Id,
    question: Annotated[str | None, typer.Option(help="A new question.")] = None,
    answer: Annotated[str | None, typer.Option(help="A new answer. Those who got the old one are told.")] = None,
    document: Document = None,
    source: Source = None,
) -> None:
    """Vouch for an answer again, as its document is now."""
    client = command.client
    confirmed = client.confirm_verified(verified_id, question=question, answer=answer, document=document, source=source)
    command.emit(confirmed, _draw)


@app.command()
def remove(command: UserCommand, verified_id: Id) -> None:
    """Delete a verified answer."""
    command.emit(command.client.remove_verified(verified_id), f"Removed {verified_id}.")


@app.command()
def case(
    command: Command,
    verified_id: Id,
    file: Annotated[Path | None, typer.Option(help="By default, cases.yaml beside ragtrail.yaml.")] = None,
    name: Annotated[str | None, typer.Option(help="What to call the case.")] = None,
) -> None:
    """Turn a verified answer into an evaluation case."""
    added = command.client.add_verified_case(verified_id, file=file, name=name)
    command.emit(added, f"Added '{added.case['name']}' to {added.file}.")


def _draw(each: "VerifiedAnswer") -> None:
    terminal.line((each.id, "cyan"), "  ", (each.question, "bold"))
    terminal.line(each.answer, indent=2)
    headings = dict.fromkeys(f" › {passage.display_heading}" for passage in each.passages if passage.display_heading)
    terminal.line((f"{each.display_document or each.source}{','.join(headings)}", "dim"), indent=2)
    facts = f" · by {changes.asker(each.by)} {terminal.age(each.time)} · given {changes.counted(each.served, 'time')}"
    terminal.line(_STATES[each.state], (facts, "dim"), indent=2)


def _draw_all(result: "VerifiedAnswers") -> None:
    for each in result.verified:
        _draw(each)
        terminal.line()
    terminal.line(f"{len(result.verified)} of {changes.counted(result.total, 'verified answer')}.")
