"""Finding recorded answers by words, names and ids. A search matches only what its viewer could read for themselves."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import sqlalchemy as sa

from catalog.access.identity import Identity
from catalog.database import in_groups
from catalog.schema import knowledge
from catalog.schema.audit import answer_texts, answers
from catalog.schema.knowledge import documents, versions
from catalog.store import Catalog
from governance.audit import visibility
from governance.audit.visibility import Recorded
from privacy import vault
from privacy.scrubber import tenant_policy
from ragtrail.common.text.characters import PLACEHOLDER

_LONGEST_VALUE = 6  # in words, as a long name or a phone number in groups
_PUNCTUATION = ".,;:!?\"'()“”‘’，。；：！？、（）"
_CHINESE = re.compile("[\u3400-\u9fff]{3,}")


class _Term(NamedTuple):
    text: str  # in lower case
    pseudonyms: frozenset[str]  # of each run of words around it, were that a personal value

    def is_in(self, text: str) -> bool:
        """Chinese has no spaces, so a run also counts when all of it is there in pieces of two characters or more."""
        if self.text in text or not _CHINESE.fullmatch(self.text):
            return self.text in text
        pairs = [self.text[start : start + 2] in text for start in range(len(self.text) - 1)]
        return all(before or after for before, after in zip([False, *pairs], [*pairs, False], strict=True))

    @property
    def patterns(self) -> list[str]:
        """For LIKE, which all texts that hold the term match. SQLite ignores the case of ASCII letters only."""
        plain = "".join(
            each if each.isalnum() and (each.isascii() or each.upper() == each) else "_" for each in self.text
        )
        return [f"%{piece}%" for piece in ([plain[:2], plain[-2:]] if _CHINESE.fullmatch(plain) else [plain])]


class Search:
    """Each word must be in the question, the answer or the asker's name, or be the answer's id."""

    def __init__(self, catalog: Catalog, identity: Identity, text: str, *, for_people: bool) -> None:
        self._catalog, self._identity, self._for_people = catalog, identity, for_people
        self._terms = _terms(catalog, identity.tenant, text)
        self._shown: dict[str, str] = {}
        self._looked_up: set[str] = set()

    def condition(self) -> sa.ColumnElement[bool]:
        """True of every answer that `matches`, and of others."""
        texts = (answer_texts.c.question, answer_texts.c.answer)
        has_values = sa.or_(*(each.contains("<") for each in texts))

        def holds(pattern: str) -> sa.ColumnElement[bool]:
            return sa.or_(*(each.ilike(pattern) for each in (*texts, answers.c.user)))

        found = (sa.and_(*map(holds, term.patterns)) | (answers.c.id == term.text) for term in self._terms)
        return sa.and_(sa.true(), *found) | has_values

    def learn_values(self, db: sa.Connection, batch: Iterable[Recorded]) -> None:
        """A part of a name finds the whole, if a document that the viewer may read shows that name."""
        held = {match[0] for each in batch for match in PLACEHOLDER.finditer(f"{each.question} {each.answer}")}
        new = held - self._looked_up if self._for_people else set()
        self._looked_up |= new
        at, sources = knowledge.vault.c, self._catalog.settings.sources
        query = sa.select(at.pseudonym, at.value, documents.c.source).join(versions, versions.c.content == at.content)
        query = query.join(documents).where(self._identity.readable(), at.value.is_not(None))
        for group in in_groups(new):
            for name, value, source in db.execute(query.where(at.pseudonym.in_(group))):
                if (
                    name not in self._shown
                    and source in sources
                    and sources[source].pii.shows(name[1:].rpartition("_")[0])
                ):
                    self._shown[name] = self._catalog.keys.unseal(value)

    def matches(self, answer: Recorded) -> bool:
        """Pass it without its text where that is withheld."""
        typed = visibility.typed_by(self._catalog, self._identity, answer)
        text = vault.restore(f"{answer.question or ''}\n{answer.answer or ''}\n{answer.user or ''}", typed)
        held = {
            match[0][:-1][: match.start("code") - match.start() + vault.CODE_LENGTH]
            for match in PLACEHOLDER.finditer(text)
        }
        words = _plain(text, self._shown) if held else text.lower()
        return all(
            term.text == answer.id or term.is_in(words) or not term.pseudonyms.isdisjoint(held) for term in self._terms
        )


def _plain(text: str, values: Mapping[str, str]) -> str:
    return PLACEHOLDER.sub(lambda match: values.get(match[0], " "), text).lower()


def _terms(catalog: Catalog, tenant: str, text: str) -> list[_Term]:
    kinds, words = (
        tenant_policy(catalog.settings, tenant).types,
        [each.strip(_PUNCTUATION) or each for each in text.split()],
    )
    around: list[set[str]] = [
        {word[: word.rindex("_") + 1 + vault.CODE_LENGTH]} if PLACEHOLDER.fullmatch(word) else set() for word in words
    ]
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_VALUE, len(words)) + 1):
            forms = {
                vault.Value.of(catalog.keys, tenant, kind, " ".join(words[start:end])).pseudonym()[:-1]
                for kind in kinds
            }
            for each in around[start:end]:
                each.update(forms)
    return [_Term(word.lower(), frozenset(forms)) for word, forms in zip(words, around, strict=True)]
