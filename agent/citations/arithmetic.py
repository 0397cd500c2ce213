"""Numbers that an answer works out from those of the asker and of its source."""

import re
from collections.abc import Iterable
from decimal import Decimal
from itertools import permutations, product

from agent.citations import units
from agent.citations.numbers import figures

_MOST_OPERANDS = 6  # with more, nearly any small number comes out by chance
_HALF = re.compile(r"\bhalf\b|半", re.IGNORECASE)
_CENT = Decimal("0.01")


def worked_out(wanted: set[Decimal], claim: str, text: str, question: str) -> set[Decimal]:
    """Those that follow in two steps from what the claim or the asker names, or in one from the asker's and the text's.

    This shows that a number can be right, not that the sum is the one that the rule calls for.
    """
    asked = figures(question, certain=True)
    named = (figures(claim, certain=True) - wanted) | asked | units.factors(claim)
    named |= {Decimal(2)} if _HALF.search(claim) else set()
    if len(named) > _MOST_OPERANDS:
        return set()
    found = wanted & _rounded(each for pair in product(asked, figures(text, certain=True)) for each in _results(*pair))
    shares = {each: each / 100 for each in units.percentages(claim)}
    operands = [shares.get(each, each) for each in named | found]
    once = {each for pair in permutations(operands, 2) for each in _results(*pair)}
    twice = {each for a, b, c in permutations(operands, 3) for each in _results(a * b, c)}
    rests = {a * (1 - share) for a, share in product(operands, shares.values())}
    return found | (wanted & _rounded(once | twice | rests))


def _results(first: Decimal, second: Decimal) -> list[Decimal]:
    return [first + second, abs(first - second), first * second, *([first / second] if second else [])]


def _rounded(numbers: Iterable[Decimal]) -> set[Decimal]:
    return {(each / _CENT).to_integral_value() * _CENT for each in numbers}
