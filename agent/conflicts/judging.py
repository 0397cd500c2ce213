"""Whether two statements that clash are about the same matter.

One linear score, above zero for a conflict. `benchmarks/conflicts.py --fit` sets the weights in judging.json.
"""

import json
import math
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from agent.conflicts import candidates
from agent.conflicts.candidates import Candidate
from agent.conflicts.claims import Claim, share, weight
from catalog.settings.models import Models
from inference import models
from retrieval.model_text import embeddable

WEIGHTS = Path(__file__).with_suffix(".json")
_LEANS = re.compile(r"(?:this|these|it|they|such|but|however)\b|但|此|其[他它]|(?:[^,]{0,8},)?该")
_OUTRIGHT = re.compile(
    r"\b(?:may|can|allowed|permitted|welcome|free|fine|yes|also|must|required?|needs?)\b|可以|允许|支持|也|都|需要|必须|同样"
)
_HEDGED = re.compile(r"\b(?:only|without|unless|except|but|provided)\b|[未无仅只但不]")


class Signals(NamedTuple):
    relevance: float  # the reranker's logit for the longer statement, asked the shorter without its figures
    mutual: float  # the lower of that and the reverse
    focus: float
    covered: float  # the share of the shorter one that the longer says too
    covering: float  # and the reverse
    uncovered: float  # the logarithm of the words that the shorter has alone
    shared: float  # the logarithm of those that both have: long statements share many by chance
    subject: float  # the shorter one's subject occurs in the longer
    other_subject: float
    has_names: float  # each names something that the other does not
    leans: float  # the shorter one depends on what was said before it
    ratio: float  # the logarithm of how many times one figure is the other
    unmatched: float
    is_condition: float  # the figures that differ say when a rule holds, not what it is
    is_opposite: float
    is_role: float
    asserted: float  # of opposites: how much of the affirming one the denial covers
    is_outright: float  # it allows or demands in so many words
    is_hedged: float
    is_chinese: float
    bias: float = 1.0


def signals(settings: Models, candidate: Candidate) -> Signals:
    one, other, clash = candidate
    reranker = models.reranker(settings)
    forth, back = (
        reranker.scores(" ".join(asked.matter.split()), [_with_context(read)])[0]
        for asked, read in ((one, other), (other, one))
    )
    covered, covering = candidates.coverage(candidate)
    affirming, denying = (one, other) if clash.affirming is one else (other, one)
    is_opposite = clash.difference == "opposite"
    return Signals(
        relevance=forth,
        mutual=min(forth, back),
        focus=clash.focus,
        covered=covered,
        covering=covering,
        uncovered=math.log1p(weight(one.terms) * (1 - covered)),
        shared=math.log1p(weight(one.terms & other.terms)),
        subject=_subject_in(one, other),
        other_subject=_subject_in(other, one),
        has_names=bool(
            candidates.own_names(one, other, clash.values[0]) and candidates.own_names(other, one, clash.values[1])
        ),
        leans=bool(_LEANS.match(one.folded)) or one.statement.lead.endswith("；"),
        ratio=clash.ratio,
        unmatched=clash.unmatched,
        is_condition=clash.is_condition,
        is_opposite=is_opposite,
        is_role=clash.difference == "role",
        asserted=is_opposite and affirming.covered_by(denying),
        is_outright=is_opposite and bool(_OUTRIGHT.search(affirming.folded)),
        is_hedged=is_opposite and bool(_HEDGED.search(affirming.folded)),
        is_chinese=one.is_chinese,
    )


def _with_context(claim: Claim) -> str:
    return embeddable(f"{claim.headings}\n{claim.statement.lead} {claim.statement.text}")


def _subject_in(one: Claim, other: Claim) -> float:
    return share(one.subject, one.found_in(other, other.terms | other.surroundings)) if one.subject else 1.0


def score(found: Signals) -> float:
    return sum(each * weight for each, weight in zip(found, _weights(), strict=True))


@cache
def _weights() -> Signals:
    return Signals(**json.loads(WEIGHTS.read_text(encoding="utf-8")))
