"""The options that many commands share, and what they come to."""

import json
import sys
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from ragtrail.common.errors import UsageError

Json = Annotated[bool, typer.Option("--json", help="Print only JSON.")]
Tenant = Annotated[str | None, typer.Option(metavar="TENANT", help="Needed only where there are several.")]
As = Annotated[str | None, typer.Option("--as", metavar="USER", help="Act with this user's rights.")]
Reveal = Annotated[bool, typer.Option("--reveal", help="Restore personal data. Takes the pii-reader role; audited.")]
Sources = Annotated[list[str] | None, typer.Option("--source", metavar="SOURCE", help="Only this source; repeatable.")]
File = Annotated[Path | None, typer.Option(help="JSON Lines with a `text` field (- for standard input).")]
Document = Annotated[str, typer.Argument(help="SOURCE/PATH")]


class Entry(NamedTuple):
    text: str
    also: object = ()  # as the line has it: only commands that take a question check it


def entries(given: str | None, file: Path | None, what: str) -> list[Entry]:
    """The one text on the command line, or those of a JSON Lines file, all checked before any is used."""
    if (given is None) == (file is None):
        raise UsageError(f"Give either {what} or --file.")
    if file is None:
        return [Entry(given or "")]
    try:
        data = sys.stdin.buffer.read() if str(file) == "-" else file.read_bytes()
        content = data.decode(json.detect_encoding(data))
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UsageError(f"{file} is not UTF-8 text; save it as UTF-8.") from None
    lines = content.replace("\r", "\n").split("\n") if "\n" not in content else content.split("\n")
    return [_entry_of(line, f"{file}, line {number}") for number, line in enumerate(lines, 1) if line.strip()]


def _entry_of(line: str, place: str) -> Entry:
    try:
        text = (fields := json.loads(line))["text"]
    except (ValueError, KeyError, TypeError):
        text = None
    if not isinstance(text, str):
        raise UsageError(f'{place}: expected one JSON object a line, like {{"text": "..."}}.')
    return Entry(text, fields.get("also") or ())
