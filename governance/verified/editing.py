"""Adding, confirming and removing verified answers."""

import re
import secrets
from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from agent.verified import vectors
from catalog import notices, rows
from catalog.access.identity import Identity
from catalog.audit import chain
from catalog.audit.answers import UNKNOWN
from catalog.database import insert
from catalog.documents import indexes, names
from catalog.erasures.screening import screen, still_used
from catalog.keys import Keys
from catalog.schema.audit import answer_passages, answers
from catalog.schema.base import now
from catalog.schema.knowledge import documents
from catalog.schema.verified import (
    VerifiedAnswer,
    VerifiedPassage,
    VerifiedStatement,
    gap_questions,
    verified_answers,
    verified_passages,
    verified_statements,
    verified_uses,
)
from catalog.store import Catalog
from governance.audit.visibility import visible_to
from governance.gaps import closing
from governance.gaps.visibility import owned
from governance.verified import listing
from privacy import questions, vault
from privacy.scrubber import Scrubber
from ragtrail.common.errors import ForbiddenError, NotFoundError, TooLargeError, UsageError
from ragtrail.common.text.questions import LONGEST_QUESTION
from ragtrail.common.text.scrubbed import EMPTY
from ragtrail.results.owners import verified as results
from retrieval import grounds
from retrieval.passages import Passage
from retrieval.search import Searcher
from retrieval.statements import statements

LONGEST_ANSWER = LONGEST_QUESTION
_MARK = re.compile(r"\[(\d{1,4})\]")  # it would be taken for a citation


class Home(NamedTuple):
    """Whose readers a verified answer has."""

    source: str
    document: str | None


def home_of(catalog: Catalog, identity: Identity, document: str | None, source: str | None) -> Home:
    if (document is None) == (source is None):
        raise UsageError("Give either a document or a source: its readers are the ones who get the answer.")
    if document is not None:
        with catalog.read() as db:
            found = names.find(catalog.keys, db, identity, document)
        home = Home(found.source, found.id)
    elif source in identity.sources:
        home = Home(source, None)
    else:
        raise NotFoundError(f"There is no source '{source}'; `ragtrail status` lists them.")
    if not (identity.has("admin") or home.source in owned(catalog.settings, identity)):
        raise ForbiddenError("Only the source's owner or an admin can verify an answer for it.")
    if home.document is None and home.source not in identity.open_sources:
        raise ForbiddenError("You are not among this source's readers; choose one of its documents that you may read.")
    return home


def correctable(catalog: Catalog, identity: Identity, answer_id: str) -> str:
    """An answer that the identity may open, or that cited a document of theirs."""
    theirs = identity.within(owned(catalog.settings, identity)).readable()
    at = answer_passages.c
    cites = sa.exists().where(
        at.answer == answers.c.id, at.citation.is_not(None), documents.c.id == at.document, theirs
    )
    if not catalog.scalar(sa.select(answers.c.id).where(answers.c.id == answer_id, visible_to(identity) | cites)):
        raise NotFoundError(UNKNOWN)
    return answer_id


