"""Questions that an agent hands to a person."""

import pytest

from ragtrail.common.errors import NotFoundError, UsageError
from tests.scripted_model import ScriptedModel

QUESTION = "May I get more leave? Write to zoe@example.com."


@pytest.fixture
def desk(office):
    users = {"ana": {}, "bo": {}, "cy": {}, "root": {"roles": ["admin"]}}
    office.config["tenants"] = {"acme": {"users": users}, "globex": {"users": {"ana": {"roles": ["admin"]}}}}
    office.source()
    office.write("docs/leave.md", "# Leave\n\nEmployees get ten days of annual leave a year.")
    office.sync()
    with ScriptedModel(always="NEEDS_HUMAN") as model:
        office.configure(llm=model.settings())
        yield office


def waiting(office, user, tenant="acme"):
    return [each.id for each in office.client(user, tenant).review().items]


def test_the_owner_is_named_and_only_they_and_admins_see_and_close_the_question(desk):
    answer = desk.ask(QUESTION, "bo")
    item = answer["referral"]
    assert answer["status"] == "needs_human" and "ana and the admins" in answer["answer"]
    assert item not in answer["answer"]  # the asker can do nothing with it
    assert [waiting(desk, user) for user in ("ana", "root", "bo", "cy")] == [[item], [item], [], []]
    assert waiting(desk, "ana", "globex") == []
    listed = desk.run("review", "--as", "ana", "--tenant", "acme").out
    assert "May I get more leave?" in listed and "from bo" in listed and "zoe@" not in listed
    for stranger in (desk.client("bo"), desk.client("ana", "globex")):
        with pytest.raises(NotFoundError):
            stranger.decide(item, "close")
    with pytest.raises(UsageError):
        desk.client("ana").decide(item, "approve")
    assert "is closed" in desk.run("review", "close", item, "--as", "ana", "--tenant", "acme").out
    assert waiting(desk, "root") == []
    closed = [each for each in desk.client().audit_log().records if each.kind == "question closed"]
    assert [(each.user, each.subject) for each in closed] == [("ana", item)]


def test_an_agents_owner_comes_first_and_without_any_owner_it_is_for_the_admins(desk):
    agent = {"purpose": "Pay.", "tenant": "acme", "tools": ["search"]}
    desk.configure(agents={"pay": agent | {"owner": "cy", "sources": ["docs"]}, "other": agent | {"owner": "a team"}})
    owned, unowned = (desk.ask(QUESTION, "bo", agent=name) for name in ("pay", "other"))
    assert "The admins" in unowned["answer"]
    assert [waiting(desk, user) for user in ("ana", "cy")] == [[], [owned["referral"]]]
    assert waiting(desk, "root") == [owned["referral"], unowned["referral"]]


def test_erasure_reaches_a_waiting_question(desk):
    kept = desk.ask(QUESTION, "cy")["referral"]
    desk.ask(QUESTION, "bo")
    desk.client().erase(user="bo", confirm=True)
    desk.client().erase(subject="zoe@example.com", confirm=True)
    (item,) = desk.client("ana").review().items
    assert item.id == kept and "<ERASED>" in item.question
    desk.client().erase(document="docs/leave.md", confirm=True)
    assert waiting(desk, "root") == []
