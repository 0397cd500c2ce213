"""What a source's owner looks after: out-of-date answers, and the documents themselves."""

from pydantic import Field

from ragtrail.results import Result, Time
from ragtrail.results.documents.versions import Edit, Reason, Verdict


class ToldAnswer(Result):
    id: str
    user: str | None
    time: Time
    question: str | None
    notified: bool = Field(description="It has a notice. Of several to one person's same question, only the last does.")


class ToldAnswers(Result):
    answers: list[ToldAnswer]


class OutdatedChange(Result):
    """One change of a document, and the answers that told what it took away."""

    id: str
    document: str
    document_id: str
    display_document: str
    heading: str | None
    verdict: Verdict
    reason: Reason
    time: Time
    edits: list[Edit] | None = Field(description="From the words that were told to those that stand now.")
    read: bool
    total: int
    answers: list[ToldAnswer] = Field(description="The latest few of `total`.")


class OutdatedChanges(Result):
    changes: list[OutdatedChange]
    total: int


class Acknowledged(Result):
    answers: int


class ManagedDocument(Result):
    document: str
    document_id: str
    display_document: str
    source: str
    readers: list[str]
    has_rights: bool = Field(description="Whether a reader also needs the rights that the source gives.")
    version: int | None = Field(description="None until it has been read once.")
    modified: Time | None
    cited_by: int = Field(description="How many answers have cited it.")
    wrong_answers: int
    problem: str | None
    held: bool = Field(description="It has fewer readers than the settings name, until the operator accepts those.")
    retired: Time | None
    replaceable: bool


class ManagedSource(Result):
    name: str
    uploads: bool = Field(description="Files can be uploaded to it.")
    largest_upload: int = Field(description="In bytes.")


class ManagedDocuments(Result):
    documents: list[ManagedDocument]
    total: int
    sources: list[ManagedSource]


class Uploaded(Result):
    name: str
    kept_as: str | None = Field(description="Where the file that it replaced now lies, below the source's folder.")
    synced: bool = Field(description="False if the source's sync failed; the file is stored all the same.")
    document: ManagedDocument | None = Field(description="None until a sync has taken it up.")
