"""Recorded answers, their ratings, and who is named in the audit log."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from datetime import datetime
from functools import partial

import sqlalchemy as sa

from catalog.audit import answers as answer_records
from catalog.audit import chain
from catalog.audit.answers import by_model
from catalog.database import in_groups
from catalog.documents.names import ERASED
from catalog.erasures.screening import Change, still_used, texts_in
from catalog.schema.audit import Answer, AnswerText, AuditRecord, answer_passages, answer_texts, answers, audit_log
from catalog.schema.doors import Rating, ratings
from catalog.store import Catalog
from governance.text_removal.contract import (
    Changes,
    Edit,
    Edits,
    ErasedDocuments,
    ErasedUser,
    Expiry,
    Origin,
    Rewrite,
    StoredText,
)
from ragtrail.common.text.replacing import replacer
from ragtrail.common.text.scrubbed import rewritten


class Answers(StoredText):
    """The record that an answer was given always stays."""

    columns = (*answer_texts.c["question", "answer", "steps", "typed"], answers.c.user)

    def erase_documents(self, catalog: Catalog, erased: ErasedDocuments) -> Edits:
        audit, quoting = _auditing(catalog, erased.tenant, "answer erased"), _quoting(catalog, erased)
        for group in in_groups(quoting):
            yield Edit("answers", AnswerText, answer_texts.c.id.in_(group), then=audit)
        unname = partial(answer_records.with_texts_changed, change=_unnaming(erased))
        for group in in_groups(_drawn_on(catalog, erased.names).keys() - quoting):
            yield Edit("names_in_answers", AnswerText, answer_texts.c.id.in_(group), unname, audit)

    def erase_user(self, catalog: Catalog, user: ErasedUser) -> Edits:
        def remove_texts(db: sa.Connection, changes: Changes[Answer]) -> None:
            answer_records.remove_texts(catalog.keys, db, user.tenant, [row.id for row, _ in changes], "answer erased")

        unnamed = partial(Answer._replace, user=ERASED, session=None)
        yield Edit("answers", Answer, user.did(answers.c.user, answers.c.time), unnamed, remove_texts)

    def rewrite(self, catalog: Catalog, rewrite: Rewrite) -> Edits:
        drawn_on = _drawn_on(catalog, rewrite.documents)

        def revise(row: AnswerText) -> AnswerText:
            whole = "\n\n".join(texts_in([row.question, row.answer, row.steps]))
            if not (row.id in drawn_on or row.typed or rewrite.may_change(whole)):
                return row
            typed = catalog.keys.unseal_values(row.typed)
            change, kept = rewrite.revision(Origin(drawn_on.get(row.id, ()), typed, [row.question]))
            if (new := answer_records.with_texts_changed(row, change)) == row and kept == typed:
                return row
            return new._replace(typed=catalog.keys.seal_values(still_used(kept, new.question)))

        audit = _auditing(catalog, rewrite.tenant, "answer redacted" if rewrite.erased else "answer rescrubbed")
        own = _of(answer_texts.c.id, answers.c.tenant == rewrite.tenant)
        yield Edit("answers", AnswerText, own, revise, audit)

    def expire(self, catalog: Catalog, expiry: Expiry) -> Edits:
        if expiry.answers_before:
            due = _of(answer_texts.c.id, _asked_before(expiry.tenant, expiry.answers_before))
            yield Edit("answers", AnswerText, due, then=_auditing(catalog, expiry.tenant, "retention"))


class Ratings(StoredText):
    """A rating goes with its answer's text, since its comment may quote that."""

    columns = (ratings.c.comment, ratings.c.user)

    def erase_documents(self, catalog: Catalog, erased: ErasedDocuments) -> Edits:
        unname, quoting = _unnaming(erased), _quoting(catalog, erased)

        def revise(row: Rating) -> Rating | None:
            return None if row.answer in quoting else row._replace(comment=rewritten(row.comment, unname))

        yield Edit("ratings", Rating, _of(ratings.c.answer, answers.c.tenant == erased.tenant), revise)

    def erase_user(self, catalog: Catalog, user: ErasedUser) -> Edits:
        theirs = (ratings.c.user == user.name) & (ratings.c.time <= user.until)
        theirs &= _of(ratings.c.answer, answers.c.tenant == user.tenant)
        yield Edit("ratings", Rating, theirs | _of(ratings.c.answer, user.did(answers.c.user, answers.c.time)))

    def rewrite(self, catalog: Catalog, rewrite: Rewrite) -> Edits:
        drawn_on = _drawn_on(catalog, rewrite.documents)

        def revise(row: Rating) -> Rating:
            revision = rewrite.revision(Origin(drawn_on.get(row.answer, ()), typed=[row.comment]))
            return row._replace(comment=rewritten(row.comment, revision.change))

        own = _of(ratings.c.answer, answers.c.tenant == rewrite.tenant)
        yield Edit("ratings", Rating, own & (ratings.c.comment != ""), revise)

    def expire(self, catalog: Catalog, expiry: Expiry) -> Edits:
        if before := expiry.answers_before:
            yield Edit("ratings", Rating, _of(ratings.c.answer, _asked_before(expiry.tenant, before)))


