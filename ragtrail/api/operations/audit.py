"""Looking back at answers: their audit, their ratings, and the audit log."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator, Field

from ragtrail.api.operations import Operations, operation
from ragtrail.api.operations.questions import Reveal
from ragtrail.results.governance.audit import Audit, AuditLog, PastAnswers, Rated, Verdict
from ragtrail.results.questions import Status

if TYPE_CHECKING:
    from catalog.access.identity import Identity
    from ragtrail.api.local import Local

LONGEST_PAGE = 1000


def _in_utc(moment: datetime) -> datetime:
    if not 1970 <= moment.year < 9999:
        raise ValueError("give a date from 1970 on")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _record_number(given: str | None) -> str | None:
    if given and not (given.isdecimal() and len(given) < 19):
        raise ValueError("give a record's number")
    return given


Moment = Annotated[datetime, AfterValidator(_in_utc), Field(description="A date or time; UTC unless it says.")]
Limit = Annotated[int, Field(ge=1, le=LONGEST_PAGE)]
_BEFORE = "The `next` of the page before."


def identity_for_answer(local: "Local", answer_id: str) -> "Identity":
    """The operator need not say which tenant an answer belongs to."""
    from catalog.audit.answers import tenant_of

    is_open = local.caller.is_operator and local.caller.tenant is None
    return local.identity(tenant_of(local.catalog, answer_id) if is_open else None)


class Auditing(Operations):
    @operation("GET", "/v1/answers/{answer_id}")
    def audit(self, answer_id: str, *, reveal: Reveal = False) -> Audit:
        """Trace an answer back to its passages, versions and batches."""
        from governance.audit.answers import audit

        local = self._local
        identity = identity_for_answer(local, answer_id)
        return audit(local.catalog, identity, answer_id, reveal=reveal, for_people=local.for_people)

    @operation("GET", "/v1/answers")
    def answers(
        self,
        *,
        text: Annotated[
            str | None, Field(max_length=200, description="Words or names, in any order; or an id.")
        ] = None,
        user: str | None = None,
        status: Status | None = None,
        agent: str | None = None,
        session: str | None = None,
        document: Annotated[str | None, Field(description="Only answers that cite this SOURCE/PATH.")] = None,
        since: Moment | None = None,
        until: Moment | None = None,
        out_of_date: bool = False,
        display: Annotated[bool, Field(description="Restore values in all answers, as `audit` does.")] = False,
        limit: Limit = 50,
        before: Annotated[str | None, Field(description=_BEFORE)] = None,
    ) -> PastAnswers:
        """Your answers, or the tenant's for an auditor, newest first."""
        from governance.audit import listing
        from governance.impact import due

        local = self._local
        due.catch_up(local.catalog)
        wanted = listing.Filter(user, status, agent, session, document, text, since, until, out_of_date)
        return listing.page(
            local.catalog,
            local.identity_for(document or ""),
            wanted,
            limit,
            before,
            for_people=local.for_people,
            display=display,
        )

    @operation("GET", "/v1/audit-log")
    def audit_log(
        self,
        *,
        user: str | None = None,
        since: Moment | None = None,
        until: Moment | None = None,
        limit: Limit = 50,
        before: Annotated[str | None, AfterValidator(_record_number), Field(description=_BEFORE)] = None,
    ) -> AuditLog:
        """Answers, syncs, reveals and erasures, newest first: your own, or the tenant's for an auditor."""
        from governance.audit import listing

        local, wanted = self._local, listing.Filter(user, since=since, until=until)
        return listing.log_page(local.catalog, local.identity(), wanted, limit, int(before) if before else None)

    @operation("POST", "/v1/answers/{answer_id}/feedback", lane=lambda given: "ask" if given.comment else "search")
    def feedback(
        self,
        answer_id: str,
        rating: Verdict,
        comment: Annotated[
            str, Field(description="Kept scrubbed. Auditors see it, and owners without your name.")
        ] = "",
    ) -> Rated:
        """Rate an answer. A second rating by the same person replaces the first."""
        from governance.audit import ratings

        local = self._local
        return ratings.rate(local.catalog, identity_for_answer(local, answer_id), answer_id, rating, comment)
