"""The command that shows tokens, budgets and how questions fared."""

from typing import TYPE_CHECKING, Annotated

import typer

from ragtrail.cli.commands import Commands, UserCommand
from ragtrail.cli.output import terminal

if TYPE_CHECKING:
    from ragtrail.results.agents.usage import Budget, Period, Usage

app = Commands()

_STATE_STYLES = {"ok": "green", "warning": "yellow", "cheap": "yellow", "spent": "red"}


@app.command()
def usage(
    command: UserCommand,
    months: Annotated[int, typer.Option(help="How many months, this one included.")] = 3,
    daily: Annotated[bool, typer.Option("--daily", help="A row for each day.")] = False,
) -> None:
    """Show tokens against budgets, and how questions fared."""
    command.emit(command.client.usage(months=months), lambda result: _draw_usage(result, daily))


def _draw_usage(result: "Usage", daily: bool) -> None:
    terminal.console().print(terminal.table(["This month", "Tokens", "Budget", "State"], map(_budget, result.budgets)))
    terminal.line()
    rows = (
        [_row(each.day, each) for each in result.days] if daily else [_row(each.month, each) for each in result.months]
    )
    headers = ["Day" if daily else "Month", "Questions", "Tokens", "Fell back", "Answered", "Supported", "Tools OK"]
    terminal.console().print(terminal.table(headers, rows))
    if result.ratings.good or result.ratings.bad:
        terminal.line(f"\nRatings: {result.ratings.good:,} good, {result.ratings.bad:,} bad.")


def _budget(budget: "Budget") -> list[object]:
    most = "none" if budget.budget is None else f"{budget.budget:,}"
    return [budget.scope, f"{budget.tokens:,}", most, (budget.state, _STATE_STYLES[budget.state])]


def _row(name: str, period: "Period") -> list[str]:
    counts = (f"{count:,}" for count in (period.questions, period.tokens, period.fallbacks))
    rates = (period.answer_rate, period.citation_support, period.tool_success)
    return [name, *counts, *("" if rate is None else f"{rate:.0%}" for rate in rates)]