class Editor:
    def __init__(self, catalog: Catalog, searcher: Searcher, identity: Identity) -> None:
        self._catalog, self._searcher, self._identity = catalog, searcher, identity

    def add(self, home: Home, question: str, answer: str, settles: Sequence[str] = ()) -> results.VerifiedAnswer:
        """It replaces one for the same question and readers. `settles` are the answers whose place it takes."""
        tenant = self._identity.tenant
        blank = VerifiedAnswer(
            f"v{secrets.token_hex(6)}", tenant, *home, None, None, now(), EMPTY, EMPTY, None, "", b""
        )
        row = self._worded(blank, question, answer)
        same = rows.find(self._catalog, VerifiedAnswer, tenant=tenant, question=row.question, **home._asdict())
        return self._save(row._replace(id=same[0].id) if same else row, same[0] if same else None, settles)

    def confirm(
        self, verified_id: str, home: Home | None, question: str | None, answer: str | None
    ) -> results.VerifiedAnswer:
        """What is given replaces what it had. It rests on the document as that is now."""
        with self._catalog.read() as db:
            old = listing.find(self._catalog, db, self._identity, verified_id)
        row = old._replace(**home._asdict()) if home else old
        if row.source not in self._identity.sources:
            raise UsageError("Its source is no longer set up; give it another document or source, or remove it.")
        if home and answer is None:  # the new source may have a stricter policy
            answer = old.answer
        return self._save(self._worded(row, question, answer), old, ())

    def _worded(self, row: VerifiedAnswer, question: str | None, answer: str | None) -> VerifiedAnswer:
        catalog, typed = self._catalog, dict[str, str]()
        if question is not None:
            asked = questions.scrub(catalog, row.tenant, question)
            row, typed = row._replace(question=asked.scrubbed), dict(asked.values)
        if answer is not None:
            said = Scrubber(catalog, row.tenant, catalog.settings.source(row.source).pii).scrub(_checked(answer))
            row, typed = row._replace(answer=said.text), typed | dict(said.restorable)
        originals = still_used(catalog.keys.unseal_values(row.originals) | typed, [row.question, row.answer])
        is_typed = originals.keys() <= typed.keys() or (row.is_typed and self._identity.did(row))
        return row._replace(originals=catalog.keys.seal_values(originals), is_typed=is_typed)

    def _save(self, row: VerifiedAnswer, old: VerifiedAnswer | None, settles: Sequence[str]) -> results.VerifiedAnswer:
        catalog, identity, behind = self._catalog, self._identity, self._grounds(row)
        embedder = vectors.QuestionVectors(catalog)
        row = row._replace(model=embedder.model, vector=vectors.packed(embedder.of([row.question])[0]))
        row = row._replace(version=behind[0].version if behind else None, user=identity.user, time=now())
        settled = {*settles, *closing.answered_by(catalog, row)}
        with catalog.write() as db:
            row = _screened(catalog, db, row)
            _store(catalog.keys, db, row, behind, is_new=old is None)
            if old and old.answer != row.answer:
                notices.withdraw(db, "answered", row.id)
                settled.update(_given_or_told(db, row.id))
            closing.close(catalog, db, identity, row.id, settled)
            facts = {"source": row.source, "document": row.document, "version": row.version}
            kind = "verified answer confirmed" if old else "verified answer added"
            chain.append_by(catalog.keys, db, identity, kind, row.id, **facts)
            return listing.described(catalog, db, identity, row)

    def _grounds(self, row: VerifiedAnswer) -> list[Passage]:
        if row.document is None:
            return []
        originals = self._catalog.keys.unseal_values(row.originals)
        question, answer = (vault.restore(text, originals)[:LONGEST_QUESTION] for text in (row.question, row.answer))
        is_served = self._catalog.scalar(sa.select(indexes.SERVED).where(documents.c.id == row.document))
        if not (found := is_served and grounds.find(self._searcher, self._identity, row.document, question, answer)):
            raise UsageError("That document is no longer searched, or has no text; give another document or a source.")
        return found


def remove(catalog: Catalog, identity: Identity, verified_id: str) -> None:
    """The gaps that it closed open again."""
    with catalog.write() as db:
        row = listing.find(catalog, db, identity, verified_id)
        db.execute(sa.delete(verified_answers).filter_by(id=row.id))
        notices.withdraw(db, "answered", row.id)
        chain.append_by(catalog.keys, db, identity, "verified answer removed", row.id)


def _checked(answer: str) -> str:
    if len(answer) > LONGEST_ANSWER:
        raise TooLargeError(f"The answer has {len(answer):,} characters; shorten it to {LONGEST_ANSWER:,}.")
    if not answer.strip():
        raise UsageError("The answer is empty; type what people should be told.")
    return _MARK.sub(r"(\1)", answer.strip())


def _screened(catalog: Catalog, db: sa.Connection, row: VerifiedAnswer) -> VerifiedAnswer:
    erased = screen(catalog.keys, db, row.tenant, [row.document] if row.document else [])
    if erased.blocked:
        raise NotFoundError("That document has been erased.")
    originals = catalog.keys.unseal_values(row.originals)
    question, answer = erased.clean([row.question, row.answer], originals)
    row = row if question == row.question else row._replace(question=question, model="", vector=b"")
    return row._replace(answer=answer, originals=catalog.keys.seal_values(still_used(originals, [question, answer])))


def _store(keys: Keys, db: sa.Connection, row: VerifiedAnswer, behind: Sequence[Passage], *, is_new: bool) -> None:
    if is_new:
        insert(db, row)
    elif not db.execute(sa.update(verified_answers).filter_by(id=row.id).values(row._asdict())).rowcount:
        raise NotFoundError(listing.UNKNOWN)
    db.execute(sa.delete(verified_passages).filter_by(verified=row.id))
    insert(db, *(VerifiedPassage(row.id, key) for key in (grounds.keys(db, behind) if behind else ())))
    said = {each.key(keys) for passage in behind for each in statements(passage.text)}
    db.execute(sa.delete(verified_statements).filter_by(verified=row.id))
    insert(db, *(VerifiedStatement(row.id, key) for key in said))


def _given_or_told(db: sa.Connection, verified_id: str) -> list[str]:
    """The answers that were this verified answer, and those whose questions it closed."""
    given, told = (sa.select(each.c.answer).filter_by(verified=verified_id) for each in (verified_uses, gap_questions))
    return list(db.scalars(sa.union(given, told)))
