"""A statement, read for comparing: its figures, whether it denies something, and its other words."""

import re
import string
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from agent.conflicts.figures import Figure, blanked, figures
from ragtrail.common.text.characters import HAN, PLACEHOLDER, is_chinese
from ragtrail.common.text.scripts import simplified_in_place
from retrieval.statements import Statement, statements
from retrieval.terms import words
from retrieval.validity import tells_of_itself
from retrieval.wording import phrases, thesaurus

_PASSAGES_KEPT = 2000
_MOST_IN_A_ROW = 3  # figures: a tier has two bounds and a value
_OWN_SHARE = 0.3
_FEWEST_WORDS, _LONGEST = 2, 600  # the second in characters
# A bound is no denial, though it is worded as one.
_BOUND = re.compile(
    r"""\b(?:no|not)(?:\ \w+)?\ (?:(?:more|less|fewer|later|earlier|longer)\ than|exceed\w*)
      | \bnot\ (?:only|just|limited\ to)\b | \bor\ not?\b | \bat\ (?:least|most)\b | \bup\ to\b | \b(?:max|min)imum\b
      | 不[得能可应]?(?:超过|[低高少多晚早]于|满|足) | 未满 | 不[仅但论同断]
      | 无论 | 是否 | 至少 | 最[多少长短迟低高大小] | 以[上下内]""",
    re.VERBOSE,
)
_DENIAL = re.compile(
    r"""\b(?:not|no\ longer|no|never|cannot|\w+n['’]t|nobody|prohibit\w*|forbid\w*|banned|disallow\w*|ineligible)\b
      | 不(?:允许|可以|应[当该]|[得能可应准许予会再])? | 禁止 | 严禁 | 没有 | 无[需须法权] | 请?勿""",
    re.VERBOSE,
)
_NO_ASSERTION = re.compile(r"(?:[?？:：]|^[^是]*的[；。;]?)$")
_ENDS = re.compile(r"""[.!。！；;]["'”’)）_*]*$""")
_ADDRESS = re.compile(r"\w+://[!-~]+")
_MODALS = re.compile(r"\b(?:must|shall|need|needs|also|all|each|every|per|please|allowed|permitted)\b")
_PARTICLES = re.compile("[的了是在和或及与也都要把被为之其该等者就会]|可以|应当|允许|需要|必须|进行|按照?")
_LOWER_CASE = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_SINGLE = re.compile(f"[{HAN}]")


@dataclass(frozen=True, eq=False)
class Claim:
    statement: Statement
    file: str
    headings: str

    @cached_property
    def text(self) -> str:
        return normalised(self.statement.text)

    @cached_property
    def folded(self) -> str:
        """Its offsets are those of `text`."""
        return self.text.translate(_LOWER_CASE)

    @cached_property
    def is_chinese(self) -> bool:
        return is_chinese(self.statement.text)

    @cached_property
    def figures(self) -> list[Figure]:
        return figures(self.folded)

    @cached_property
    def matter(self) -> str:
        """What it is about, without what it says of that."""
        return _DENIAL.sub(" ", _BOUND.sub(" ", blanked(self.folded, self.figures)))

    @cached_property
    def terms(self) -> frozenset[str]:
        return terms(self.matter)

    @cached_property
    def surroundings(self) -> frozenset[str]:
        return terms(normalised(f"{self.file}\n{self.headings}\n{self.statement.lead}").casefold())

    @cached_property
    def synonyms(self) -> list[tuple[frozenset[str], list[frozenset[str]]]]:
        """The terms of each phrase that the thesaurus knows, and those of each phrase that may stand for it."""
        found = []
        for known in thesaurus.for_question(self.matter):
            for start, end in phrases.find(self.matter, known.get):
                phrase = self.matter[start:end]
                found.append((terms(phrase), [terms(each.casefold()) for each in known[phrases.entry(phrase)]]))
        return found

    @cached_property
    def people(self) -> frozenset[str]:
        """The pseudonyms in it and in its headings."""
        return frozenset(match[0] for match in PLACEHOLDER.finditer(f"{self.headings}\n{self.statement.text}"))

    @cached_property
    def denies(self) -> bool:
        return bool(_DENIAL.search(_BOUND.sub(" ", self.folded)))

    def figures_beyond(self, other: "Claim") -> list[Figure]:
        return [each for each in self.figures if not any(map(each.agrees, other.figures))]

    def figures_against(self, other: "Claim") -> list[Figure]:
        """Those in whose place the other has another."""
        theirs = other.figures_beyond(self)
        return [each for each in self.figures_beyond(other) if any(map(each.is_like, theirs))]

    def covered_by(self, other: "Claim") -> float:
        """The share of its words that the other has. One that only stands around the other counts for less."""
        said, around = (self._found_in(other, each) for each in (other.terms, other.terms | other.surroundings))
        return (_OWN_SHARE * weight(said) + (1 - _OWN_SHARE) * weight(around)) / max(weight(self.terms), 1)

    def _found_in(self, other: "Claim", among: frozenset[str]) -> frozenset[str]:
        """Those of its terms that are `among` the other's, as they are or through the thesaurus."""
        found = set(self.terms & among)
        for phrase, alike in self.synonyms:
            if any(each and each <= among for each in alike):
                found |= phrase
        for _, alike in other.synonyms:
            found.update(*(each for each in alike if each <= self.terms))
        return self.terms & found


@lru_cache(maxsize=_PASSAGES_KEPT)
def claims(text: str, offset: int, file: str, headings: str) -> list[Claim]:
    """Those of a passage that assert something. A question or a label does not."""
    found = (Claim(each, file, headings or file) for each in statements(text, offset) if len(each.text) <= _LONGEST)
    return [each for each in found if _asserts(each)]


def _asserts(claim: Claim) -> bool:
    text = claim.statement.text
    if claim.statement.is_row:  # with many figures, or so many rows that the header is far, a table holds data
        return bool(claim.statement.lead) and 0 < len(claim.figures) <= _MOST_IN_A_ROW
    if _NO_ASSERTION.search(text) or weight(claim.terms) < _FEWEST_WORDS - bool(claim.figures):
        return False
    measures = {each.measure for each in claim.figures}
    if "year" in measures and (tells_of_itself(text) or not _ENDS.search(text)):  # a document's own dates
        return False
    return bool(measures or claim.denies or _ENDS.search(text))


def terms(text: str) -> frozenset[str]:
    return frozenset(words(_PARTICLES.sub(" ", _MODALS.sub(" ", text))))


def weight(some: Iterable[str]) -> float:
    """In words. A Chinese word has about two characters, and so makes about four terms."""
    return sum(0.3 if _SINGLE.match(term) else 1 for term in some)


def normalised(text: str) -> str:
    return simplified_in_place(unicodedata.normalize("NFKC", PLACEHOLDER.sub(" ", _ADDRESS.sub(" ", text))))
