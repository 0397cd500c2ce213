"""The columns for which no kind of stored text answers. A new one goes here only if it can hold nobody's words."""

import sqlalchemy as sa
from cryptography.exceptions import InvalidTag

from catalog.schema import metadata

#: The documents themselves, which erasure, retention and rescrubbing change directly.
DOCUMENTS = {
    "documents": "path name",
    "contents": "text sketch grids",
    "chunks": "heading context text",
    "vectors": "vector",
    "vault": "value",
}

#: Made from a question, and dropped when that changes.
VECTORS = {"gaps": "vector", "verified_answers": "vector"}

#: Ids, keyed digests, counts, offsets, fixed words, ragtrail's own messages, and names that ragtrail.yaml gives.
WITHOUT_TEXT = {
    "access_lists": "id tenant source conditions",
    "agent_states": "tenant agent",
    "agent_versions": "tenant agent digest",
    "answer_passages": "answer document",
    "answer_texts": "id salt",
    "answers": "id tenant status agent session trace",
    "audiences": "index tags",
    "audit_log": "tenant kind subject details hash",
    "batch_files": "batch document stamp file_hash reading problem",
    "batches": "id tenant source trigger state steps error",
    "breakers": "id",
    "chats": "id session",
    "chunks": "content chunking key vector",
    "comparisons": "document content",
    "admissions": "account",
    "conflict_sides": "conflict document statement",
    "conflicts": "id tenant difference state",
    "contents": "id tenant format pages pii",
    "credentials": "id digest kind tenant user parent sign_on",
    "deliveries": "id",
    "documents": "id tenant source state owner readers own_readers granted_by ceiling awaits stamp file_hash problem"
    " rights next_rights next_stamp",
    "erasures": "id tenant kind marks",
    "excluded_files": "id tenant source reason",
    "facts": "name value",
    "former_records": "record table document file_hash wording digest cells",
    "gap_questions": "answer id tenant gap verified",
    "gaps": "id tenant answer model",
    "handoff_documents": "handoff document content wordings",
    "handoffs": "id tenant table batch declaration state reader summary cleaner outcome",
    "index_queue": "index document",
    "indexes": "id model chunking server",
    "memories": "id tenant agent session batch passages",
    "memory_indexes": "name tenant agent server",
    "model_weights": "model weights",
    "alerts": "key tenant kind problem",
    "answer_channels": "answer channel chat",
    "notices": "id answer kind subject channel problem",
    "outdated_answers": "answer document change reason",
    "principals": "id tenant source kind state counts_as",
    "pseudonyms": "digest tenant pseudonym",
    "spot_checks": "document",
    "rate_windows": "id",
    "ratings": "answer rating",
    "readings": "id content warning",
    "referrals": "id answer source",
    "removed_sources": "tenant name",
    "reservations": "id tenant",
    "sessions": "id tenant agent",
    "source_state": "id tenant source",
    "sources": "tenant name system access_key policy_key place last_batch error rights_key rights_error",
    "suspensions": "tenant user",
    "table_decisions": "record table document action beats currencies confirmed",
    "table_records": "document table id content handoff state key digest wording",
    "tallies": "tenant name day",
    "term_counts": "index",
    "term_tallies": "index uncounted",
    "tool_calls": "id tenant agent tool digest effect state trace passages shared",
    "vault": "content pseudonym",
    "vectors": "key model",
    "verified_answers": "id tenant source document model",
    "verified_passages": "verified key",
    "verified_statements": "verified statement",
    "verified_uses": "answer verified tenant source",
    "versions": "document content batch file_hash",
}


def texts(office):
    """What each column holds, with the encrypted ones opened."""

    def opened(value):
        try:
            return office.catalog.keys.unseal(value) if isinstance(value, bytes) else value
        except (InvalidTag, ValueError):
            return None

    with office.catalog.read() as db:
        return {
            str(column): repr([opened(value) for value in db.scalars(sa.select(column))])
            for table in metadata.sorted_tables
            for column in table.c
        }


def holding(office, word):
    return {name for name, values in texts(office).items() if word.lower() in values.lower()}


def named(listing):
    return {f"{table}.{column}" for table, columns in listing.items() for column in columns.split()}
