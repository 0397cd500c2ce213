"""Keys, sign-ins, chat deliveries and ratings."""

from datetime import datetime
from typing import Annotated, NamedTuple, TypedDict

import sqlalchemy as sa

from catalog.schema.base import Indexed, Key, child_of, column, table
from ragtrail.common.text.scrubbed import ScrubbedText
from ragtrail.results.serving.people import CredentialKind


class SignOn(TypedDict):
    """What an identity provider said when a browser signed in there."""

    provider: str  # the fingerprint of its settings
    groups: list[str]
    lacks_groups: bool
    is_listed: bool


class Credential(NamedTuple):
    id: Key[str]
    digest: Annotated[str, column(unique=True)]  # a keyed hash; the token itself is never stored
    kind: CredentialKind
    tenant: str | None  # none until the operator chooses one
    user: str | None  # none for the operator
    label: Annotated[str, column(default="")]
    created: datetime
    expires: datetime | None
    # The key that a browser signed in with.
    parent: Annotated[str | None, column(child_of("credentials.id"), index=True)]
    sign_on: SignOn | None


credentials = table("credentials", Credential, sa.Index(None, "tenant", "user"))


class Suspension(NamedTuple):
    """Users who are missing from ragtrail.yaml, and whose grace period is running."""

    tenant: Key[str]
    user: Key[str]
    since: datetime


suspensions = table("suspensions", Suspension)


class Admission(NamedTuple):
    """People who came in without being listed in ragtrail.yaml, and so are not missing from it."""

    account: Key[str]  # a keyed hash of the tenant and the name


admissions = table("admissions", Admission)


class Delivery(NamedTuple):
    """The messages that a chat platform has delivered, so that whichever process gets a redelivery drops it."""

    id: Key[str]
    time: Indexed[datetime]


deliveries = table("deliveries", Delivery)


class Chat(NamedTuple):
    """The conversation that each private chat continues."""

    id: Key[str]
    session: str
    time: Indexed[datetime]


chats = table("chats", Chat)


class Rating(NamedTuple):
    answer: Annotated[Key[str], column(child_of("answer_texts.id"))]
    user: Key[str]  # empty for the operator
    rating: str  # good, bad
    comment: ScrubbedText
    time: datetime


ratings = table("ratings", Rating)
