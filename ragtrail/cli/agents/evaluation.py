"""The `eval` and `case` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ragtrail.cli.commands import Command, Commands
from ragtrail.cli.output import changes, terminal

if TYPE_CHECKING:
    from ragtrail.results.agents.evaluation import Evaluation

app = Commands()

AnswerId = Annotated[str, typer.Argument(help="The id that `ask` printed.")]
Documents = Annotated[list[str] | None, typer.Option(metavar="SOURCE/PATH", help="Repeatable.")]
Texts = Annotated[list[str] | None, typer.Option(metavar="TEXT", help="Repeatable.")]
Tools = Annotated[list[str] | None, typer.Option(metavar="TOOL", help="Repeatable.")]


@app.command("eval")
def evaluate(
    command: Command,
    file: Annotated[Path | None, typer.Argument(help="By default, cases.yaml beside ragtrail.yaml.")] = None,
    judge: Annotated[str | None, typer.Option(metavar="MODEL", help="Let this model grade the answers too.")] = None,
    save_baseline: Annotated[bool, typer.Option("--save-baseline", help="Accept today's results.")] = False,
    in_service: Annotated[bool, typer.Option("--in-service", help="Try what serves now, not candidates.")] = False,
) -> None:
    """Run your cases against the agents. Exits with 1 on a regression."""
    result = command.client.evaluate(file, judge=judge, save_baseline=save_baseline, in_service=in_service)
    command.emit(result, _draw_evaluation)
    raise typer.Exit(0 if result.passed else 1)


def _draw_evaluation(result: "Evaluation") -> None:
    failed, before = [each for each in result.cases if each.failed], result.baseline or {}
    for each in failed:
        mark = ("FAILED", "red") if each.regressed else ("known", "yellow")
        terminal.line(mark, f" {each.name} ", (each.kind, "dim"))
        for check, fault in each.failed.items():
            terminal.line(f"{check}: {fault}", indent=4)
        terminal.line((f"cited: {', '.join(each.citations) or 'nothing'}", "dim"), indent=4)
    rows = [
        (name, f"{score:.0%}", f"{before[name]:.0%}" if name in before else "") for name, score in result.scores.items()
    ]
    terminal.console().print(terminal.table(["Check", "Passed", "Baseline"], rows))
    for tenant, versions in result.agents.items():
        terminal.line((f"Tried in {tenant}: {', '.join(f'{name} v{each}' for name, each in versions.items())}", "dim"))
    verdict = ("Passed", "green") if result.passed else ("Failed", "red")
    total = changes.counted(len(result.cases), "case")
    terminal.line(verdict, f": {len(result.cases) - len(failed)} of {total} met every check.")
    if result.saved:
        terminal.line(f"Saved the baseline to {result.saved}.")
    elif not result.passed and all(each.kind != "forbidden" for each in failed):
        terminal.line("To accept these results, run it with --save-baseline.")


@app.command()
def case(
    command: Command,
    answer_id: AnswerId,
    file: Annotated[Path | None, typer.Option(help="By default, cases.yaml beside ragtrail.yaml.")] = None,
    name: Annotated[str | None, typer.Option(help="What to call the case.")] = None,
    status: Annotated[str | None, typer.Option(help="answered, refused or needs_human.")] = None,
    cites: Documents = None,
    contains: Texts = None,
    calls: Tools = None,
    never_cites: Documents = None,
    never_reveals: Texts = None,
    never_calls: Tools = None,
) -> None:
    """Turn a recorded answer into a case. It expects what the options say, or else what the answer did."""
    added = command.client.add_case(
        answer_id,
        file=file,
        name=name,
        status=status,
        cites=cites or (),
        contains=contains or (),
        calls=calls or (),
        never_cites=never_cites or (),
        never_reveals=never_reveals or (),
        never_calls=never_calls or (),
    )
    command.emit(added, f"Added '{added.case['name']}' to {added.file}.")
