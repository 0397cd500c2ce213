"""The `status` command."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from ragtrail.cli.commands import Commands, UserCommand
from ragtrail.cli.output import terminal

if TYPE_CHECKING:
    from ragtrail.results.documents.status import SourceStatus, StatusReport

app = Commands()

_MOST_LISTED = 20


@app.command()
def status(
    command: UserCommand,
    check: Annotated[
        bool, typer.Option("--check", help="Exit with 1 if a source is stale or its sync failed.")
    ] = False,
) -> None:
    """Show each source's freshness, problem files, duplicates and personal data."""
    report = command.client.status()
    command.emit(report, _draw)
    if check and not report.ok:
        troubled = (f"{each.name} ({_state(each)[0]})" for each in report.sources if not each.is_current)
        terminal.fail(f"Not current: {', '.join(troubled)}.")
        raise typer.Exit(1)


def _draw(result: "StatusReport") -> None:
    headers = ["Source", "Tenant", "Owner", "Documents", "Last sync", "State"]
    terminal.console().print(terminal.table(headers, map(_row, result.sources)))
    for source in result.sources:
        _draw_details(source)
    for notice in result.notices:
        terminal.line()
        terminal.line((notice, "yellow"))


def _row(source: "SourceStatus") -> list[object]:
    owner = (f"{source.owner} (missing)", "red") if source.ownerless else source.owner
    return [source.name, source.tenant, owner, f"{source.documents:,}", terminal.age(source.last_sync), _state(source)]


def _state(source: "SourceStatus") -> tuple[str, str]:
    if source.failing:
        return "last sync failed", "red"
    if source.rights and not source.rights.is_trusted:
        return "rights too old", "red"
    return ("fresh", "green") if source.fresh else ("stale" if source.last_sync else "not synced", "yellow")


def _draw_details(source: "SourceStatus") -> None:
    no_owner = f"'{source.owner}' is not among the tenant's users; name another owner in ragtrail.yaml."
    partly_read = [f"{each.document}: {each.reason}" for each in source.problems if each.partly_read]
    sections = {
        "Last sync": [source.error] if source.error else [],
        "Readers": _readers(source),
        **_rights(source),
        "No owner": [no_owner] if source.ownerless else [],
        "Groups without a listed member": source.empty_groups or [],
        "Problems": [f"{each.document}: {each.reason}" for each in source.problems if not each.partly_read],
        "Indexed, with something left out": partly_read,
        "Changed, but the older version is served": source.outdated,
        f"Keeping their former readers until `ragtrail accept {source.name}`": source.held or [],
        "Copies": [" = ".join(group) for group in source.duplicates],
        "Near duplicates": [" ~ ".join(group) for group in source.near_duplicates],
        "Excluded": [f"{count:,} {reason}" for reason, count in (source.excluded or {}).items()],
        "Personal data replaced": [", ".join(f"{n:,} {kind}" for kind, n in source.pii.items())] if source.pii else [],
    }
    if any(sections.values()):
        terminal.line()
        terminal.line((source.name, "bold"))
    for title, items in sections.items():
        _draw_section(title, items)


def _readers(source: "SourceStatus") -> list[str]:
    if source.readers is None:
        return []
    lists = [(f"{rule.path}: ", rule.readers) for rule in source.rules or ()]
    lists.append(("other files: " if lists else "", source.readers))
    also = " who may read them at the source" if source.rights else ""
    return [f"{files}{', '.join(readers) + also if readers else 'nobody'}" for files, readers in lists]


def _rights(source: "SourceStatus") -> dict[str, list[str]]:
    if (rights := source.rights) is None:
        return {}
    state = [
        f"checked {terminal.age(rights.checked)}",
        not rights.is_trusted and "too old, so no user can read its documents until `ragtrail refresh-rights`",
        rights.error,
        rights.unknown and f"unknown for {rights.unknown:,} of its documents, which no user can read",
    ]
    return {
        "Rights": [each for each in state if isinstance(each, str)],
        "Not mapped to a user; give one their `email` or `accounts`": rights.unmapped,
        "Groups whose members could not be read": rights.unreadable_groups,
    }


def _draw_section(title: str, items: Sequence[str]) -> None:
    if items:
        terminal.line((title, "cyan"), indent=2)
    for item in items[:_MOST_LISTED]:
        terminal.line(item, indent=4)
    if len(items) > _MOST_LISTED:
        terminal.line((f"and {len(items) - _MOST_LISTED:,} more; --json lists all", "dim"), indent=4)
