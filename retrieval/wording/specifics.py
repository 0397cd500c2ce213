"""The people, codes and days that a question names. Models blur these, so they are compared exactly."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass

from ragtrail.common.errors import InvalidError
from ragtrail.common.text import dates
from ragtrail.common.text.characters import PLACEHOLDER, has_han, is_chinese
from retrieval.wording import phrases

# A number by itself is a code only if it is too long for an amount or a year.
_CODE = re.compile(
    r"(?<![a-z0-9])(?:[a-z]{1,8}(?:-[a-z0-9]{1,8}){0,3}?-?\d{3,}[a-z0-9]*(?:-\d[a-z0-9]*)*|\d{7,})", re.I
)
_DAY = re.compile(
    r"""(?<!\d)(?: \d{4}\ ?年\ ?\d\d?\ ?月\ ?\d\d?\ ?[日号] | \d{4}[-/.]\d\d?[-/.]\d\d? | \d\d?[-/.]\d\d?[-/.]\d{4}
                 | \d\d?(?:st|nd|rd|th)?\ (?:of\ )?[a-z]{3,9}\.?,?\ \d{4}
                 | \b[a-z]{3,9}\.?\ \d\d?(?:st|nd|rd|th)?,?\ \d{4} )(?!\d)""",
    re.IGNORECASE | re.VERBOSE,
)
_CAPITALISED = re.compile(r"(?<=[^.?!] )[A-Z][a-z]{2,}")


@dataclass(frozen=True, slots=True)
class Specifics:
    people: Collection[str]
    codes: Collection[str]
    days: Collection[str]

    @classmethod
    def of(cls, question: str, detected: Iterable[str], known: Iterable[str]) -> "Specifics":
        """The name model misses names in lower case, so `known` full names count too, if the question has them."""
        said = phrases.key(question)
        names = {*detected, *(name for name in known if len(_parts(name)) > 1)}
        return cls(
            {name for name in names if _parts(name) and phrases.key(name) in said}, codes(question), days(question)
        )

    def __bool__(self) -> bool:
        return bool(self.people or self.codes or self.days)

    def are_in(self, text: str, people: Collection[str]) -> bool:
        """Whether a text that names these `people` has something of each kind, as half of a comparison does."""
        # A translation spells names differently.
        scripts = {is_chinese(text), *map(has_han, people)}
        comparable = [name for name in self.people if has_han(name) in scripts]
        return (
            (not comparable or any(_has_person(name, text, people) for name in comparable))
            and (not self.codes or not codes(text).isdisjoint(self.codes))
            and (not self.days or not days(text).isdisjoint(self.days))
        )


def days(text: str) -> set[str]:
    """Every full date, in ISO form. One that can be read in two ways gives both."""
    found: set[str] = set()
    for each in _DAY.findall(text):
        with suppress(InvalidError):
            found.update(dates.readings(each).values())
    return found


def codes(text: str) -> set[str]:
    return set(_spellings(text))


def with_codes_as_in(question: str, text: str) -> str:
    """The reranker does not see that hx4130 is HX-4130."""
    spellings = _spellings(text) if _CODE.search(question) else {}
    return _CODE.sub(lambda code: spellings.get(_bare(code[0]), code[0]), question)


def _spellings(text: str) -> dict[str, str]:
    return {_bare(each): each for each in _CODE.findall(PLACEHOLDER.sub(" ", text))}


def _bare(code: str) -> str:
    return code.replace("-", "").casefold()


def unnamed(question: str, text: str) -> float:
    """The share of the question's proper names that the text lacks. A translation spells them differently."""
    names = [] if question.istitle() or is_chinese(question) or is_chinese(text) else _CAPITALISED.findall(question)
    said = phrases.key(text) if names else ""
    return sum(phrases.key(name) not in said for name in names) / (len(names) or 1)


def _has_person(name: str, text: str, people: Collection[str]) -> bool:
    """Clark may be John Clark, but John Smith is not."""
    asked = _parts(name)
    return phrases.key(name) in phrases.key(text) or any(asked <= each or each <= asked for each in map(_parts, people))


def _parts(name: str) -> set[str]:
    return set(phrases.key(name).split())
