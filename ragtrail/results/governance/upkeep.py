"""Erasing, verifying, backing up and moving."""

from typing import Literal

from pydantic import Field

from ragtrail.results import Result, Time

ErasureKind = Literal["document", "subject", "user"]


class Erased(Result):
    document: str
    versions: int


class Redacted(Erased):
    mentions: int
    in_name: bool


class Leftover(Result):
    """A document that stays as it is, although it may hold more of what is erased."""

    document: str
    reason: Literal["similar text", "part of the name", "replaced file"]


class Receipt(Result):
    """A preview lacks only `id`, `time` and `files_rewritten`."""

    id: str | None
    kind: ErasureKind
    tenant: str
    erased: bool
    time: Time | None
    files_rewritten: bool | None
    former_tenants: list[str]
    documents: list[Redacted | Erased]
    answers: int | None = Field(description="For auditors.")
    derived: dict[str, int] = Field(description="For the operator: memories, ratings, table rows and the like.")
    copies: list[str] = Field(description="Documents that have or had the same text, and keep it.")
    leftovers: list[Leftover]
    in_settings: bool = Field(description="For the operator: ragtrail.yaml mentions the subject.")


class Checked(Result):
    audit_records: int
    answers: int
    texts: int


class Verification(Result):
    ok: bool
    problems: list[str]
    repaired: list[str]
    warnings: list[str]
    checked: Checked


class Snapshot(Result):
    """When a backup was made, and how much it holds."""

    time: Time
    documents: int
    versions: int
    answers: int
    audit_log: int


class Saved(Snapshot):
    file: str
    bytes: int
    key_file: str | None = Field(description="None if the key comes from RAGTRAIL_KEY.")
    erasure_record: str = Field(description="The folder that a restore needs besides the key.")


class Restored(Snapshot):
    erasures_repeated: int
    erasures_of_copies: int = Field(description="Made in other copies of the knowledge base, and so not repeated.")
    keys_unchecked: int = Field(description="Keys that may have been revoked after the backup, unknown to the record.")
    chunks_embedded: int


class Moved(Result):
    storage: dict[str, str] = Field(description="What was written into ragtrail.yaml.")
    needs_password: bool
    chunks_embedded: int
