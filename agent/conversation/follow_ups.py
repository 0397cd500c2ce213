"""The ways in which a follow-up may be completed from the question before, for when no model rewrites it."""

import re

from ragtrail.common.text import dates
from ragtrail.common.text.characters import HAN, is_chinese
from retrieval.terms import STOP_WORDS, words

_FEW_WORDS, _MOST_WORDS, _WORDS_A_CHARACTER = 2, 4, 0.4
_NO_REFERENCE = re.compile(r"\bIT\b|(?i:\bit (?:possible|ok|okay|allowed|true|necessary|take) (?=to|for|that))")
_THING = re.compile(r"\b(?:it|they|them)\b(?!['’])|(?<!其)它们?")
_ELLIPSIS = re.compile(
    r"""\W*(?:(?:ok|okay|thanks|and|so|but)\W+)*
           (?:(?:what|how)\ about\b
             |and\b(?!\ (?:what|how|who|when|where|why|can|do|does|is|are)\b))(?P<en>.+?)\W*$
      | \W*(?:那么?)?(?P<zh>.{1,12}?)(?:的话)?呢\W*$""",
    re.IGNORECASE | re.VERBOSE,
)
_REFERENCE = re.compile(
    r"\b(?:it|its|they|them|their|he|she|him|his|her|those|these)\b"
    r"|\b(?:that|this|there|one)\W*$|\b(?:is|does|was) that\b|^\W*(?:and\b|那)"
    r"|(?<!其)[它他她]|[这那][个些项笔种样里]|^\W*(?:why|when|where|who|how(?: \w+)?|为什么|多久|多少)\W*$",
    re.IGNORECASE,
)
_ASKING = re.compile(
    r"\b(?:many|much|long|often|get)\b|有?多少[天个钱]?|有?几[天个]|是?什么|多久|怎么|如何|哪里|哪些|是否|请问|[谁几吗呢]",
    re.IGNORECASE,
)
_CHINESE_GRAMMAR = re.compile("可以|需要|[那么它他她这个些我的是有要能在了]")
_WORD = re.compile(rf"<\w+>|[{HAN}]+|[^\W{HAN}][\w@.+'-]*\w")
_TIME = re.compile(rf"(?:(?:in|for) |在)?{dates.YEAR.pattern} ?(?:年的?)?", re.IGNORECASE)
_UNIT = re.compile(rf"<\w+>|[{HAN}]|[^\W{HAN}]+")


def new_subject(question: str) -> str | None:
    """What "And for meals?" or 那病假呢 puts in the place of some part of the question before."""
    match = _ELLIPSIS.match(question)
    found = (match["en"] or match["zh"]).strip() if match else None
    return None if not found or (is_chinese(found) and _ASKING.search(found)) else found


def leans_on_earlier(question: str) -> bool:
    """A question with much to say for itself stands alone, and its pronouns most likely refer to its own words."""
    question = _NO_REFERENCE.sub("", question)
    return bool(new_subject(question) or (_size(question) <= _MOST_WORDS and _REFERENCE.search(question)))


def may_lack_subject(question: str) -> bool:
    """Such as "How do I apply?", which has no word that refers back."""
    return _size(question) <= _FEW_WORDS


def _size(question: str) -> float:
    return sum(1 if word.isascii() else _WORDS_A_CHARACTER for word in own_words(question))


def own_words(question: str) -> set[str]:
    """What the question itself asks about: stems of words, and Chinese characters."""
    found = words(_CHINESE_GRAMMAR.sub(" ", _ASKING.sub(" ", question)))
    return {word for word in found if word.isascii() or len(word) == 1}


def with_subject(question: str, earlier: str) -> str:
    """The reranker scores a question highest with the subject in the pronoun's place, and next with it in front."""
    subject = " ".join(word for word in _WORD.findall(_ASKING.sub(" ", earlier)) if word.casefold() not in STOP_WORDS)
    if not subject:
        return question
    replaced, count = _THING.subn(lambda _: subject, question, count=1)
    return replaced if count else f"{subject}: {question}"


def substitutions(subject: str, earlier: str) -> dict[str, str]:
    """The earlier question with the new subject in the place of each short run of its words, by that run."""
    masked = _ASKING.sub(lambda each: "?" * len(each[0]), earlier)
    units = [unit for unit in _UNIT.finditer(masked) if own_words(unit[0])]
    core = re.sub(r"^(?:(?:for|in|at|on|to|with|the|an?) )+", "", subject, flags=re.IGNORECASE)
    sizes = range(2, 5) if is_chinese(earlier) else range(1, 3)
    found: dict[str, str] = {}
    for number, first in enumerate(units):
        for run in (units[number : number + size] for size in sizes if number + size <= len(units)):
            start, end = first.start(), run[-1].end()
            if "".join(earlier[start:end].split()) == "".join(unit[0] for unit in run):
                found.setdefault(earlier[start:end], f"{earlier[:start]}{core}{earlier[end:]}")
    return found


def extended(subject: str, earlier: str) -> str:
    """The earlier question, narrowed: "And in London?" need not replace anything."""
    return f"{subject}{earlier}" if is_chinese(earlier) else f"{earlier.rstrip('?. ')} {subject}?"


def is_year(subject: str) -> bool:
    return bool(_TIME.fullmatch(subject))


def in_year(subject: str, earlier: str) -> str:
    """A year replaces only a year, so that "And in 2025?" keeps the subject."""
    replaced, count = dates.YEAR.subn(dates.YEAR.findall(subject)[0], earlier, count=1)
    return replaced if count else extended(subject, earlier)
