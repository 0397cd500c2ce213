"""What the words of two questions say for and against their being the same. Models blur just these differences."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from agent.citations.numbers import figures, without_figures
from ragtrail.common.text.characters import HAN, PLACEHOLDER
from ragtrail.common.text.scripts import simplified
from retrieval.terms import STOP_WORDS
from retrieval.wording import phrases, thesaurus
from retrieval.wording.glossary import Glossary

#: What a question asks for, by its question word. The first that fits counts.
_ASKS_FOR = {
    "amount": r"\bhow (?:much|many|long|often|big|large|far|old)\b|多[少久长大远]|几(?![点号月楼])",
    "time": r"\bwhen\b(?= (?:is|are|was|do|does|did|can|will|must|should)\b|'s)|\bwhat (?:time|day|date|month)\b"
    r"|\bhow (?:late|early|soon)\b|[啥么何]时|几[点号月]|哪[天个]月?(?<!个)",
    "person": r"\bwho(?:m|se)?\b|谁|哪位",
    "place": r"\bwhere\b|哪[里儿]|[在去到]哪|什么地方|几楼",
    "reason": r"\bwhy\b|为什么|为啥",
    "way": r"\bhow\b|\bwhat (?:should|do) (?:i|we) do\b|怎么|怎样|如何|咋",
    "thing": r"\bwh(?:at|ats|ich)\b|什么|哪|啥",
    "yes or no": r"(?:^|[,.] )(?:is|are|am|do|does|can|may|must|will|should)\b|[吗不么]\W*$|是否|(\w)[不没]\1",
}
#: Either may ask for the same: "Who orders it?", "Where do I order it?", "How do I order it?"
_AKIN = ({"amount", "time"}, {"way", "place"}, {"way", "person"})
_OPPOSITES = (
    (
        r"\b(?:over|above|(?:more|longer) than|exceed\w*)\b|以上|超过|大于|高于",
        r"\b(?:under|below|(?:less|fewer) than)\b|以下|以内|低于|小于|不到",
    ),
    (r"\b(?:before|during|while|until)\b|之?前(?!台)|期间", r"\bafter\b|之后|以后"),
    (r"\b(?:in|inside|within)\b|内", r"\boutside\b|以外|之外"),
    (r"\b(?:next|upcoming)\b|下一?[次个周]", r"\b(?:last|previous)\b|上一?[次个周]"),
)
_NEGATION = re.compile(r"n['’]t\b|\b(?:not|no|non|never|cannot|cant|dont|without)\b(?!-)|(?<!\w不)[不没未无非](?!\W*$)")
_NO_NEGATION = re.compile(r"(\w)[不没]\1")
_ASKING = re.compile(
    r"\bhow (?:much|many|long|often)\b|\b(?:what )?(?:do|should) (?:i|we) (?:get|do)\b|怎么(?:办|处理)|多久"
)
_GRAMMAR = re.compile(
    r"\b(?:many|much|get|gets|got|am|im|whats|must|need|allowed|permitted|ok|okay|please|possible|i['’]\w+)\b|"
    r"为什么|什么|怎么[办样]?|如何|多少|多久|是否|可以|请问|没有|需要|允许|(\w)[不没]\1|哪[里儿些位]|咋办|"
    r"[我你的了吗呢吧啊呀么啥咋哪谁几是有能要还就都在和不们给去得由个]"
)
_WORD = re.compile(rf"[{HAN}]+|[^\W\d_{HAN}]+(?:['’][a-z]+)?")


class Term(NamedTuple):
    """One thing that a question mentions."""

    text: str
    keys: frozenset[str]  # its own, and those of its synonyms


def terms(text: str, glossary: Glossary) -> list[Term]:
    """The thesaurus's phrases, and the words between them; in Chinese, the runs of characters."""
    text = _ASKING.sub(" ", simplified(PLACEHOLDER.sub(" ", text)).casefold())
    sources = [
        thesaurus.of_groups(((term, *others), ()) for term, others in glossary.items()),
        *thesaurus.for_question(text),
    ]

    def synonyms(entry: str) -> list[str]:
        return (
            [term for each in sources for term in each.get(entry, ())]
            if len(entry) > 1 and entry not in STOP_WORDS
            else []
        )

    found = []
    for start, end in reversed(list(phrases.find(text, synonyms))):
        phrase, text = text[start:end], f"{text[:start]} {text[end:]}"
        if _telling_words(phrase):
            found.append(Term(phrase, frozenset(map(phrases.key, [phrase, *synonyms(phrases.entry(phrase))]))))
    return found + [Term(word, frozenset([phrases.key(word)])) for word in _telling_words(without_figures(text))]


def _telling_words(text: str) -> list[str]:
    return [word for word in _WORD.findall(_GRAMMAR.sub(" ", text)) if re.split("['’]", word)[0] not in STOP_WORDS]


def missing(wanted: Collection[Term], text: str, its_terms: Collection[Term]) -> list[str]:
    """The terms that a text lacks, even as synonyms. Of a Chinese run, the parts whose characters it lacks."""
    said, meant = phrases.key(text), {key for each in its_terms for key in each.keys}
    lacking = (
        each for each in wanted if phrases.key(each.text) not in meant and not any(key in said for key in each.keys)
    )
    return [part for each in lacking for part in _new_parts(each, simplified(text))]


def _new_parts(term: Term, text: str) -> Iterator[str]:
    if len(term.keys) > 1 or not re.match(f"[{HAN}]", term.text):
        yield term.text
        return
    pairs = [term.text[start : start + 2] in text for start in range(len(term.text) - 1)]
    is_known = (before or after for before, after in zip([False, *pairs], [*pairs, False], strict=True))
    rest = "".join(" " if known else character for character, known in zip(term.text, is_known, strict=True))
    yield from (part for part in rest.split() if not set(part) <= set(text))


def asks_for(text: str) -> str | None:
    text = simplified(text).casefold()
    return next((kind for kind, pattern in _ASKS_FOR.items() if re.search(pattern, text)), None)


def ask_for_other_things(first: str, second: str) -> bool:
    kinds = {asks_for(first), asks_for(second)}
    return len(kinds) == 2 and kinds.isdisjoint({None, "thing"}) and kinds not in _AKIN


def are_opposed(first: str, second: str) -> bool:
    sides = (
        [[bool(re.search(side, text, re.IGNORECASE)) for side in pair] for text in (first, second)]
        for pair in _OPPOSITES
    )
    return any(sorted(each) == [[False, True], [True, False]] for each in sides)


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(_NO_NEGATION.sub("", text.casefold())))


def amounts(text: str) -> set[object]:
    """Without the ones, which are often mere articles."""
    return set(figures(re.sub(r"(?<=\d) ?k\b", " thousand", text, flags=re.IGNORECASE), certain=True) - {1})


def in_digits(text: str) -> set[object]:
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
