"""Differences between two questions that are certain from their words. A model blurs just these."""

import re
from collections.abc import Mapping

from agent.citations.numbers import figures
from ragtrail.common.text.characters import PLACEHOLDER
from retrieval.wording import phrases

_OPPOSITES = (
    (
        r"\b(?:over|above|(?:more|longer) than|exceed\w*)\b|以上|超过|大于|高于",
        r"\b(?:under|below|(?:less|fewer) than)\b|以下|以内|低于|小于|不到",
    ),
    (r"\b(?:before|during|while|until)\b|之?前(?!台)|期间", r"\bafter\b|之后|以后"),
    (r"\b(?:in|inside|within)\b|内", r"\boutside\b|以外|之外"),
    (r"\b(?:next|upcoming)\b|下一?[次个周]", r"\b(?:last|previous)\b|上一?[次个周]"),
)
_DURATION = re.compile(
    r"(?<![\d,.])\d\d?[ -]?(?:(?:hour|day|week|month|year)s?\b|个?小时|天|周|个月|年|岁)", re.IGNORECASE
)


def are_opposed(first: str, second: str) -> bool:
    sides = (
        [[bool(re.search(side, text, re.IGNORECASE)) for side in pair] for text in (first, second)]
        for pair in _OPPOSITES
    )
    return any(sorted(each) == [[False, True], [True, False]] for each in sides)


def amounts(text: str) -> set[object]:
    """Without the ones, which are often mere articles."""
    return set(figures(re.sub(r"(?<=\d) ?k\b", " thousand", text, flags=re.IGNORECASE), certain=True) - {1})


def in_digits(text: str) -> set[object]:
    """Without durations and ages, with which askers tell their own case of a general rule."""
    text = _DURATION.sub(" ", text)
    return amounts(text) if re.search(r"\d", PLACEHOLDER.sub("", text)) else set()


def values_are_in(values: Mapping[str, str], text: str, other: str, other_values: Mapping[str, str]) -> bool:
    """Whether each personal value of a scrubbed text is in another too. Clark may be John Clark, but John Smith not."""
    said = phrases.key(other)
    names = [
        set(phrases.key(value).split())
        for name, value in other_values.items()
        if name.startswith("<PERSON_") and name in other
    ]

    def is_there(name: str) -> bool:
        if name in other or name not in values:
            return name in other
        own = set(phrases.key(values[name]).split())
        return phrases.key(values[name]) in said or (
            name.startswith("<PERSON_") and any(own <= each or each <= own for each in names)
        )

    return all(is_there(match[0]) for match in PLACEHOLDER.finditer(text))
