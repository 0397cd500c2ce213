"""Questions that come through a chat platform: in a private chat, or before a group."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from agent.conversation import memory
from agent.questions.answerer import Answerer
from agent.specialists import specs
from catalog.access.identity import Identity
from catalog.agents import chats, provenance
from catalog.notices import outbox
from catalog.store import Catalog
from ragtrail.common.errors import NotFoundError
from ragtrail.results.questions import Answer, GroupReply

_MOST_EARLIER = 6


class Where(NamedTuple):
    platform: str
    place: str = ""  # the group or thread
    is_thread: bool = False


def in_private(catalog: Catalog, answerer: Answerer, identity: Identity, question: str, where: Where) -> Answer:
    answer, chat = None, chats.key_of(catalog, identity, where.platform, where.place)
    if session := chats.session_of(catalog, chat):
        with suppress(NotFoundError):  # it has expired, or was ended elsewhere
            answer = answerer.ask(identity, question, session=session)
    answer = answer or answerer.ask(identity, question, new_session=True)
    chats.set_session(catalog, chat, answer.task.session)
    outbox.remember_channel(catalog, answer.id, where.platform, chat)
    return answer.result()


def in_group(catalog: Catalog, answerer: Answerer, asker: Identity, question: str, where: Where) -> GroupReply:
    """Nothing of the asker's own may show: no session, no memory (which a model would recall), no tool's result.

    A thread goes on from the asker's earlier questions in it, which its readers have seen.
    """
    public = replace(asker, roles=(), is_in_public=True)
    chat = chats.key_of(catalog, asker, where.platform, where.place)
    earlier = chats.public_questions(catalog, chat, _MOST_EARLIER) if where.is_thread else []
    history = [{"role": "user", "content": each} for each in earlier]
    agent = specs.QUOTER if memory.listed(catalog, asker) else None
    answer = answerer.ask(public, question, agent=agent, history=history)
    if where.platform:
        outbox.remember_channel(catalog, answer.id, where.platform, chat)
    if answer.task.approval:
        return GroupReply(approval=answer.task.approval)
    with catalog.read() as db:
        (is_public,) = provenance.usable(db, public, [answer.task.places])
    used_a_tool = any(step.get("tool") in catalog.settings.tools for step in answer.task.steps.taken)
    may_show = is_public and not used_a_tool and (answer.draft.status != "refused" or bool(answer.closest))
    return GroupReply(answer=answer.result() if may_show else None)
