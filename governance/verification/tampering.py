"""Finding audit records, answers and texts that were edited or removed behind ragtrail's back."""

from collections.abc import Iterable, Iterator
from itertools import islice

import sqlalchemy as sa
from cryptography.exceptions import InvalidTag
from pydantic import JsonValue

from catalog import rows
from catalog.audit import answers as answer_records
from catalog.audit import chain
from catalog.database import in_groups
from catalog.documents import indexes
from catalog.keys import Keys
from catalog.schema import knowledge
from catalog.schema.audit import AuditRecord, answers, audit_log
from catalog.schema.knowledge import batches, chunks, contents, documents, facts, vault, versions
from pipelines.indexing.contents import Content
from retrieval.index import point_ids

_MOST_OF_A_KIND = 20


def problems(keys: Keys, db: sa.Connection) -> list[str]:
    return [*_some(_record_problems(keys, db)), *_some(_text_problems(keys, db))]


def _some(found: Iterable[str]) -> list[str]:
    remaining = iter(found)
    listed = list(islice(remaining, _MOST_OF_A_KIND))
    more = sum(1 for _ in remaining)
    return [*listed, f"There are {more:,} more problems of this kind."] if more else listed


def _record_problems(keys: Keys, db: sa.Connection) -> Iterator[str]:
    recorded: dict[str, JsonValue] = {}
    unlogged = set(db.scalars(sa.select(batches.c.id).where(batches.c.state == "done")))
    number, link = 0, ""
    for record in rows.stream(db, AuditRecord, _in_order(audit_log, 2000)):
        if record.number != number + 1:
            yield _removed(number + 1, record.number - 1)
        elif record.hash != chain.chain_hash(keys, link, record):
            yield f"Audit record {record.number} has been edited, or the records before it removed."
        if isinstance(record.details, dict) and isinstance(digests := record.details.get("answers"), dict):
            recorded |= digests
        unlogged.discard(record.subject)
        number, link = record.number, record.hash
    head = db.scalar(sa.select(facts.c.value).where(facts.c.name == chain.HEAD))
    end = chain.end_of_chain(keys, head)
    if end and end[0] > number:
        yield _removed(number + 1, end[0])
    elif (number or head) and end != (number, link):
        yield "The audit log does not end where its signed head says; its last records were edited or removed."
    yield from (f"Batch {batch} is missing from the audit log." for batch in sorted(unlogged))
    yield from _answer_problems(keys, db, recorded)


def _removed(first: int, last: int) -> str:
    which = f"record {first} has" if first == last else f"records {first} to {last} have"
    return f"Audit {which} been removed."


def _in_order(table: sa.Table, at_once: int) -> sa.Executable:
    return sa.select(table).order_by(*table.primary_key).execution_options(yield_per=at_once)


def _answer_problems(keys: Keys, db: sa.Connection, recorded: dict[str, JsonValue]) -> Iterator[str]:
    for group in in_groups(db.scalars(sa.select(answers.c.id).order_by(answers.c.id)).all()):
        for answer, digest in answer_records.digests(keys, db, group).items():
            if (expected := recorded.pop(answer, None)) != digest:
                yield f"Answer {answer} {'has been edited' if expected else 'is missing from the audit log'}."
    yield from (f"Answer {answer} has been removed." for answer in recorded)


def _text_problems(keys: Keys, db: sa.Connection) -> Iterator[str]:
    for group in in_groups(rows.stream(db, knowledge.Content, _in_order(contents, 50)), 50):
        ids = [content.id for content in group]
        values = rows.find(db, knowledge.VaultEntry, vault.c.content.in_(ids))
        cuts = rows.find(db, knowledge.Chunk, chunks.c.content.in_(ids))
        for content in group:
            if not _is_intact(keys, content, values, cuts):
                holders = sa.select(documents.c.name, versions.c.number).join(versions).filter_by(content=content.id)
                for name, number in db.execute(holders):
                    yield f"The stored text of {name}, version {number}, has been edited."
    lost = sa.select(documents.c.name).select_from(documents.outerjoin(versions, indexes.NEWEST.onclause))
    for name in db.scalars(lost.where(indexes.SERVED, versions.c.content.is_(None))):
        yield f"The stored text of {name} has been removed."


def _is_intact(
    keys: Keys, content: knowledge.Content, values: list[knowledge.VaultEntry], cuts: list[knowledge.Chunk]
) -> bool:
    """A text's id is a keyed hash of it, and so is each chunk's key."""
    try:
        originals = {
            row.pseudonym: keys.unseal(row.value) if row.value else None for row in values if row.content == content.id
        }
        stored = Content.stored(keys, content, originals)
    except (InvalidTag, ValueError):
        return False
    return stored.id(keys, content.tenant) == content.id and all(
        cut.text == content.text[cut.start : cut.end]
        and cut.key == point_ids.chunk_key(keys, (cut.heading, cut.context, cut.text), chinese=cut.key[:1] == "1")
        for cut in cuts
        if cut.content == content.id
    )
