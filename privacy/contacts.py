"""Telling the contacts that a document offers to its readers from the details that it records about people.

A value is hidden unless its sentence, row or heading offers it, and any sign of a record outweighs that. Being told to
call a number is not enough, since tickets say so too: the text must also speak to any reader, about no one case.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from privacy import contact_cues as cues
from privacy.detection.dictionary import english, is_english
from privacy.detection.phones import line_type
from ragtrail.common.text import markdown
from ragtrail.common.text.characters import PLACEHOLDER
from ragtrail.common.text.scripts import simplified_in_place
from ragtrail.common.text.sentences import sentences

TYPES = ("EMAIL_ADDRESS", "PHONE_NUMBER", "LOCATION")
#: The formats in which people write for readers. Rows of data, mail and pictures offer nothing.
FORMATS = ("markdown", "text", "html", "pdf", "docx", "odt", "rtf", "epub", "slides")

_OFTEN = 4
_LONGEST_LINE = 3000  # a paragraph is one line, and the patterns' time grows faster than its length


class _Statement(NamedTuple):
    """A sentence, a line or a row, with what stands over it."""

    text: str
    line: str
    lead: str  # a table's header, or the line that introduces a list or an address
    headings: tuple[str, ...]
    is_case: bool  # whether its section tells of a particular case

    @property
    def in_guide(self) -> bool:
        return bool(cues.GUIDE.search("\n".join(self.headings)))


def is_contact(pseudonym: str) -> bool:
    return pseudonym[1:].rpartition("_")[0] in TYPES


def offered(text: str, values: Mapping[str, str], *, names_are_marked: bool = True) -> frozenset[str]:
    """Those of some pseudonyms, given with their `values`, that a whole scrubbed document offers somewhere.

    Where a source keeps names, any sentence may be about a person.
    """
    wanted, found = set(filter(is_contact, values)), set[str]()
    text = simplified_in_place(text)
    addresses_readers = len(cues.READERS.findall(text)) >= _OFTEN
    for statement in _statements(text):
        held = [match[0] for match in PLACEHOLDER.finditer(statement.text) if match[0] in wanted]
        if not held or len(statement.line) > _LONGEST_LINE or _is_private(statement):
            continue
        nameless = names_are_marked and "<PERSON_" not in statement.line + statement.lead
        for name in held:
            # Outside a guide, something must vouch for a contact: whose it is, or whom the text is for.
            vouched = not name.startswith("<LOCATION") and (addresses_readers or not nameless)
            is_shared = nameless and _is_shared(statement, name, values[name])
            if is_shared or _is_for_asking(statement, values[name], vouched=vouched):
                found.add(name)
    return frozenset(found)


def _is_private(statement: _Statement) -> bool:
    """An FAQ's question is in the reader's own voice."""
    lead = "" if statement.lead.endswith(("?", "？")) else statement.lead
    return bool(cues.PRIVATE.search(f"{lead}\n{statement.text}") or cues.ACCOUNT.search(f"{lead}\n{statement.line}"))


def _is_for_asking(statement: _Statement, value: str, *, vouched: bool) -> bool:
    """Whether readers are sent to a contact that may be a person's own. Only a guide gives out a mobile number."""
    text, line, lead, headings, is_case = statement
    if is_case:
        return False
    if cues.WHOM_TO_ASK.search("\n".join([lead, *headings[-1:]])):
        return True
    is_instruction = cues.INSTRUCTION.search(text) or cues.INSTRUCTION.search(f"{lead} <")
    if statement.in_guide:
        return bool(is_instruction or cues.CONTACT_LABEL.match(text))
    guides = lead.endswith(("?", "？")) or (vouched and cues.GUIDANCE.search("\n".join([line, lead, *headings])))
    return bool(is_instruction and guides) and line_type(value) != "mobile"


def _is_shared(statement: _Statement, pseudonym: str, value: str) -> bool:
    """Whether it belongs to a service or a place, not to a person."""
    text, line, lead, headings, is_case = statement
    heading = "\n".join(headings[-1:])
    around = text if line.startswith("|") else f"{lead}\n{heading} {text}"
    if "@" in value and _is_role(value.partition("@")[0].casefold(), " ".join([line, lead, *headings])):
        return True
    if (kind := line_type(value)) == "service":
        return True
    if is_case or (kind == "mobile" and not statement.in_guide):
        return False
    if pseudonym.startswith("<LOCATION") and cues.PREMISES.search("\n".join([*headings, lead, text])):
        return True
    is_listed = cues.OWN_CONTACTS.search(heading) or (statement.in_guide and cues.ANY_CONTACTS.search(heading))
    return bool(is_listed or cues.WAYS.search(lead) or cues.SERVICE.search(around))


def _is_role(mailbox: str, around: str) -> bool:
    """Names are scrubbed, so a mailbox that is called by a word of the text, such as payroll@, is no person's."""
    is_word = mailbox.isalpha() and is_english(mailbox) and mailbox.title() not in english()
    return mailbox in re.findall(r"\w+", around.casefold()) or (is_word and bool(cues.INSTRUCTION.search(around)))


def _statements(text: str) -> Iterator[_Statement]:
    for headings, blocks in _sections_for_readers(text):
        previous, is_case = "", _tells_of_a_case(headings, blocks)
        for block in blocks:
            lines = block.split("\n")
            opening = previous if previous.endswith((":", "：", "?", "？")) else ""
            for number, line in enumerate(lines):
                if "<" in line:
                    lead = f"{lines[0]}\n{opening}".strip() if number and not line.startswith("- ") else opening
                    spans = [(0, len(line))] if line.startswith("|") else sentences(line, 0, len(line))
                    yield from (_Statement(line[start:end], line, lead, headings, is_case) for start, end in spans)
            previous = lines[-1].rstrip("*")


def _tells_of_a_case(headings: tuple[str, ...], blocks: list[str]) -> bool:
    """A guide may tell of the past. A question is the reader's own, and so is the state in "if you are locked out"."""
    if cues.GUIDE.search("\n".join(headings)) or not any("<" in block for block in blocks):
        return False
    states = cues.READERS_STATE.findall("\n".join(blocks).casefold())
    return any(_signs_of_a_case(blocks)) or any(each not in states for each in _signs_of_a_case(headings))


def _signs_of_a_case(texts: Iterable[str]) -> Iterator[str]:
    told = (each for each in texts if not each.rstrip("*").endswith(("?", "？")))
    return (sign.casefold() for each in told for sign in cues.CASE.findall(each))


def _sections_for_readers(text: str) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    """The blocks under each path of headings, unless they or a section above them are a record."""
    sections: list[tuple[int, str, list[str]]] = [(0, "", [])]
    for block in markdown.blocks(text):
        words = text[block.start : block.end]
        if block.kind == "heading":
            marks, _, title = words.partition(" ")
            sections.append((len(marks), title, []))
        elif block.kind != "code":
            sections[-1][2].append(words)
    path: list[tuple[int, str, bool]] = []
    for level, title, blocks in sections:
        is_record = bool(cues.RECORD_HEADING.search(title)) or any(map(cues.RECORD_LINE.search, blocks))
        path = [*(each for each in path if each[0] < level), (level, title, is_record)]
        if not any(each[2] for each in path):
            yield tuple(each[1] for each in path), blocks
