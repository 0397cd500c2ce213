"""What the answering agents keep: memories, tool calls, sessions, personal counts, and their own prompts."""

import json

import sqlalchemy as sa

from agent.conversation import memory
from agent.registry import versions
from agent.tools.approvals.arguments import RealArguments
from catalog.agents import registry
from catalog.agents.tool_calls import UNSETTLED
from catalog.documents.names import ERASED
from catalog.erasures.screening import Screen, map_texts, still_used, texts_in
from catalog.schema import agents as schema
from catalog.schema.agents import Memory, ToolCall, agent_versions, memories, sessions, tool_calls
from catalog.schema.base import now
from catalog.store import Catalog
from governance.text_removal.contract import Changes, Edit, Edits, ErasedUser, Expiry, Origin, Rewrite, StoredText
from ragtrail.common.text.scrubbed import rewritten


class Memories(StoredText):
    columns = tuple(memories.c["text", "typed", "user"])

    def erase_user(self, catalog: Catalog, user: ErasedUser) -> Edits:
        yield Edit("memories", Memory, user.did(memories.c.user, memories.c.time))

    def rewrite(self, catalog: Catalog, rewrite: Rewrite) -> Edits:
        def revise(row: Memory) -> Memory:
            typed = catalog.keys.unseal_values(row.typed)
            change, kept = rewrite.revision(Origin(_documents(row), typed, [row.text]))
            if (text := rewritten(row.text, change)) == row.text and kept == typed:
                return row
            return row._replace(text=text, typed=catalog.keys.seal_values(still_used(kept, text)))

        yield Edit("memories", Memory, memories.c.tenant == rewrite.tenant, revise)

    def expire(self, catalog: Catalog, expiry: Expiry) -> Edits:
        own = memories.c.tenant == expiry.tenant
        if expiry.memories_before:
            yield Edit("memories", Memory, own & (memories.c.time < expiry.memories_before))
        if expiry.documents:
            yield Edit("memories", Memory, own, lambda row: None if _derives(row, expiry) else row)

    def drop_projections(self, catalog: Catalog, tenant: str) -> None:
        memory.drop_indexes(catalog, tenant)


class ToolCalls(StoredText):
    columns = tuple(tool_calls.c["arguments", "sealed", "result", "reason", "error", "user", "reviewer"])

    def erase_user(self, catalog: Catalog, user: ErasedUser) -> Edits:
        made = user.did(tool_calls.c.user, tool_calls.c.created)
        yield Edit("tool_calls", ToolCall, made, lambda row: _removed(row._replace(user=ERASED)))
        decided = user.did(tool_calls.c.reviewer, tool_calls.c.decided)
        yield Edit("tool_calls", ToolCall, decided, lambda row: row._replace(reviewer=None, reason=None))

    def rewrite(self, catalog: Catalog, rewrite: Rewrite) -> Edits:
        def revise(row: ToolCall) -> ToolCall | None:
            held = RealArguments.of(catalog.keys, row)
            said = {"result": row.result, "reason": row.reason, "error": row.error}
            origin = Origin(_documents(row), held.values if held else {}, list(texts_in([row.arguments, said])))
            revision = rewrite.revision(origin)
            result, reason, error = map_texts(said, revision.change).values()
            new = row._replace(arguments=revision.of_fields(row.arguments), result=result, reason=reason, error=error)
            if not (rewrite.erased and (new != row or Screen(rewrite.erased).finds(held and vars(held)))):
                return new
            # Without its real arguments, a waiting call could never run.
            return None if row.state == "pending" else new._replace(sealed=None)

        yield Edit("tool_calls", ToolCall, tool_calls.c.tenant == rewrite.tenant, revise)

    def expire(self, catalog: Catalog, expiry: Expiry) -> Edits:
        own = tool_calls.c.tenant == expiry.tenant
        if expiry.answers_before:
            made = sa.func.coalesce(tool_calls.c.decided, tool_calls.c.created)
            yield Edit("tool_calls", ToolCall, own & (made < expiry.answers_before), _removed)
        if expiry.documents:
            yield Edit("tool_calls", ToolCall, own, lambda row: _removed(row) if _derives(row, expiry) else row)


class Usage(StoredText):
    """Sessions and token counts hold no text, but name their user."""

    columns = (sessions.c.user, schema.tallies.c.scope, schema.reservations.c.scope)

    def erase_user(self, catalog: Catalog, user: ErasedUser) -> Edits:
        yield Edit("sessions", schema.Session, user.did(sessions.c.user, sessions.c.created))
        for table, row in ((schema.tallies, schema.Tally), (schema.reservations, schema.Reservation)):
            yield Edit(None, row, (table.c.tenant == user.tenant) & (table.c.scope == f"user:{user.name}"))

    def expire(self, catalog: Catalog, expiry: Expiry) -> Edits:
        """A session stays readable for as long as its answers do."""
        if expiry.answers_before:
            before = min(expiry.answers_before, now() - catalog.settings.limits.session_expiry)
            yield Edit(None, schema.Session, (sessions.c.tenant == expiry.tenant) & (sessions.c.used < before))


class Prompts(StoredText):
    """A version keeps its digest, so ragtrail.yaml still finds it, and it answers with what is left of its prompt."""

    columns = (agent_versions.c.spec,)

    def rewrite(self, catalog: Catalog, rewrite: Rewrite) -> Edits:
        if not (erased := rewrite.erased):
            return

        def revise(row: schema.AgentVersion) -> schema.AgentVersion:
            spec = json.loads(catalog.keys.unseal(row.spec))
            new = versions.screened(spec, Screen(erased))
            return row if new == spec else row._replace(spec=catalog.keys.seal(json.dumps(new)))

        def announce(db: sa.Connection, changes: Changes[schema.AgentVersion]) -> None:
            for agent in {row.agent for row, _ in changes}:
                registry.change_state(db, rewrite.tenant, agent)

        yield Edit("prompts", schema.AgentVersion, agent_versions.c.tenant == rewrite.tenant, revise, announce)


def _documents(row: Memory | ToolCall) -> set[str]:
    return {place.document for place in row.passages}


def _derives(row: Memory | ToolCall, expiry: Expiry) -> bool:
    return any(each in expiry.documents for each in _documents(row))


def _removed(call: ToolCall) -> ToolCall | None:
    """An unsettled call may have taken effect, so a person must still be shown that it was made."""
    emptied = call._replace(arguments={}, sealed=None, result=None, reason=None, error=None)
    return emptied if call.state in UNSETTLED else None
