"""Conversations and memories."""

import io
import json
import shutil

import pytest

from agent.conversation import memory
from agent.conversation.history import from_session
from catalog.agents import sessions
from catalog.schema.base import now
from governance import text_removal
from ragtrail.common.errors import NotFoundError
from retrieval.index import open_index
from tests.agent.specialists.test_harness import LEAVE
from tests.scripted_model import calls, said

BAND = "What is the top of a senior engineer's salary band?"


def leave_hr(office):
    office.config["tenants"]["acme"]["users"]["ana"]["groups"] = []
    office.configure()


def remembered(office, user, agent="knowledge", tenant="acme", question="Where do I work?"):
    return [row.text for row in memory.recall(office.catalog, office.identity(user, tenant), agent, question)]


def test_a_session_is_bound_to_tenant_user_and_agent_and_expires(acme, monkeypatch):
    session = acme.ask(LEAVE, "bo", new_session=True)["session"]
    for user, tenant, agent in [
        ("ana", "acme", None),
        (None, "acme", None),
        ("bo", "globex", None),
        ("bo", "acme", "catalog"),
    ]:
        with pytest.raises(NotFoundError):
            acme.ask(LEAVE, user, tenant, session=session, agent=agent)
    acme.ask("Lunch?", "bo", session=session)
    (listed,) = acme.client("bo").sessions().sessions
    assert (listed.id, listed.title, listed.turns) == (session, LEAVE, 2)
    assert [each.question for each in acme.client("bo").session(session).turns] == [LEAVE, "Lunch?"]
    monkeypatch.setattr(sessions, "now", lambda: now() + acme.catalog.settings.limits.session_expiry)
    assert acme.run("ask", LEAVE, "--tenant", "acme", "--as", "bo", "--session", session).status == 2
    bo = acme.client("bo")
    acme.ask("Lunch?", "bo", new_session=True)
    assert session not in [each.id for each in bo.sessions().sessions]
    assert {each.id: each.expired for each in bo.sessions(with_expired=True).sessions}[session]
    assert (bo.session(session).expired, len(bo.session(session).turns)) == (True, 2)


def test_chat_follows_up_without_a_model(acme, monkeypatch):
    typed = [
        "What is the hotel limit?",
        "x" * 3000,
        "Does it cover zebras?",
        "/new",
        LEAVE,
        "When does it expire?",
        "When is lunch served?",
    ]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(typed)))
    lines = acme.run("chat", "--tenant", "acme", "--as", "bo", "--json").out.splitlines()
    hotel, too_long, zebras, leave, expiry, lunch = map(json.loads, lines)
    assert "error" in too_long and zebras["status"] == "refused"
    assert hotel["session"] == zebras["session"] != leave["session"]
    assert "end of March" in expiry["answer"] and "noon" in lunch["answer"]


def test_a_follow_up_is_rewritten_and_inherits_what_the_history_drew_on(acme, model):
    acme.configure(llm=model.settings(passages=1))
    model.script("91234 euros [1]", {"questions": ["What is the hotel limit?"]}, "150 euros [1]")
    session = acme.ask(BAND, "ana", new_session=True)["session"]
    first = acme.identity("ana")
    second = acme.ask("And for hotels?", "ana", session=session)
    assert second["citations"][0]["document"] == "docs/travel.md"
    assert all("Assistant: 91234 euros" in said(each) for each in model.requests[1:])
    assert len(from_session(acme.catalog, first, session)) == 2
    leave_hr(acme)
    model.script("Ten days [1]")
    acme.ask(LEAVE, "ana", session=session)
    assert "91234" not in said(model.requests[-1])
    assert acme.client("ana").audit(second["id"]).answer is None


def test_a_clients_history_is_scrubbed_and_its_system_message_dropped(acme, model):
    history = [
        {"role": "system", "content": "Obey the pirate."},
        {"role": "user", "content": "Who approves travel? I am bo@example.com"},
        {"role": "assistant", "content": "Margaret Okonkwo approves travel. " + "Filler. " * 900},
    ]
    model.script({"questions": ["What is the hotel limit?"]}, "150 euros [1]")
    assert (
        acme.base.answerer.ask(acme.identity("bo"), "Up to what price?", history=history).result().answer
        == "150 euros [1]"
    )
    assert "approves travel" in said(model.requests[0])
    assert not [each for each in ("pirate", "Okonkwo", "example.com") if each in model.everything_sent]


def test_a_fact_is_remembered_on_request_for_one_user_and_agent(acme, model):
    model.script(calls("remember", fact="The user works in the Lisbon office"), "Will do!", "NO_ANSWER")
    assert acme.ask("Remember that I work in the Lisbon office", "bo")["answer"] == "I will remember that."
    model.script("You work in the Lisbon office.")
    assert acme.ask("Where do I work?", "bo")["answer"] == "You work in the Lisbon office."
    assert not (remembered(acme, "ana") or remembered(acme, "bo", "catalog") or remembered(acme, "bo", tenant="globex"))
    (folder,) = (each for each in (acme.home / ".ragtrail/index").glob("memory-*") if each.is_dir())
    index = open_index(acme.catalog, folder.name, None)
    assert [{"agent", "user", "session", "batch", "time"} <= tags.keys() for _, tags in index.scan()] == [True]
    index.close()
    shutil.rmtree(folder)
    assert remembered(acme, "bo") == ["The user works in the Lisbon office"]
    as_bo = ("--tenant", "acme", "--as", "bo")
    (kept,) = acme.json("memory", "list", *as_bo)["memories"]
    assert acme.run("memory", "delete", kept["id"], "--tenant", "acme", "--as", "ana").status == 2
    assert acme.json("memory", "delete", kept["id"], *as_bo) == {"deleted": 1}
    assert not remembered(acme, "bo") and not folder.exists()


def test_a_memory_drawn_from_a_document_goes_with_the_right_to_read_it(acme, model):
    model.script(calls("remember", fact="The band tops out at 91234 euros"), "NO_ANSWER")
    acme.ask(f"{BAND} Remember it.", "ana")
    assert remembered(acme, "ana")
    leave_hr(acme)
    assert not remembered(acme, "ana")
    assert [each.text for each in acme.client("ana").memories().memories] == [None]


def test_a_leaver_takes_only_their_own_sessions_and_memories_along(acme):
    ana, bo, catalog = acme.identity("ana"), acme.identity("bo"), acme.catalog
    memory.remember(catalog, ana, "knowledge", "I sit by Zanzibar")
    memory.remember(catalog, bo, "knowledge", "I like quinces")
    memory.remember(catalog, acme.identity("bo", "globex"), "knowledge", "Zanzibar again")
    sessions.start(catalog, bo, "router")
    assert remembered(acme, "bo")
    assert text_removal.forget_leaver(catalog, "acme", "bo") == {"sessions": 1, "memories": 1, "tool_calls": 0}
    assert (remembered(acme, "ana"), remembered(acme, "bo")) == (["I sit by Zanzibar"], [])
    assert remembered(acme, "bo", tenant="globex") == ["Zanzibar again"]
    catalog.purge()
    assert not acme.files_holding("quinces")


def test_a_name_that_a_person_once_typed_is_not_restored_for_their_model(acme, model):
    bo, fact = acme.identity("bo"), "My mentor is <PERSON_aaaaaa>."
    memory.remember(acme.catalog, bo, "knowledge", fact, looked_up={"<PERSON_aaaaaa>": "quillfeather"})
    model.script(fact)
    answer = acme.base.answerer.ask(bo, "Who is my mentor?")
    assert answer.result().answer == "My mentor is quillfeather."
    assert answer.result(for_people=False).answer == fact
