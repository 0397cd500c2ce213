"""The caller's sessions and memories."""

from ragtrail.api.operations import Operations, operation
from ragtrail.results.agents.conversations import (
    Memories,
    MemoriesDeleted,
    Session,
    SessionEnded,
    SessionRestored,
    Sessions,
)


class Conversations(Operations):
    @operation("GET", "/v1/sessions")
    def sessions(self, *, with_expired: bool = False) -> Sessions:
        """The caller's conversations, latest first. `ask` starts one."""
        from agent.conversation import history

        local = self._local
        found = history.summaries(
            local.catalog, local.identity(), for_people=local.for_people, with_expired=with_expired
        )
        return Sessions(sessions=found)

    @operation("GET", "/v1/sessions/{session}")
    def session(self, session: str) -> Session:
        """The audit of each answer in a conversation, oldest first."""
        from catalog.agents import sessions
        from governance.audit.answers import audit

        local, identity = self._local, self._local.identity()
        ids = sessions.answer_ids(local.catalog, identity, session)
        turns = [audit(local.catalog, identity, each, for_people=local.for_people, as_turn=True) for each in ids]
        return Session(id=session, turns=turns, expired=sessions.has_expired(local.catalog, session))

    @operation("DELETE", "/v1/sessions/{session}")
    def end_session(self, session: str) -> SessionEnded:
        """End a conversation. Its answers stay in the audit."""
        from catalog.agents import sessions

        sessions.end(self._local.catalog, self._local.identity(), session)
        return SessionEnded(ended=session)

    @operation("POST", "/v1/sessions/{session}/restore")
    def restore_session(self, session: str) -> SessionRestored:
        """Undo the ending of a conversation."""
        from catalog.agents import sessions

        sessions.restore(self._local.catalog, self._local.identity(), session)
        return SessionRestored(restored=session)

    @operation("GET", "/v1/memories")
    def memories(self) -> Memories:
        """What the caller has asked agents to remember."""
        from agent.conversation import memory

        return Memories(memories=memory.listed(self._local.catalog, self._local.identity()))

    @operation("DELETE", "/v1/memories/{memory_id}")
    def delete_memory(self, memory_id: str) -> MemoriesDeleted:
        """Delete one of the caller's memories."""
        from agent.conversation import memory

        return MemoriesDeleted(deleted=memory.delete(self._local.catalog, self._local.identity(), memory_id))

    # Not `DELETE /v1/memories`: a request whose id was left empty could be redirected there.
    @operation("POST", "/v1/memories/clear")
    def delete_all_memories(self) -> MemoriesDeleted:
        """Delete all of the caller's memories."""
        from agent.conversation import memory

        return MemoriesDeleted(deleted=memory.delete(self._local.catalog, self._local.identity()))
