"""Leaving out of a source the table rows that are about other people or codes than a claim is."""

import re

from ragtrail.common.text.characters import PLACEHOLDER
from retrieval.wording.specifics import codes

_Keys = set[tuple[str, str]]  # each with its kind: PERSON, or a code's letters


def narrowed(text: str, claim: str, question: str) -> str:
    """The entailment model would take a value from any row."""
    own, asked = _keys(claim), _keys(question)
    subjects = _people(own) or (own & asked) or _people(asked) or asked or own
    kinds = {kind for kind, _ in subjects}

    def is_another(row: str) -> bool:
        keys = _keys(row)
        return keys.isdisjoint(subjects) and any(kind in kinds for kind, _ in keys)

    return "\n".join(line for line in text.split("\n") if not (line.startswith("|") and is_another(line)))


def _keys(text: str) -> _Keys:
    people = {("PERSON", match[0]) for match in PLACEHOLDER.finditer(text) if match["type"] == "PERSON"}
    return people | {(re.split(r"\d", code)[0], code) for code in codes(text)}


def _people(keys: _Keys) -> _Keys:
    return {each for each in keys if each[0] == "PERSON"}
