"""The real arguments of a call: kept encrypted, bound to its approval, and checked against erasures."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from catalog.access.identity import Identity
from catalog.database import Connection
from catalog.erasures.screening import screen
from catalog.keys import Keys
from catalog.schema.agents import ToolCall
from catalog.store import Catalog
from ragtrail.results.governance.review import CallArguments


@dataclass(frozen=True, repr=False)
class RealArguments:
    real: CallArguments
    values: Mapping[str, str]  # what was restored to make `real`, by pseudonym

    @classmethod
    def of(cls, keys: Keys, call: ToolCall) -> "RealArguments | None":
        return cls(**json.loads(keys.unseal(call.sealed))) if call.sealed else None

    def sealed(self, keys: Keys) -> bytes:
        return keys.seal(json.dumps(vars(self)))

    def digest(self, catalog: Catalog, asker: Identity, tool: str, agent: str) -> str:
        """What an approval is for."""
        target = catalog.settings.tools[tool].model_dump_json(include={"version", "http", "python", "parameters"})
        call = json.dumps([asker.tenant, asker.user, agent, tool, self.real], sort_keys=True)
        return catalog.keys.digest("tool call", target, call)

    def effect(self, keys: Keys, tenant: str, tool: str) -> str:
        """Equal for calls that do the same, whoever asks and whichever version of the tool does it."""
        return keys.digest("tool effect", json.dumps([tenant, tool, self.real], sort_keys=True))

    def are_erased(self, keys: Keys, db: Connection, call: ToolCall) -> bool:
        erased = screen(keys, db, call.tenant, [place.document for place in call.passages])
        return erased.blocked or erased.finds([call.arguments, self.real, self.values])
