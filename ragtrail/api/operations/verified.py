"""Gaps, bad ratings, and the verified answers that mend them."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from ragtrail.api.operations import Operations, operation
from ragtrail.api.operations.audit import LONGEST_PAGE, Moment
from ragtrail.common.export import Format
from ragtrail.results.documents.tables import ExportedFile
from ragtrail.results.owners.verified import (
    BadRating,
    BadRatings,
    Dismissed,
    Gaps,
    RemovedAnswer,
    VerifiedAnswer,
    VerifiedAnswers,
)

if TYPE_CHECKING:
    from catalog.access.identity import Identity
    from ragtrail.api.local import Local

Limit = Annotated[int, Field(ge=0, le=LONGEST_PAGE, description="With 0, only the total.")]
Offset = Annotated[int, Field(ge=0, le=10**9, description="How many to skip.")]
Document = Annotated[
    str | None, Field(description="SOURCE/PATH. It serves that document's readers, and lapses with it.")
]
Source = Annotated[str | None, Field(description="In place of a document: it serves this source's readers.")]
_WORDS = Field(max_length=200, description="Words that must all occur.")


def identity_for_verified(local: "Local", verified_id: str) -> "Identity":
    """The operator need not say which tenant it belongs to."""
    from governance.verified.listing import tenant_of

    return local.identity(tenant_of(local.catalog, verified_id))


class Verifying(Operations):
    @operation("GET", "/v1/gaps", lane=lambda given: "ask" if given.wait else None)
    def gaps(
        self,
        *,
        limit: Limit = 50,
        offset: Offset = 0,
        wait: Annotated[bool, Field(description="Group all new questions first, however long that takes.")] = True,
    ) -> Gaps:
        """Unanswered and badly rated questions near your sources, grouped by meaning, the most asked first."""
        from governance.gaps import listing

        local = self._local
        return listing.page(local.catalog, local.identity(), limit, offset, wait=wait, for_people=local.for_people)

    @operation("DELETE", "/v1/gaps/{gap}")
    def dismiss_gap(self, gap: str) -> Dismissed:
        """Close a gap without an answer. Nobody is told."""
        from governance.gaps import closing

        return Dismissed(questions=closing.dismiss(self._local.catalog, self._local.identity(), gap))

    @operation("GET", "/v1/bad-ratings")
    def bad_ratings(
        self,
        *,
        text: Annotated[str | None, _WORDS] = None,
        document: Annotated[str | None, Field(description="Only of answers that cite this SOURCE/PATH.")] = None,
        since: Moment | None = None,
        until: Moment | None = None,
        with_comment: bool = False,
        unsettled: Annotated[bool, Field(description="Only those that nobody has answered or dismissed.")] = False,
        limit: Limit = 50,
        offset: Offset = 0,
    ) -> BadRatings:
        """Answers near your sources that people found unhelpful, with their comments, newest first."""
        from governance.gaps import ratings

        local, wanted = self._local, ratings.Filter(text, document, since, until, with_comment, unsettled)
        return ratings.page(local.catalog, local.identity_for(document or ""), wanted, limit, offset)

    @operation("GET", "/v1/bad-ratings/export", lane="ask")
    def export_bad_ratings(
        self,
        *,
        format: Format = "xlsx",
        text: Annotated[str | None, _WORDS] = None,
        document: str | None = None,
        since: Moment | None = None,
        until: Moment | None = None,
        with_comment: bool = False,
        unsettled: bool = False,
    ) -> ExportedFile:
        """All that `bad_ratings` lists, as a file."""
        from governance.gaps import ratings
        from ragtrail.common import export

        local, wanted = self._local, ratings.Filter(text, document, since, until, with_comment, unsettled)
        found = ratings.page(local.catalog, local.identity_for(document or ""), wanted, None, 0).ratings
        rows = (each.to_json() | {"documents": "\n".join(each.documents)} for each in found)
        content = export.encoded(rows, format, list(BadRating.model_fields))
        return ExportedFile(name=f"bad-ratings.{format}", content=content, rows=len(found))

    @operation("GET", "/v1/verified")
    def verified_answers(
        self,
        *,
        text: Annotated[str | None, _WORDS] = None,
        lapsed: Annotated[bool, Field(description="Only those that are not served now.")] = False,
        limit: Limit = 50,
        offset: Offset = 0,
    ) -> VerifiedAnswers:
        """The verified answers that you manage, the lapsed ones first."""
        from governance.verified import listing

        return listing.page(self._local.catalog, self._local.identity(), listing.Filter(text, lapsed), limit, offset)

    @operation("POST", "/v1/verified", lane="ask")
    def add_verified(
        self,
        question: str,
        answer: str,
        *,
        document: Document = None,
        source: Source = None,
        gap: Annotated[str | None, Field(description="The gap, or the bad rating, that it answers.")] = None,
        corrects: Annotated[str | None, Field(description="The id of an answer whose asker is to be told.")] = None,
    ) -> VerifiedAnswer:
        """Give your own answer to a question and its other wordings. Those who asked it in vain are told."""
        from governance.gaps import closing
        from governance.verified import editing

        local = self._local
        catalog, identity = local.catalog, local.identity_for(document or source or "")
        home = editing.home_of(catalog, identity, document, source)
        settles = closing.questions_of(catalog, identity, gap) if gap else []
        settles += [editing.correctable(catalog, identity, corrects)] if corrects else []
        return editing.Editor(catalog, local.parts.searcher, identity).add(home, question, answer, settles)

    @operation("POST", "/v1/verified/{verified_id}/confirm", lane="ask")
    def confirm_verified(
        self,
        verified_id: str,
        *,
        question: str | None = None,
        answer: str | None = None,
        document: Document = None,
        source: Source = None,
    ) -> VerifiedAnswer:
        """Vouch for it again, with any changes. If the answer changes, those who were given the old one are told."""
        from governance.verified import editing

        local = self._local
        identity, stays = identity_for_verified(local, verified_id), document is None and source is None
        home = None if stays else editing.home_of(local.catalog, identity, document, source)
        editor = editing.Editor(local.catalog, local.parts.searcher, identity)
        return editor.confirm(verified_id, home, question, answer)

    @operation("DELETE", "/v1/verified/{verified_id}")
    def remove_verified(self, verified_id: str) -> RemovedAnswer:
        """Stop serving a verified answer, and delete it."""
        from governance.verified import editing

        editing.remove(self._local.catalog, identity_for_verified(self._local, verified_id), verified_id)
        return RemovedAnswer(id=verified_id)
