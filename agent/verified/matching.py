"""Whether a verified answer answers a question."""

from collections.abc import Mapping
from typing import NamedTuple

from catalog.store import Catalog
from ragtrail.common.text.scrubbed import ScrubbedText

SURE, SAME_GAP = 0.93, 0.9


class Wording(NamedTuple):
    text: ScrubbedText
    values: Mapping[str, str]


def chance(catalog: Catalog, tenant: str, asked: Wording, known: Wording, answer: ScrubbedText, cosine: float) -> float:
    return cosine


def are_one_gap(first: ScrubbedText, second: ScrubbedText, cosine: float) -> bool:
    return cosine >= SAME_GAP
