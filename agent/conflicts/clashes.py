"""How two statements would contradict each other, if they were about the same matter. No model is needed for this."""

import math
from typing import NamedTuple

from agent.conflicts.claims import Claim, Denial, share, terms, weight
from agent.conflicts.figures import Figure
from agent.conflicts.roles import PLACE
from ragtrail.results.governance.conflicts import Difference

_DENIED_SHARE, _TELLING_WORDS = 0.5, 3
_KNOWN_SHARE = 0.5
_NEAR = {False: 40, True: 14}  # in characters before a figure, by whether they are Chinese


class Clash(NamedTuple):
    difference: Difference
    focus: float  # how far the words agree that stand nearest to the difference
    values: tuple[frozenset[str], frozenset[str]] = frozenset(), frozenset()  # the terms in which they differ
    unmatched: int = 0  # further figures that only one of them has, which may be conditions
    ratio: float = 0.0
    is_condition: int = 0
    affirming: Claim | None = None


def between(one: Claim, other: Claim) -> Clash | None:
    mine, theirs = _lacking(one, other), _lacking(other, one)
    if any(each.measure == "year" for each in mine) and any(each.measure == "year" for each in theirs):
        return None
    mine, theirs = ([each for each in some if each.measure != "year"] for some in (mine, theirs))
    if rivals := [(each, rival) for each in mine for rival in theirs if _are_rivals(one, each, other, rival)]:
        # Where two figures differ at once, one is the condition of the other: these are tiers of one rule.
        if min(len(set(side)) for side in zip(*rivals, strict=True)) > 1:
            return None
        if _is_narrower(one, mine, theirs) or _is_narrower(other, theirs, mine):
            return None
        found = (_in_figures(one, each, other, rival) for each, rival in rivals)
        return max(found, key=lambda each: each.focus)._replace(unmatched=min(len(mine) - 1, 2))
    focus, affirming = max((_denied(one, other), other), (_denied(other, one), one), key=lambda each: each[0])
    if focus >= _DENIED_SHARE:
        return Clash("opposite", focus, unmatched=bool(mine or theirs), affirming=affirming)
    return _in_roles(one, other)


def _is_narrower(claim: Claim, own: list[Figure], others: list[Figure]) -> bool:
    """Whether it is a tier of the other's rule: besides another figure, it has one more as its condition."""
    conditions = sum(map(claim.is_in_condition, own))
    return len(own) > len(others) and 0 < conditions < len(own)


def _are_rivals(one: Claim, figure: Figure, other: Claim, rival: Figure) -> bool:
    """A bare number may stand against a count, if its statement names what is counted."""
    if figure.is_like(rival):
        return True
    sides = (figure, rival, one), (rival, figure, other)
    return any(bare.measure == "count" and count.counted in claim.terms for bare, count, claim in sides)


def _lacking(one: Claim, other: Claim) -> list[Figure]:
    return [each for each in one.figures if not any(map(each.agrees, other.figures))]


def _in_figures(one: Claim, figure: Figure, other: Claim, rival: Figure) -> Clash:
    return Clash(
        "figure",
        (_near(one, figure, other) + _near(other, rival, one)) / 2,
        ratio=abs(math.log(figure.high / rival.high)) if figure.high and rival.high and not figure.is_moment else 0,
        is_condition=one.is_in_condition(figure) + other.is_in_condition(rival),
    )


def _near(one: Claim, figure: Figure, other: Claim) -> float:
    reach = _NEAR[one.is_chinese]
    near = terms(one.folded[max(figure.start - reach, 0) : figure.end + reach // 2]) & one.terms
    return share(near, one.found_in(other, other.terms | other.surroundings))


def _denied(one: Claim, other: Claim) -> float:
    """How much the other asserts of what the one denies."""
    denials = [each for each in one.denials if not each.is_aside]
    denied = frozenset[str]().union(*(each.denied for each in denials))
    if any(each.denied & denied or (not each.is_aside and each.subject & denied) for each in other.denials):
        return 0.0
    asserted = one.found_in(other, other.asserted)
    return max((_asserted(one, each, asserted, other) for each in denials), default=0.0)


def _asserted(one: Claim, denial: Denial, asserted: frozenset[str], other: Claim) -> float:
    """A denial may list more than the other asserts."""
    own = (denial.denied | denial.subject) - denial.elsewhere
    # "Employers pay it, and staff do not pay it" denies it of staff alone.
    if weight(denial.denied & denial.elsewhere) >= 1 and share(own, asserted) < _DENIED_SHARE:
        return 0.0
    return min(weight(denial.denied & asserted) / min(weight(denial.denied) or 1, _TELLING_WORDS), 1)


def _in_roles(one: Claim, other: Claim) -> Clash | None:
    mine, theirs = one.roles, other.roles
    for role in (each for each in mine if each in theirs):
        own, their_own = _strangers(mine[role], one, other), _strangers(theirs[role], other, one)
        if own and their_own and (role == PLACE or (len(own), len(their_own)) == (len(mine[role]), len(theirs[role]))):
            return Clash("role", float(role != PLACE), (own[0], their_own[0]))
    return None


def _strangers(named: list[str], one: Claim, other: Claim) -> list[frozenset[str]]:
    """The terms of those whom the other does not name. A Chinese name of an office ends in what it is."""
    known = one.found_in(other, other.terms)
    telling = ((terms(each) & one.terms, terms(each[-4:] if one.is_chinese else each) & one.terms) for each in named)
    return [whole for whole, part in telling if part and share(part, known) <= _KNOWN_SHARE]
