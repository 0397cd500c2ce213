"""Cutting a passage into the stretches that can be quoted on their own."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

from ragtrail.common.text.characters import is_chinese
from ragtrail.common.text.scrubbed import EMPTY, ScrubbedText, derived, joined, phrase
from retrieval.lines import Line, lines
from retrieval.passages import Passage

#: Characters in a quoted answer: room for a list of steps, but not for a page.
LONGEST_QUOTE = 800
_ROOM = LONGEST_QUOTE - 20  # the rest is for citation marks
_LONGEST_TITLE = 120

_LABEL = re.compile(r"第[一二三四五六七八九十百零〇\d]+条|[问問Q]\d*[:：]")
_QUESTION = re.compile(r"(?![a-z])[^.。\n]{1,200}[?？][*_]?")
_FULL_STOP = re.compile(r"[.!。！][\"'”’)）*_]*$")

_Lines = Sequence[Line]


@dataclass(frozen=True)
class Excerpt:
    passage: Passage  # the hit; a list that begins or ends in its neighbour has lines from that too
    lines: tuple[Line, ...]

    @cached_property
    def text(self) -> ScrubbedText:
        return run_together(self.lines)

    @cached_property
    def titled(self) -> ScrubbedText:
        return joined("\n", [self.passage.heading, self.text]).strip()

    @property
    def is_row(self) -> bool:
        return sum(line.kind == "row" for line in self.lines) == 1


def excerpts(passage: Passage, nearby: Sequence[Passage] = ()) -> list[Excerpt]:
    """Each section, article or answered question, whole if it fits; and each row of a table, also by itself."""
    found: list[_Lines] = []
    under_title = _ROOM - len(passage.display(list_title(passage)))
    whole = _completed(passage, nearby, _ROOM)
    if any(line.kind == "item" and line.size > under_title for line in whole):
        whole = _completed(passage, nearby, under_title)
    for topic in _split(whole, _opens_topic):
        room = under_title if any(line.kind == "item" for line in topic) else _ROOM
        if not _is_question(topic[-1]) or len(topic) > 1:
            groups = _split(topic, _stands_apart)
            found += _windows((), [part for group in groups for part in _fitted(group, room)], room)
            found += ([*_lead(group, room), line] for group in groups for line in group if line.kind == "row")
    return [Excerpt(passage, each) for each in dict.fromkeys(map(tuple, found))]


def list_title(passage: Passage) -> ScrubbedText:
    """What goes before a list that is quoted with no lead-in: it may stand under "Not covered"."""
    heading = passage.heading.rstrip(":：.。")
    while len(heading) > _LONGEST_TITLE:
        heading = heading.partition(" > ")[2]
    colon = "" if heading.endswith(("?", "？")) else ":："[is_chinese(heading)]
    return derived(f"{heading}{colon}\n", passage.heading) if heading else EMPTY


def run_together(quoted: _Lines) -> ScrubbedText:
    """Lines in their order, with `…` for those left out."""
    parts = [quoted[0].text]
    for previous, line in pairwise(quoted):
        if line.passage.start == previous.passage.start and line.place[-1] > previous.place[-1] + 1:
            parts.append(phrase("\n…\n"))
        elif line.kind != "piece":
            parts.append(phrase("\n"))
        elif not is_chinese(previous.text):
            parts.append(phrase(" "))
        parts.append(line.text)
    return joined("", parts)


def _completed(passage: Passage, nearby: Sequence[Passage], longest: int) -> list[Line]:
    """Its lines, with the rest of any article, list or sentence that its edges cut. A row is whole by itself."""
    run = sorted([passage, *nearby], key=lambda each: each.start)
    found = [line for each in run for line in lines(each, longest) if each is passage or line.kind != "row"]
    groups = (
        group
        for topic in _split(found, _opens_topic)
        for group in ([topic] if _LABEL.match(topic[0].text) else _split(topic, _stands_apart))
    )
    return [line for group in groups if any(each.passage is passage for each in group) for line in group]


def _split(found: _Lines, is_boundary: Callable[[Line, Line], bool]) -> list[_Lines]:
    cuts = [number for number, pair in enumerate(pairwise(found), 1) if is_boundary(*pair)]
    return [found[start:end] for start, end in pairwise([0, *cuts, len(found)]) if found]


def _is_question(line: Line) -> bool:
    return line.kind == "prose" and bool(_QUESTION.fullmatch(line.text))


def _opens_topic(previous: Line, line: Line) -> bool:
    return bool(_LABEL.match(line.text)) or (_is_question(line) and not previous.text.endswith((":", "：", ",", "，")))


def _stands_apart(previous: Line, line: Line) -> bool:
    """A list stays with its lead-in, an answer with its question, and the lines of a sentence with each other."""
    if line.kind in ("item", "row"):
        return False
    has_ended = previous.kind in ("item", "row") or bool(_FULL_STOP.search(previous.text))
    return has_ended or _opens_topic(previous, line)


def _size(found: _Lines) -> int:
    return sum(line.size for line in found)


def _lead(group: _Lines, room: int) -> _Lines:
    """What introduces a list or a table, if it leaves room for any of the other lines."""
    introduces = group[0].kind == "prose" and group[0].text.endswith((":", "：", "?", "？"))
    return group[:1] if introduces and all(group[0].size + line.size < room for line in group[1:]) else ()


def _fitted(group: _Lines, room: int) -> list[_Lines]:
    """A list that is too long comes in parts, each with the lead-in."""
    if _size(group) <= room:
        return [group]
    lead = _lead(group, room)
    return list(_windows(lead, [[line] for line in group[len(lead) :]], room))


def _windows(lead: _Lines, groups: Sequence[_Lines], room: int) -> Iterator[_Lines]:
    """Cover the groups with as few runs of them as fit. Room that is left goes to what comes before a run."""
    room, start = room - _size(lead), 0
    while start < len(groups):
        end = start + 1
        while end < len(groups) and sum(map(_size, groups[start : end + 1])) <= room:
            end += 1
        while start and sum(map(_size, groups[start - 1 : end])) <= room:
            start -= 1
        yield sorted({*lead, *chain(*groups[start:end])})
        start = end
