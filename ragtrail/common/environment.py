"""What the environment says: which knowledge base is meant, and the secrets that its configuration names."""

import os
import re
from pathlib import Path
from urllib.parse import quote

from ragtrail.common.errors import UsageError

VARIABLE = re.compile(r"\$\{(\w+)\}")


def find_home(folder: str | os.PathLike[str] | None = None) -> Path:
    return Path(folder or os.environ.get("RAGTRAIL_HOME") or ".").expanduser().resolve()


def expand(value: str) -> str:
    """Fill in each `${NAME}`. As a URL's user or password, it is escaped."""

    def lookup(match: re.Match[str]) -> str:
        # An empty value would turn "${DOCS}/" into the root of the disk, and let anyone sign with a secret.
        if not (found := os.environ.get(match[1])):
            raise UsageError(f"ragtrail.yaml uses {match[0]}; set that environment variable.")
        is_credential = re.search("://[^/]*$", value[: match.start()]) and re.match("[^/]*@", value[match.end() :])
        return quote(found, safe="") if is_credential else found

    return VARIABLE.sub(lookup, value)


def concealed(text: str, setting: str) -> str:
    """A service may quote the secret that it was sent. This puts the setting's `${NAME}` back in its place."""
    for match in VARIABLE.finditer(setting):
        if secret := os.environ.get(match[1]):
            text = text.replace(secret, match[0]).replace(quote(secret, safe=""), match[0])
    return text
