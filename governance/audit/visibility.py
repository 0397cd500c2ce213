"""Who may see a recorded answer, and which of its texts."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from catalog import rows
from catalog.access.identity import Identity
from catalog.audit.answers import by_model
from catalog.schema.audit import answer_texts, answers
from catalog.store import Catalog
from catalog.verified.answers import forbidden_use
from ragtrail.results.questions import Status
from ragtrail.results.steps import Step
from retrieval.passages import Passage, for_display


class Recorded(NamedTuple):
    """An answer with its texts, which are none once they are removed."""

    id: str
    tenant: str
    user: str | None
    time: datetime
    status: Status
    agent: str
    agent_version: int | None
    session: str | None
    trace: str
    question: str | None
    answer: str | None
    steps: list[Step] | None
    typed: bytes | None
    is_forbidden: bool = False  # it gave the verified answer of a source that the viewer may not read


def visible_to(identity: Identity) -> sa.ColumnElement[bool]:
    """Answers are for their asker, the tenant's auditors and the operator."""
    in_tenant = answers.c.tenant == identity.tenant
    return in_tenant if identity.has("auditor") else in_tenant & identity.own(answers.c.user, answers.c.time)


def recorded(identity: Identity, *, with_steps: bool = True) -> rows.Query:
    """The `Recorded` answers that the identity may see. Steps can be long: they hold all that a model saw."""
    steps = answer_texts.c.steps if with_steps else sa.null()
    query = rows.select(Recorded, answers, answer_texts, steps=steps, is_forbidden=forbidden_use(identity))
    return query.select_from(answers.outerjoin(answer_texts)).where(visible_to(identity))


def is_tainted(answer: Recorded, hidden_citations: Iterable[int | None]) -> bool:
    """Whether its text may come from forbidden passages, given the citation number of each."""
    return answer.is_forbidden or any(number or by_model(answer.steps or ()) for number in hidden_citations)


def typed_by(catalog: Catalog, identity: Identity, answer: Recorded) -> dict[str, str]:
    """Else a pseudonym in their own question would tell the asker that some forbidden document holds that value."""
    return catalog.keys.unseal_values(answer.typed) if identity.did(answer) else {}


def question_of(catalog: Catalog, identity: Identity, answer: Recorded, cited: Sequence[Passage] = ()) -> str | None:
    """Only its asker sees in it the values that the `cited` passages show."""
    own = cited if identity.did(answer) else ()
    return answer.question and for_display(answer.question, own, typed_by(catalog, identity, answer))
