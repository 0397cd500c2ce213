"""People's ratings of answers."""

from collections import Counter, defaultdict
from datetime import datetime

import sqlalchemy as sa

from catalog.access.identity import Identity
from catalog.audit import chain
from catalog.audit.answers import UNKNOWN
from catalog.database import insert
from catalog.erasures.screening import screen
from catalog.schema import doors
from catalog.schema.audit import answer_texts, answers
from catalog.schema.base import now
from catalog.schema.doors import ratings
from catalog.store import Catalog
from catalog.verified import gaps
from governance.audit.visibility import visible_to
from privacy import questions
from ragtrail.common.errors import NotFoundError, TooLargeError
from ragtrail.common.text.questions import LONGEST_QUESTION
from ragtrail.common.text.scrubbed import EMPTY
from ragtrail.results.agents.usage import RatingCounts, Ratings
from ragtrail.results.governance.audit import Rated, Rating, Verdict


def rate(catalog: Catalog, identity: Identity, answer_id: str, rating: Verdict, comment: str = "") -> Rated:
    """Whoever may open an answer may rate it. A person's new rating replaces their old one."""
    if len(comment) > LONGEST_QUESTION:
        raise TooLargeError(f"The comment has {len(comment):,} characters; shorten it to {LONGEST_QUESTION:,}.")
    user = identity.user or ""
    scrubbed = questions.scrub(catalog, identity.tenant, comment) if comment.strip() else None
    with catalog.write() as db:
        rateable = sa.select(answers.c.time).join(answer_texts).where(visible_to(identity))
        if not (asked := db.scalar(rateable.where(answers.c.id == answer_id))):
            raise NotFoundError(UNKNOWN)
        db.execute(sa.delete(ratings).filter_by(answer=answer_id, user=user))
        erased = screen(catalog.keys, db, identity.tenant)
        kept = erased.clean(scrubbed.scrubbed, scrubbed.values) if scrubbed else EMPTY
        insert(db, doors.Rating(answer_id, user, rating, kept, now()))
        gaps.follow_ratings(db, identity.tenant, answer_id, asked)
        chain.append_by(catalog.keys, db, identity, "feedback", answer_id, rating=rating)
    return Rated(answer=answer_id, rating=rating)


def of_answer(db: sa.Connection, identity: Identity, answer_id: str, *, with_comments: bool) -> list[Rating]:
    """Comments may quote the answer, so ask for them only if the identity may read its text.

    They are for auditors. Other raters do not get their own back: a pseudonym there would tell them that some forbidden
    document holds the value.
    """
    is_auditor = identity.has("auditor")
    shows = is_auditor and with_comments
    return [
        Rating(user=row.user or None, rating=row.rating, comment=row.comment if shows else None, time=row.time)
        for row in db.execute(sa.select(ratings).filter_by(answer=answer_id).order_by(ratings.c.time))
        if is_auditor or row.user == identity.user
    ]


def counts(catalog: Catalog, identity: Identity, since: datetime) -> Ratings:
    """Ratings in all, by day and by agent, of the same answers that `usage` counts."""
    scope = answers.c.tenant == identity.tenant if identity.has("admin") else visible_to(identity)
    groups = (sa.func.date(answers.c.time), answers.c.agent, ratings.c.rating)
    query = sa.select(*groups, sa.func.count()).join(ratings, ratings.c.answer == answers.c.id)
    query = query.where(scope, answers.c.time >= since)
    days, agents = defaultdict[str, Counter[str]](Counter), defaultdict[str, Counter[str]](Counter)
    for day, agent, rating, count in catalog.execute(query.group_by(*groups).order_by(groups[0])):
        days[str(day)][rating] += count
        agents[agent][rating] += count
    return Ratings(
        good=sum(votes["good"] for votes in days.values()),
        bad=sum(votes["bad"] for votes in days.values()),
        days={day: RatingCounts(good=votes["good"], bad=votes["bad"]) for day, votes in days.items()},
        agents={agent: RatingCounts(good=votes["good"], bad=votes["bad"]) for agent, votes in agents.items()},
    )
