"""Finding, reading and editing ragtrail.yaml."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.reader import ReaderError

from catalog.settings import Settings
from catalog.settings.nacos import Nacos, Pointer
from ragtrail.common.errors import UsageError
from ragtrail.common.files import write_atomically

T = TypeVar("T", bound=BaseModel)

FILE_NAME, STATE_FOLDER = "ragtrail.yaml", ".ragtrail"


def load(home: Path) -> Settings:
    from catalog.settings.live.origin import Origin

    origin = Origin(home)
    return from_bytes(home, origin.read(), origin.name)


def read(home: Path) -> bytes:
    try:
        return (home / FILE_NAME).read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        raise UsageError(
            f"There is no {FILE_NAME} in {home}; start with `ragtrail add FOLDER`, or set RAGTRAIL_HOME."
        ) from None


def plain(data: bytes, name: str = FILE_NAME) -> Any:
    return parse(data, YAML(typ="safe"), name)


def nacos_in(data: bytes) -> Nacos | None:
    """Where in Nacos the settings are, if the file says that instead of holding them."""
    document = plain(data) if b"nacos" in data.replace(b"\0", b"") else None  # most files need no second parsing
    if not (isinstance(document, dict) and "nacos" in document):
        return None
    if others := [str(key) for key in document if key != "nacos"]:
        raise UsageError(f"{FILE_NAME}: beside `nacos` there can be nothing else; move `{others[0]}` into Nacos.")
    return validate(Pointer, document, FILE_NAME).nacos


def require_editable(home: Path) -> None:
    if (home / FILE_NAME).exists() and (nacos := nacos_in(read(home))):
        raise UsageError(f"Nothing was changed: the settings come from Nacos ({nacos.address}), so edit them there.")


def from_bytes(home: Path, data: bytes, name: str = FILE_NAME) -> Settings:
    settings = validate(Settings, plain(data, name), name)
    return settings.model_copy(update={"models": settings.models.located(home)})


@contextmanager
def editing(home: Path) -> Iterator[dict[str, Any]]:
    """Change the file and keep its comments. Nothing is written unless the result is valid."""
    require_editable(home)
    with rewriting(home / FILE_NAME) as document:
        validate(Settings, document, FILE_NAME)
        yield document
        validate(Settings, document, FILE_NAME)


@contextmanager
def rewriting(path: Path) -> Iterator[dict[str, Any]]:
    """Change or create any YAML file and keep its comments. An error in the block leaves it as it was."""
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    document = (parse(path.read_bytes(), yaml, path.name) if path.exists() else None) or {}
    yield document
    output = io.BytesIO()
    yaml.dump(document, output)
    write_atomically(path, output.getvalue())


def parse(data: bytes, yaml: YAML, name: str) -> Any:
    """`name` is how messages call the file."""
    try:
        return yaml.load(data)
    except ReaderError:
        raise UsageError(f"{name} is not plain UTF-8 text; save it as UTF-8.") from None
    except YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), str(getattr(error, "problem", error))
        place = f", line {mark.line + 1}" if mark else ""
        hint = "indent with spaces" if "\\t" in problem else "check the indentation, and quote values with * or :"
        near = data.decode(errors="replace").split("\n")[: mark.line + 1][-2:] if mark else []
        if re.search("[\xa0\u3000：]", "".join(near)):
            hint = "look for a no-break space or a full-width colon, and type a plain one"
        if "duplicate key" in problem:
            problem, hint = problem.split(" with value")[0], "keep one of them"
        raise UsageError(f"{name}{place}: {' '.join(problem.split())}; {hint}.") from None


def validate(model: type[T], document: Any, name: str) -> T:
    try:
        return model.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(str(part) for part in first["loc"] if part != "[key]")
        message = {
            "missing": "missing; add this key",
            "model_type": "expected `key: value` lines here",
            "dict_type": "expected `name: ...` lines here",
        }.get(first["type"], first["msg"].removeprefix("Value error, "))
        raise UsageError(f"{name}: {place}{': ' if place else ''}{message}") from None
