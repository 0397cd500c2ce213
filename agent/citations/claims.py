"""Cutting a written answer into claims, and telling which of them stand without the others."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from agent.citations.numbers import without_figures
from agent.specialists.context import MARKS
from ragtrail.common.text.characters import HAN, PLACEHOLDER
from ragtrail.common.text.sentences import sentences
from retrieval.terms import words

_FRAMING = frozenset(
    words("""according source sources document passage answer says states based provided yes no also however
    therefore result get have has per each all total currently
    的 了 是 在 有 和 与 为 您 你 我 根 据 可 以 这 该 其 共""")
)
_WORD = re.compile(rf"[\w']+|[{HAN}]", re.ASCII)
_MOST_WORDS_OF_A_VERDICT, _WORDS_A_CHARACTER = 8, 0.6
_BULLET = re.compile(r"\s*(?:[-*•] |\d{1,2}(?:[.)] |、))")
_YES_OR_NO = re.compile(r"\W*(yes|no) ?(?:[,.!:;—–]\s*|- |$)", re.IGNORECASE)
# Chinese says yes or no with the question's verb, so only the question shows that an opening is one.
_CLOSED_QUESTION = re.compile(rf"吗|是否|能否|([{HAN}])[不没]\1")
_VERB = re.compile(rf"\W*([{HAN}]{{1,5}})(?:[，。！,]\s*|$)")
_LIMITS = re.compile(r"\b(?:but|however|though|unless|except|only|must)\b|但|不过|除|只|仅|须|前提", re.IGNORECASE)
_REFERS_BACK = re.compile(
    r"\W*(?:(?:it|they|this|that|these|those|then|so|otherwise)\b|[这那该其此]|否则|因此|所以)", re.IGNORECASE
)


@dataclass(slots=True)
class Claim:
    """One sentence. `numbers` are those of its own marks or, if it has none, of the next marks in its line."""

    written: str  # with its marks and the space after it
    statement: str  # without marks or an opening yes or no; that of a list's item begins with the list's lead-in
    numbers: list[int]
    affirms: bool | None = None  # whether it opens with a yes or a no
    problem: str | None = None

    @property
    def says_something(self) -> bool:
        return bool(self.statement) or self.affirms is not None


def content(text: str) -> set[str]:
    """Word stems and single Chinese characters, without numbers, pseudonyms and the words that frame an answer."""
    found = words(without_figures(PLACEHOLDER.sub(" ", text)))
    return {word for word in found if word not in _FRAMING and (len(word) == 1 or not re.match(f"[{HAN}]", word))}


def is_verdict(claim: Claim) -> bool:
    """Such as "Not quite." or "It is too late.", which no source says in so many words."""
    size = sum(1 if word.isascii() else _WORDS_A_CHARACTER for word in _WORD.findall(claim.statement))
    return 0 < size <= _MOST_WORDS_OF_A_VERDICT


def numbers_in(text: str) -> list[int]:
    return [int(each) for each in re.findall(r"\d+", " ".join(MARKS.findall(text)))]


def split(answer: str, question: str) -> list[Claim]:
    """Their `written` parts make up the answer."""
    found, lead_in = list[Claim](), ""
    for written, numbers in _sentences(answer):
        statement = MARKS.sub("", written[bullet.end() if (bullet := _BULLET.match(written)) else 0 :])
        statement = statement.replace("**", "").strip() if re.search(r"[^\W_]", statement) else ""
        found.append(claim := Claim(written, statement, numbers))
        if len(found) == 1:
            claim.affirms, claim.statement = _opening(statement, question)
        elif statement and (bullet or lead_in):
            if bullet and (above := next((each for each in found[-2::-1] if each.statement), None)):
                if above.statement.endswith((":", "：")):
                    lead_in, above.statement = above.statement, ""
                claim.statement = f"{lead_in} {statement}".strip()
            elif found[-2].written.endswith("\n"):
                lead_in = ""
    if len(found) > 1 and not found[0].statement and found[1].statement:  # "No." is checked with its reason
        found[1].affirms, found[0].affirms = found[0].affirms, None
    return found


def _sentences(answer: str) -> Iterator[tuple[str, list[int]]]:
    for line in answer.splitlines(keepends=True):
        blanked = MARKS.sub(lambda marks: " " * len(marks[0]), line)
        starts = [start for start, _ in sentences(blanked, 0, len(line))][1:]
        for start, end in pairwise([0, *starts, len(line)]):
            following = MARKS.search(line, end)
            yield line[start:end], numbers_in(line[start:end]) or numbers_in(following[0] if following else "")


def _opening(statement: str, question: str) -> tuple[bool | None, str]:
    match = _YES_OR_NO.match(statement) or (_VERB.match(statement) if _CLOSED_QUESTION.search(question) else None)
    if not match:
        return None, statement
    return not re.search("no|[不没否无]", match[1].casefold()), statement[match.end() :]


def mislead_in_part(claims: Sequence[Claim]) -> bool:
    """Whether the supported ones lack the answer itself, an item of a list, a limit, or what they refer to."""
    said = [each for each in claims if each.says_something]
    return bool(said[0].problem) or any(
        (claim.problem and (_BULLET.match(claim.written) or _LIMITS.search(claim.statement)))
        or (before.problem and not claim.problem and _REFERS_BACK.match(claim.statement))
        for before, claim in pairwise(said)
    )
