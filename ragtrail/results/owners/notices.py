"""What an asker has to be told about their answers."""

from typing import Literal

from pydantic import Field

from ragtrail.results import Result, Time
from ragtrail.results.documents.versions import Edit

#: The last four are the outcomes of a tool call.
NoticeKind = Literal["changed", "restored", "answered", "approved", "rejected", "failed", "unconfirmed"]


class News(Result):
    """The part of a notice that depends on its kind."""

    new: str | None = Field(default=None, description="What holds now; none if the document no longer speaks of it.")
    edits: list[Edit] | None = Field(default=None, description="From the words that were told to the new ones.")
    document: str | None = Field(default=None, description="Where the new words come from.")
    display_document: str | None = None
    by: str | None = Field(default=None, description="Who answered or decided.")
    tool: str | None = None


class Notice(News):
    id: str
    kind: NoticeKind
    time: Time
    seen: bool
    by_name: str | None = Field(default=None, description="`by` for people to read.")
    answer: str = Field(description="The id of the answer that it is about.")
    asked: Time
    question: str
    old: str | None = Field(description="That answer's text, unless you may no longer read what it drew on.")


class Notices(Result):
    notices: list[Notice] = Field(description="Newest first.")
    more: bool = Field(description="Older ones follow.")


class NoticesSeen(Result):
    seen: int
