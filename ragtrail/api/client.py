"""Everything that one person can do, in this process or over HTTP."""

from typing import Self, cast

from ragtrail.api.operations.agents import Agents
from ragtrail.api.operations.audit import Auditing
from ragtrail.api.operations.conflicts import Conflicting
from ragtrail.api.operations.conversations import Conversations
from ragtrail.api.operations.documents import Documents
from ragtrail.api.operations.governance import Governance
from ragtrail.api.operations.lineage import Lineage
from ragtrail.api.operations.notices import Notifying
from ragtrail.api.operations.owners import Owners
from ragtrail.api.operations.people import People
from ragtrail.api.operations.questions import Questions
from ragtrail.api.operations.review import Review
from ragtrail.api.operations.sources import Sources
from ragtrail.api.operations.tables import Tables
from ragtrail.api.operations.usage import Spending
from ragtrail.api.operations.verified import Verifying
from ragtrail.api.remote import Remote


class Client(
    Questions,
    Conversations,
    Notifying,
    Auditing,
    Documents,
    Owners,
    Conflicting,
    Lineage,
    Sources,
    Tables,
    Review,
    Verifying,
    Agents,
    Spending,
    Governance,
    People,
):
    """From `ragtrail.connect`, or a knowledge base's `as_user`, `as_operator` and `as_key`. Threads may share it."""

    def close(self) -> None:
        """Close its connections to a server."""
        if self.backend.is_remote:
            cast(Remote, self.backend).transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
