"""The `lineage` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ragtrail.cli.commands import Command, Commands, UserCommand
from ragtrail.cli.output import terminal, times
from ragtrail.cli.output.changes import STATE_STYLES, asker, counted
from ragtrail.common.errors import UsageError

if TYPE_CHECKING:
    from rich.text import Text
    from rich.tree import Tree

    from ragtrail.results.documents.tables import RowBatch, RowLineage
    from ragtrail.results.governance.audit import SyncBatch
    from ragtrail.results.governance.lineage import AnswerLineage, DocumentLineage, OpenLineage, TracedSource

app = Commands()


@app.command()
def lineage(
    command: UserCommand,
    target: Annotated[str | None, typer.Argument(help="SOURCE/PATH, an answer's id, or a row's key.")] = None,
    table: Annotated[str | None, typer.Option(metavar="NAME", help="The table whose row is meant.")] = None,
    openlineage: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write OpenLineage events (.jsonl); of every sync by default.")
    ] = None,
) -> None:
    """Draw the path of a document, an answer or a table row."""
    if target is None and openlineage is None:
        raise UsageError("Name a document or an answer, or export everything with --openlineage FILE.")
    if openlineage and (table or openlineage.suffix.lower() != ".jsonl"):
        raise UsageError("--openlineage writes the events of documents and answers to a file ending in .jsonl.")
    if openlineage:
        _export(command, command.client.openlineage(target), openlineage)
    elif table is not None:
        command.emit(command.client.row_lineage(table, target or ""), _row)
    elif target and "/" in target:
        command.emit(command.client.document_lineage(target), _document)
    else:
        command.emit(command.client.answer_lineage(target or ""), _answer)


def _export(command: Command, found: "OpenLineage", path: Path) -> None:
    from ragtrail.common import export
    from ragtrail.results.governance.lineage import ExportedEvents

    count = export.write(found.events, path)
    command.emit(ExportedEvents(file=str(path), events=count), f"Wrote {counted(count, 'event')} to {path}.")


def _node(kind: str, name: object, *facts: object, state: str | None = None) -> "Text":
    shown = " · ".join(str(fact) for fact in facts if fact)
    marked = (f"  {state}", STATE_STYLES.get(state, "")) if state else ""
    return terminal.text((f"{kind} ", "cyan"), (name, "bold"), marked, (f"  {shown}".rstrip(), "dim"))


def _source(source: "TracedSource") -> "Text":
    owner = f"owner {source.owner}" if source.owner else "no longer configured"
    return _node("source", source.name, source.system, owner, f"synced {terminal.age(source.last_sync)}")


def _batch(batch: "SyncBatch | RowBatch") -> "Text":
    return _node("batch", batch.id, times.local(batch.started), f"by {batch.trigger}")


def _document(traced: "DocumentLineage") -> "Tree":
    tree, is_present = terminal.tree(_source(traced.source)), traced.state == "present"
    readers = traced.readers is not None and f"readers {', '.join(traced.readers) or 'none'}"
    readers = readers and readers + " with rights at the source" * traced.has_rights
    state = None if is_present else traced.state
    branch = tree.add(_node("document", traced.document, readers, traced.problem, state=state))
    for each in traced.versions:
        is_served = is_present and each.version == traced.version
        modified, state = f"modified {times.local(each.modified)}", "current" if is_served else None
        version = branch.add(_node("version", each.version, modified, not each.stored and "text removed", state=state))
        version.add(_batch(each.batch))
        if each.stored:
            values = ", ".join(f"{count} {kind}" for kind, count in (each.pii or {}).items())
            version.add(_node("scrubbed", each.format, values or "no personal data found"))
        if is_served and traced.index:
            version.add(_node("indexed", counted(each.chunks, "chunk"), traced.index.model))
        if each.answers:
            version.add(_node("cited by", counted(each.answers, "answer")))
    return tree


def _answer(traced: "AnswerLineage") -> "Tree":
    about = (traced.status, f"for {asker(traced.user)}", f"by {traced.agent}", times.local(traced.time))
    tree = terminal.tree(_node("answer", traced.id, *about))
    tree.add(terminal.text(("question ", "cyan"), traced.question or ("removed", "dim italic")))
    for each in traced.citations:
        place = (each.heading, each.page and f"page {each.page}")
        cited = tree.add(_node(f"[{each.citation}]", each.document, *place, state=each.state))
        cited.add(_node("version", each.version)).add(_batch(each.batch)).add(_source(each.source))
    if traced.withheld:
        tree.add(terminal.text(("It also drew on documents that you may not read.", "yellow")))
    return tree


def _row(traced: "RowLineage") -> "Tree":
    reviewed, handoff = traced.reviewed, traced.handoff
    about = (f"table {traced.table}", reviewed and f"reviewed by {asker(reviewed.user)}")
    tree = terminal.tree(_node("row", traced.key, *about, state="superseded" if traced.outdated else None))
    for name, value in traced.display.items():
        cell = traced.cells.get(name)
        origin = "corrected in review" if name in traced.corrected else cell and f"read from “{cell.display}”"
        tree.add(_node(name, "" if value is None else value, origin))
    passed = tree.add(_node("hand-off", handoff.id, f"attempt {handoff.attempt}", handoff.state))
    passage = traced.passage
    document = passed.add(_node("document", passage.display_document, passage.page and f"page {passage.page}"))
    batch = document.add(_node("version", traced.version)).add(_batch(traced.batch))
    batch.add(_node("source", traced.source))
    return tree
