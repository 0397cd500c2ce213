"""Verified answers, and the vectors that group gaps."""

import sqlalchemy as sa

from catalog.database import in_groups
from catalog.documents.names import ERASED
from catalog.erasures.screening import still_used
from catalog.schema.audit import answer_texts
from catalog.schema.verified import Gap, VerifiedAnswer, VerifiedUse, gaps, verified_answers, verified_uses
from catalog.store import Catalog
from governance.text_removal.contract import Edit, Edits, ErasedUser, Expiry, Origin, Rewrite, StoredText
from ragtrail.common.text.scrubbed import rewritten


class VerifiedAnswers(StoredText):
    """They are knowledge, not history: they outlast their author and `retention.answers`, but not their document."""

    columns = (*verified_answers.c["question", "answer", "originals", "user"], verified_uses.c.user)

    def erase_user(self, catalog: Catalog, user: ErasedUser) -> Edits:
        for name, row, at in (
            ("verified_answers", VerifiedAnswer, verified_answers.c),
            (None, VerifiedUse, verified_uses.c),
        ):
            yield Edit(name, row, user.did(at.user, at.time), lambda each: each._replace(user=ERASED))

    def rewrite(self, catalog: Catalog, rewrite: Rewrite) -> Edits:
        def revise(row: VerifiedAnswer) -> VerifiedAnswer:
            originals = catalog.keys.unseal_values(row.originals)
            documents, typed = ([row.document], [row.question]) if row.document else ([], [row.question, row.answer])
            change, kept = rewrite.revision(Origin(documents, originals, typed, [row.answer]))
            question, answer = rewritten(row.question, change), rewritten(row.answer, change)
            if (question, answer, kept := still_used(kept, [question, answer])) == (
                row.question,
                row.answer,
                originals,
            ):
                return row
            row = row if question == row.question else row._replace(question=question, model="", vector=b"")
            return row._replace(answer=answer, originals=catalog.keys.seal_values(kept))

        yield Edit("verified_answers", VerifiedAnswer, verified_answers.c.tenant == rewrite.tenant, revise)

    def expire(self, catalog: Catalog, expiry: Expiry) -> Edits:
        for group in in_groups(expiry.documents):
            yield Edit("verified_answers", VerifiedAnswer, verified_answers.c.document.in_(group))


class GapVectors(StoredText):
    """One goes with its question's text by itself. This must come before `Answers`, which rewrites that text."""

    columns = ()

    def rewrite(self, catalog: Catalog, rewrite: Rewrite) -> Edits:
        def revise(row: Gap) -> Gap | None:
            question = catalog.scalar(sa.select(answer_texts.c.question).filter_by(id=row.answer))
            return None if rewrite.may_change(question or "") else row

        yield Edit(None, Gap, gaps.c.tenant == rewrite.tenant, revise)
