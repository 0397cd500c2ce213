"""The earlier turns of a conversation: from its session, or from a client that keeps them."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from agent.tools.approvals import telling
from catalog.access.identity import Identity
from catalog.agents import provenance, sessions
from catalog.audit.answers import by_model
from catalog.schema.agents import Place
from catalog.store import Catalog
from catalog.verified import stored
from privacy import questions
from ragtrail.common.text.characters import PLACEHOLDER
from ragtrail.common.text.questions import LONGEST_QUESTION
from ragtrail.common.text.scrubbed import EMPTY, ScrubbedText
from ragtrail.results.agents.conversations import SessionSummary
from retrieval import versions
from retrieval.passages import for_display

_MOST_TURNS, _MOST_CLIENT_TURNS = 20, 6


@dataclass(frozen=True, slots=True)
class Turn:
    """An earlier question and its answer."""

    question: ScrubbedText
    answer: ScrubbedText
    places: Sequence[Place] = ()
    values: Mapping[str, str] = field(default_factory=dict, repr=False)  # as in `Question`
    looked_up: Mapping[str, str] = field(default_factory=dict, repr=False)


def summaries(
    catalog: Catalog, identity: Identity, *, for_people: bool = True, with_expired: bool = False
) -> list[SessionSummary]:
    """Each session is titled with its first question."""
    found = []
    for row in sessions.listed(catalog, identity, with_expired=with_expired):
        cited = []
        if for_people and row.first and PLACEHOLDER.search(row.question or ""):
            with catalog.read() as db:
                cited = versions.cited_by(catalog, db, identity, row.first)
        title = row.question and for_display(row.question, cited, catalog.keys.unseal_values(row.typed))
        found.append(SessionSummary(**row._asdict(), title=title))
    return found


def from_session(catalog: Catalog, identity: Identity, session: str) -> list[Turn]:
    """The latest turns, oldest first, without those that drew on a document that is forbidden or gone now."""
    origins: dict[str, list[Place]] = defaultdict(list)
    with catalog.read() as db:
        rows = sessions.texts(db, session, _MOST_TURNS)
        written = {row.id for row in rows if by_model(row.steps)}
        for seen in sessions.passages(db, [row.id for row in rows]):
            if seen.citation or seen.answer in written:
                origins[seen.answer].append(Place(seen.document, seen.version, seen.start, seen.end))
        # If a model repeated a verified answer that cites no document, nothing would say who may read that.
        tried = [row.id for row in rows if any(step["step"] == "verified" for step in row.steps)]
        unsourced = stored.of_sources(db, tried) if tried else set()
        allowed = provenance.usable(db, identity, [origins[row.id] for row in rows])
        said = {row.id: telling.brought_up_to_date(db, identity, row.answer, row.steps) for row in rows}
    said |= dict.fromkeys(unsourced, EMPTY)
    return [
        Turn(row.question, said[row.id], origins[row.id], looked_up=catalog.keys.unseal_values(row.typed))
        for row, is_allowed in zip(rows, allowed, strict=True)
        if is_allowed
    ]


def from_client(catalog: Catalog, tenant: str, messages: Sequence[Mapping[str, str]]) -> list[Turn]:
    """A client's system messages have no say here."""
    pairs: list[list[str]] = []
    for message in messages:
        if (text := _shortened(message["content"])) and message["role"] == "user":
            pairs.append([text])
        elif text and message["role"] == "assistant" and pairs:
            pairs[-1][1:] = [text]
    found = []
    for pair in pairs[-_MOST_CLIENT_TURNS:]:
        both = [questions.scrub(catalog, tenant, text) for text in pair]
        looked_up = {name: value for each in both for name, value in each.looked_up.items()}
        found.append(Turn(both[0].scrubbed, both[1].scrubbed if both[1:] else EMPTY, (), both[0].values, looked_up))
    return found


def _shortened(text: str) -> str:
    """Cut after a sentence or line: half a value would get past the scrubber."""
    if len(text := text.strip()) <= LONGEST_QUESTION:
        return text
    whole = re.match(r".*(?:[.!?]\s|[。！？\n])", text[:LONGEST_QUESTION], re.DOTALL)
    return whole[0].strip() if whole else ""
