"""The title and link that a source gives a document."""

import json
from collections.abc import Sequence
from typing import NamedTuple, Self

from catalog.keys import Keys


class Label(NamedTuple):
    """It is stored encrypted. Whoever may not see a type of personal data in the title or link gets none."""

    title: str | None = None
    link: str | None = None
    policy: str = ""  # under which those types were looked for
    in_title: Sequence[str] = ()
    in_link: Sequence[str] = ()

    @classmethod
    def of(cls, keys: Keys, sealed: bytes | None) -> Self:
        return cls(*json.loads(keys.unseal(sealed))) if sealed else cls()

    def sealed(self, keys: Keys) -> bytes:
        return keys.seal(json.dumps(self, ensure_ascii=False))

    @property
    def text(self) -> str:
        return f"{self.title or ''}\n\n{self.link or ''}"
