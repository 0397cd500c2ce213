"""The `erase` command."""

from typing import TYPE_CHECKING, Annotated

import typer

from ragtrail.cli.commands import Commands, UserCommand
from ragtrail.cli.output import terminal, times
from ragtrail.cli.output.changes import counted

if TYPE_CHECKING:
    from ragtrail.results.governance.upkeep import Erased, Receipt

app = Commands()

_DOCUMENTS_SHOWN = 200
_WHY_LEFT = {
    "same text": "has or had the same text; erase it separately.",
    "similar text": "has or had similar text, and may be an earlier name or a draft; erase it separately.",
    "part of the name": "has a part of the name on its own; if that means them, erase it as a --subject too.",
    "replaced file": "has a replaced file that could not be checked or deleted; see the folder .replaced beside it.",
}


@app.command()
def erase(
    command: UserCommand,
    document: Annotated[str | None, typer.Option(metavar="SOURCE/PATH", help="Every version of a document.")] = None,
    subject: Annotated[
        list[str] | None, typer.Option(metavar="VALUE", help="A person's name, number or address; repeatable.")
    ] = None,
    history_of: Annotated[str | None, typer.Option("--user", metavar="USER", help="This user's history.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do it. Without this, only show what would go.")] = False,
) -> None:
    """Remove a document, a person or a user's history from everything stored, for good."""
    receipt = command.client.erase(document=document, subject=subject or (), user=history_of, confirm=yes)
    command.emit(receipt, _draw_receipt)


def _draw_receipt(receipt: "Receipt") -> None:
    if receipt.time:
        about = f"  receipt {receipt.id} · {receipt.tenant} · {times.local(receipt.time)}"
        terminal.line(("Erased", "bold green"), (about, "dim"))
    else:
        terminal.line(("This would go", "bold yellow"))
    for each in receipt.documents[:_DOCUMENTS_SHOWN]:
        terminal.line((each.document, "bold"), (f"  {_extent(each)}", "dim"), indent=2)
    if (more := len(receipt.documents) - _DOCUMENTS_SHOWN) > 0:
        terminal.line(f"and {counted(more, 'more document')}; --json lists them all", indent=2)
    if receipt.kind == "subject" and not receipt.documents:
        terminal.line("no document mentions them now; none that comes later will", indent=2)
    if receipt.answers is not None:
        what = "their mentions in" if receipt.kind == "subject" else "the text of"
        terminal.line(f"{what} {counted(receipt.answers, 'answer')}", indent=2)
    for name, count in receipt.derived.items():
        terminal.line(f"{name.replace('_', ' ')}: {count:,}", indent=2)
    for tenant in receipt.former_tenants:
        terminal.line(f"the same in what is still stored under the former tenant '{tenant}'", indent=2)
    _draw_leftovers(receipt)
    if not receipt.erased:
        terminal.line("Nothing has changed. Add --yes to erase; that cannot be undone.")
    elif not receipt.files_rewritten:
        terminal.line(
            "Nothing can return the text, but a long-running reader keeps it in the database's files. "
            "The next command, or a running server, tries again to rewrite them."
        )
    if receipt.kind != "user":
        terminal.line(("The source's own files are not touched.", "dim"))


def _draw_leftovers(receipt: "Receipt") -> None:
    left = [(name, "same text") for name in receipt.copies]
    left += [(each.document, each.reason) for each in receipt.leftovers]
    for name, reason in left[:_DOCUMENTS_SHOWN]:
        terminal.line(("Left alone  ", "yellow"), (name, "bold"), f" {_WHY_LEFT[reason]}")
    if (more := len(left) - _DOCUMENTS_SHOWN) > 0:
        terminal.line(("Left alone  ", "yellow"), f"{counted(more, 'more document')}; --json lists them all")
    if receipt.in_settings:
        terminal.line(("Left alone  ", "yellow"), ("ragtrail.yaml", "bold"), " mentions them; edit it yourself.")


def _extent(document: "Erased") -> str:
    from ragtrail.results.governance.upkeep import Redacted

    versions = counted(document.versions, "version")
    if not isinstance(document, Redacted):
        return versions
    in_text = f"{counted(document.mentions, 'mention')} in {versions}" if document.mentions else ""
    return ", and ".join(filter(None, [in_text, "in its name" if document.in_name else ""]))