class AuditLog(StoredText):
    """The chain covers a digest of each user's name, which can therefore take the name's place."""

    columns = (audit_log.c.user,)

    def erase_user(self, catalog: Catalog, user: ErasedUser) -> Edits:
        anonymous = chain.anonymous(catalog.keys, user.tenant, user.name)
        theirs = user.did(audit_log.c.user, audit_log.c.time)
        yield Edit("audit_records", AuditRecord, theirs, lambda row: row._replace(user=anonymous))


def _unnaming(erased: ErasedDocuments) -> Change:
    return replacer(dict.fromkeys(erased.names.values(), ERASED))


def _of(answer: sa.Column[str], which: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
    return sa.exists().where(answers.c.id == answer, which)


def _asked_before(tenant: str, moment: datetime) -> sa.ColumnElement[bool]:
    return (answers.c.tenant == tenant) & (answers.c.time < moment)


def _auditing(catalog: Catalog, tenant: str, kind: str) -> Callable[[sa.Connection, Changes[AnswerText]], None]:
    return lambda db, changes: answer_records.record_digests(
        catalog.keys, db, tenant, [row.id for row, _ in changes], kind
    )


def _drawn_on(catalog: Catalog, documents: Collection[str]) -> Mapping[str, set[str]]:
    """For each answer that retrieved any of the documents, which."""
    found, at = defaultdict(set), answer_passages.c
    with catalog.read() as db:
        for group in in_groups(documents):
            for answer, document in db.execute(sa.select(at.answer, at.document).where(at.document.in_(group))):
                found[answer].add(document)
    return dict(found)


def _quoting(catalog: Catalog, erased: ErasedDocuments) -> set[str]:
    """The answers whose text may come from the documents."""
    at = answer_passages.c
    query = sa.select(answers.c.id, answers.c.session, answers.c.time, answer_texts.c.steps).outerjoin(answer_texts)
    seen = query.add_columns(at.citation).join(answer_passages).where(at.document.in_(erased.names))
    with catalog.read() as db:
        # One without text may have lost it to an earlier, interrupted run, whose work on later turns is still to do.
        found = {row.id: row for row in db.execute(seen) if row.citation or row.steps is None or by_model(row.steps)}
        # A model is shown the conversation so far, so it may have repeated the text in any later turn.
        began = {row.session: row.time for row in sorted(found.values(), key=lambda row: row.time, reverse=True)}
        for sessions in in_groups(filter(None, began)):
            turns = db.execute(query.where(answers.c.session.in_(sessions), answers.c.tenant == erased.tenant))
            found |= {turn.id: turn for turn in turns if turn.time > began[turn.session] and by_model(turn.steps or ())}
    return set(found)
