"""The registry, evaluation, sessions and memories, in this process, over HTTP and on the command line."""

import pytest

from agent.conversation import memory
from ragtrail.common.errors import ForbiddenError, GateError, NotFoundError, UsageError
from tests.serving import furnish, serving

LEAVE = "How many days of annual leave do employees get?"


@pytest.fixture(scope="module")
def desk(open_office):
    """In acme, di is an admin and cy an auditor."""
    with open_office() as office:
        office.config["tenants"]["acme"]["users"]["di"] = {"roles": ["admin"]}
        furnish(office)
        with serving(office) as site:
            yield site


def test_every_door_shows_the_same_registry(desk, client):
    office, as_cy = desk.office, ("--tenant", "acme", "--as", "cy")
    assert client("cy").agents() == office.client("cy").agents()
    assert client("cy").agents().to_json() == office.json("agents", *as_cy)
    assert client("cy").agent("quoter").to_json() == office.json("agents", "show", "quoter", *as_cy)
    assert client("cy").compare_agent("quoter", 1, 1).changes == []
    assert {each.tenant for each in client(None, "globex").agents().agents} == {"globex"}
    with pytest.raises(NotFoundError):
        client("cy").compare_agent("quoter", new=10**30)


def test_the_registry_is_read_by_auditors_and_changed_by_admins(client):
    bo, cy = client("bo"), client("cy")
    with pytest.raises(ForbiddenError):
        bo.agents()
    for call in (bo.agent, bo.compare_agent, cy.promote_agent, cy.roll_back_agent, cy.retire_agent, cy.resume_agent):
        with pytest.raises(ForbiddenError):
            call("quoter")
    assert not client("di").retire_agent("quoter").in_service
    assert client("ana", "globex").agent("quoter").in_service
    assert client("di").resume_agent("quoter").in_service


def test_a_promotion_waits_for_an_evaluation(desk, client, tmp_path):
    office, di, cases = desk.office, client("di"), tmp_path / "cases.yaml"
    office.configure(agents={"quoter": {"purpose": f"Quotes for {tmp_path.name}."}})
    with pytest.raises(GateError, match="No evaluated case"):
        di.promote_agent("quoter")
    operator = office.client(None, None)
    added = operator.add_case(di.ask(LEAVE).id, file=cases, contains=["25 days"])
    assert (added.case["user"], added.case["contains"]) == ("di", ["25 days"])
    evaluation = operator.evaluate(cases)
    promoted = di.promote_agent("quoter")
    assert evaluation.passed and promoted.held and evaluation.agents == {"acme": {"quoter": promoted.version}}
    with pytest.raises(UsageError, match="has versions 1 to"):
        di.roll_back_agent("quoter", 99)


def test_cases_are_for_the_operator_on_the_machine(desk, client):
    answer = client("di").ask(LEAVE).id
    for caller in (client("di"), desk.office.opened.as_key(desk.key())):
        with pytest.raises(ForbiddenError):
            caller.evaluate()
        with pytest.raises(ForbiddenError):
            caller.add_case(answer)


def test_a_session_is_its_users_alone(desk, client):
    bo = client("bo")
    answer = bo.ask(LEAVE, new_session=True)
    assert bo.sessions() == desk.office.client("bo").sessions()
    assert [(each.id, each.title) for each in bo.sessions().sessions] == [(answer.session, LEAVE)]
    assert bo.session(answer.session).turns == [desk.office.client("bo").audit(answer.id)]
    for call in (client("di").session, client("cy").end_session, client(None).session):
        with pytest.raises(NotFoundError):
            call(answer.session)
    assert bo.end_session(answer.session).ended == answer.session and not bo.sessions().sessions
    for call in (bo.session, client("cy").restore_session):
        with pytest.raises(NotFoundError):
            call(answer.session)
    assert bo.restore_session(answer.session).restored == bo.sessions().sessions[0].id
    bo.end_session(answer.session)


def test_a_memory_is_its_users_alone(desk, client):
    office, bo = desk.office, client("bo")
    for fact in ("I like quinces", "I like plums", "I like figs"):
        memory.remember(office.catalog, office.identity("bo"), "knowledge", fact)
    first = bo.memories().memories[0]
    assert bo.memories().to_json() == office.json("memory", "list", "--tenant", "acme", "--as", "bo")
    assert not client("di").memories().memories and client("di").delete_all_memories().deleted == 0
    for caller, memory_id in [(client("di"), first.id), (bo, "")]:
        with pytest.raises(NotFoundError):
            caller.delete_memory(memory_id)
    assert (first.text, bo.delete_memory(first.id).deleted) == ("I like quinces", 1)
    assert bo.delete_all_memories().deleted == 2
