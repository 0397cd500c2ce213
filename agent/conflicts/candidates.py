"""The few statements that are worth the judge's time, among those that share words with a given one."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agent.conflicts.claims import Claim, weight

_A_WORD = 0.85  # the least that one weighs, in either language
_LEAST_COVERED = 0.25
_FORM = 3  # other values, in documents that are worded alike
_MOST = 4  # for one statement
_SHORT = 3  # in words


class Candidate(NamedTuple):
    promise: float  # above zero; the log-odds of a conflict by the words alone, plus a constant
    claim: Claim
    rank: int  # of its passage; copies of a file have the same claims


def of(claim: Claim, passages: Iterable[Sequence[Claim]]) -> list[Candidate]:
    """The most promising first. `passages` are those of other documents, the closest first."""
    near = [(rank, other) for rank, some in enumerate(passages) for other in some if _are_comparable(claim, other)]
    coverages = [_coverage(claim, other) for _, other in near]
    best = max(map(sum, coverages), default=0)
    found = [
        Candidate(promise, other, rank)
        for (rank, other), coverage in zip(near, coverages, strict=True)
        if max(coverage) >= _LEAST_COVERED
        and (promise := _promise(claim, other, coverage, best, rank)) > 0
        and _may_differ(claim, other)
    ]
    return [] if _is_form(claim, found) else sorted(found, key=lambda each: -each.promise)[:_MOST]


def _are_comparable(one: Claim, other: Claim) -> bool:
    """Rows differ from each other by design."""
    are_rows = one.statement.is_row and other.statement.is_row
    return one.is_chinese == other.is_chinese and not are_rows and weight(one.terms & other.terms) >= _A_WORD


def _coverage(one: Claim, other: Claim) -> tuple[float, float]:
    """How much of the shorter the longer says too, and the reverse."""
    short, long = sorted((one, other), key=lambda each: weight(each.terms))
    return short.covered_by(long), long.covered_by(short)


def _promise(one: Claim, other: Claim, coverage: tuple[float, float], best: float, rank: int) -> float:
    """The weights were fitted on benchmarks/data/conflicts/tuning.txt."""
    clash = 5.2 if one.figures_against(other) else 1.9 * (one.denies != other.denies)
    behind = 4.6 * (best - sum(coverage)) + 0.7 * math.log1p(rank)
    is_short = min(weight(one.terms), weight(other.terms)) < _SHORT
    return 4.8 * coverage[0] + 2 * coverage[1] + clash - behind - 1.7 * is_short - 3


def _may_differ(one: Claim, other: Claim) -> bool:
    if _are_apart(one, other):
        return False
    if differing := min(len(one.figures_against(other)), len(other.figures_against(one))):
        return differing == 1  # of two, one is the condition of the other: these are tiers of one rule
    if one.statement.is_row or other.statement.is_row:
        return False
    return (
        one.denies != other.denies or min(weight(one.terms - other.terms), weight(other.terms - one.terms)) >= _A_WORD
    )


def _are_apart(one: Claim, other: Claim) -> bool:
    """Whether they are about different years, or different people. The judge does not see who those are."""
    years = (any(each.measure == "year" for each in a.figures_beyond(b)) for a, b in ((one, other), (other, one)))
    return all(years) or bool(one.people and other.people and one.people.isdisjoint(other.people))


def _is_form(claim: Claim, found: Iterable[Candidate]) -> bool:
    """Whether a statement's candidates show it to be a blank that each document fills in, as invoices do."""
    return len({each.claim.folded for each in found if each.claim.terms == claim.terms} | {claim.folded}) > _FORM
