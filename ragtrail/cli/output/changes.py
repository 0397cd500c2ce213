"""How a change, and the answers that it has put out of date, look in a terminal."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ragtrail.cli.output import terminal, times

if TYPE_CHECKING:
    from rich.table import Table
    from rich.text import Text

    from ragtrail.results.documents import versions as results

STATE_STYLES = {"current": "green", "superseded": "yellow", "deleted": "red", "erased": "red"}

_REASONS = {
    "changed": "it now says otherwise",
    "superseded": "this is marked as no longer holding",
    "removed": "it no longer says this",
    "deleted": "the file is gone",
    "retired": "it is out of answers",
    "reworded": "it says this in other words",
    "aside": "a detail beside the question differs",
    "unknown": "the texts to compare are gone",
}

_AROUND, _LONGEST_EDIT = 48, 240
_ANSWERS_SHOWN = 5
_HEADINGS = re.compile(r"\A(?:#+ .*\n+)+")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def asker(user: str | None) -> str:
    return user or "operator"


def draw_edits(edits: Sequence["results.Edit"], *, whole: bool = False) -> None:
    """The old wording above the new, so that it reads without colour too."""
    grid, shown = _grid(2), [(each.kind, each.text) for each in edits] if whole else _shortened(edits)
    for sign, kind, colour in (("-", "removed", "red"), ("+", "added", "green")):
        side = [each for each in shown if each[0] in {"same", kind}]
        if any(text.strip() for _, text in side):
            parts = ((text, f"bold {colour}" if each == kind else "") for each, text in side)
            grid.add_row(terminal.text((sign, colour)), terminal.text(*parts))
    terminal.indented(grid)


def _shortened(edits: Sequence["results.Edit"]) -> list[tuple[str, str]]:
    parts: list[tuple[str, str]] = []
    for position, edit in enumerate(edits):
        if edit.kind == "same":
            text = _context(edit.text, after_edit=position > 0, before_edit=position < len(edits) - 1)
        else:
            text = re.sub(r"\s+", " ", _HEADINGS.sub("", edit.text) if len(edits) == 1 else edit.text)
            text = text if len(text) <= _LONGEST_EDIT else f"{text[:_LONGEST_EDIT]}…"
        parts.append((edit.kind, text))
    return parts


def _context(text: str, *, after_edit: bool, before_edit: bool) -> str:
    """Of unchanged text, only what stands near an edit and on its line."""
    if after_edit and before_edit and len(text) <= 2 * _AROUND:
        return re.sub(r"\s+", " ", text)
    head, tail = text.partition("\n")[0] if after_edit else "", text.rpartition("\n")[2] if before_edit else ""
    head = head if len(head) <= _AROUND else f"{head[:_AROUND].rsplit(' ', 1)[0]} …"
    tail = tail if len(tail) <= _AROUND else f"… {tail[-_AROUND:].split(' ', 1)[-1]}"
    return f"{head.removesuffix(' …')} … {tail.removeprefix('… ')}" if after_edit and before_edit else head + tail


def _grid(columns: int, gap: int = 1) -> "Table":
    from rich.table import Column, Table

    fixed = (Column(no_wrap=True) for _ in range(columns - 1))
    return Table.grid(*fixed, Column(overflow="fold"), padding=(0, gap))


def draw_impact(report: "results.DocumentImpact | results.RecentImpact", limit: int) -> None:
    by_id = {answer.id: answer for answer in report.answers}
    _draw_headline(report)
    for change in report.changes[:limit]:
        terminal.line()
        _draw_change(change)
        _draw_answers([by_id[each] for each in change.answers], _ANSWERS_SHOWN)
    if (more := len(report.changes) - limit) > 0:
        terminal.line()
        terminal.line((f"{counted(more, 'more change')}; see them with --limit, or use --export FILE.", "dim"))
    if standing := [answer for answer in report.answers if not answer.out_of_date]:
        terminal.line()
        terminal.line(("Still standing", "bold green"), ("  what these told is still said", "dim"))
        _draw_answers(standing, _ANSWERS_SHOWN)
    if askers := report.askers:
        told = [f"{asker(each.user)} ({each.answers:,})" for each in askers[:12]]
        others = f" and {len(askers) - 12:,} more" * (len(askers) > 12)
        terminal.line()
        terminal.line(("Who to tell  ", "bold"), ", ".join(told), others)


def _draw_headline(report: "results.DocumentImpact | results.RecentImpact") -> None:
    from ragtrail.results.documents.versions import RecentImpact

    stale, total = report.out_of_date, len(report.answers)
    are = f"{'is' if stale == 1 else 'are'} out of date"
    if isinstance(report, RecentImpact):
        span = f" after the changes since {times.local(report.since)}" if report.since else ""
        if stale:
            terminal.line((f"{counted(stale, 'answer')} {are}", "bold yellow"), (span, "dim"))
        else:
            terminal.line(("No answer is out of date", "bold green"), (span, "dim"))
        return
    state = f"version {report.version}" if report.state == "present" and report.version else report.state
    terminal.line((report.document, "bold"), (f"  {state}", "dim"))
    if not total:
        terminal.line("No answer has cited it.")
    else:
        verdict = (f"{stale:,} {are}.", "bold yellow") if stale else ("None is out of date.", "bold green")
        terminal.line(f"It backed {counted(total, 'answer')}. ", verdict)


def _draw_change(change: "results.ChangedPassage") -> None:
    state = change.state
    ended = "unreadable" if state == "superseded" else state
    unchanged = "superseded" if change.reason == "superseded" else "retired"
    what = f"version {change.from_} → {change.to}" if change.to else unchanged if state == "current" else ended
    terminal.line((change.document, "bold"), f" › {change.heading}" if change.heading else "")
    terminal.line(
        (f"{change.verdict}: {_REASONS[change.reason]}", "red" if change.verdict == "wrong" else "yellow"),
        (f" · {what}", "dim"),
        (f" · {terminal.age(change.time)} · owner {change.owner}", "dim"),
        indent=2,
    )
    if change.edits:
        draw_edits(change.edits)


def _draw_answers(answers: Sequence["results.AffectedAnswer"], limit: int) -> None:
    grid, text = _grid(4, gap=2), terminal.text
    for answer in sorted(answers, key=lambda each: not each.outdated_words)[:limit]:
        when = text((terminal.age(answer.time), "dim"))
        grid.add_row(text((answer.id, "cyan")), text(asker(answer.user)), when, _question(answer))
    terminal.indented(grid)
    if len(answers) > limit:
        terminal.line((f"and {len(answers) - limit:,} more", "dim"), indent=2)


def _question(answer: "results.AffectedAnswer") -> "Text":
    question = " ".join(answer.question.split())[:200] if answer.question else ("removed", "dim italic")
    words = ", ".join(f"“{each[:40]}”" for each in answer.outdated_words[:3])
    return terminal.text(question, (f"\nwas told {words}" if words else "", "red"))


def draw_difference(difference: "results.Difference") -> None:
    terminal.line((difference.document, "bold"), (f"  version {difference.from_} → {difference.to}", "dim"))
    for change in difference.changes:
        terminal.line()
        terminal.line((f"line {change.line}", "cyan"), f"  {change.heading}".rstrip())
        draw_edits(change.edits, whole=True)
    if not difference.changes:
        terminal.line("Their texts are the same.")
