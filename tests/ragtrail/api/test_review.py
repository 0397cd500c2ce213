"""Review and usage, in this process, over HTTP and on the command line."""

import pytest

from ragtrail.common.errors import ForbiddenError, NotFoundError, UsageError
from ragtrail.results.documents.tables import DecidedRecord, WaitingRecord
from ragtrail.results.governance.review import ReviewedCall
from tests.scripted_model import ScriptedModel, calls
from tests.serving import furnish, serving

AWARDS = "code,amount\nA1,1\nA2,2\nA3,3\nA4,many\nA5,some\n"


@pytest.fixture(scope="module")
def desk(open_office):
    """In acme, two records wait, and ana approves refunds."""
    with open_office() as office, ScriptedModel() as model:
        office.write("docs/awards.csv", AWARDS)
        office.write("tools.py", "def refund(order):\n    return 'refunded'\n")
        furnish(office)
        fields = {"code": {"type": "text"}, "amount": {"type": "number"}}
        office.configure(tables={"awards": {"source": "docs", "key": "code", "fields": fields}})
        office.json("table", "run", "awards")
        refund = {"purpose": "Refunds.", "tenant": "acme", "users": ["everyone"], "approvers": ["user:ana"]}
        office.configure(
            llm=model.settings(),
            tools={"refund": refund | {"parameters": {"order": {"type": "integer"}}, "python": "tools.py:refund"}},
            agents={"support": {"purpose": "Refunds.", "tenant": "acme", "tools": ["refund"]}},
        )
        with serving(office) as site:
            site.model = model
            yield site


def queued(desk):
    desk.model.script(calls("refund", order=len(desk.model.requests)))
    return desk.office.client("bo").ask("Refund my order", agent="support")


def test_every_door_lists_the_same_typed_items(desk, client):
    call = queued(desk).approval
    listed = client("ana").review()
    assert listed == desk.office.client("ana").review()
    assert listed.to_json() == desk.office.json("review", "--as", "ana", "--tenant", "acme")
    assert {type(each) for each in listed.items} == {ReviewedCall, WaitingRecord}
    decided = client("ana").decide(call, "approve")
    assert (type(decided), decided.state, decided.result) == (ReviewedCall, "done", "refunded")
    assert type(decided.arguments["order"]) is int


def test_only_those_with_the_right_decide_or_reveal(desk, client):
    call = queued(desk).approval
    for outsider in (client("bo"), client("ana", "globex"), client(None, "globex")):
        assert call not in [each.id for each in outsider.review().items]
        with pytest.raises(NotFoundError):
            outsider.decide(call, "approve")
    with pytest.raises(ForbiddenError):
        client("bo").review(reveal=True)
    with pytest.raises(ForbiddenError):
        client("bo").decide(client("bo").review().items[0].id, "drop")
    with pytest.raises(UsageError, match="action"):
        client("ana").decide(call, "shred")


def test_the_operator_need_not_name_the_tenant_of_an_item(desk):
    call, operator = queued(desk).approval, desk.office.client(None, None)
    assert call in [each.id for each in operator.review().items]
    assert operator.decide(call, "reject").state == "rejected"
    with pytest.raises(NotFoundError):
        operator.decide(call, "reject")


def test_every_door_gives_the_same_usage_with_ratings(desk, client):
    desk("bo").post(f"/v1/answers/{queued(desk).id}/feedback", json={"rating": "good"}).raise_for_status()
    own = client("bo").usage(months=1)
    assert own == desk.office.client("bo").usage(months=1)
    assert own.to_json() == desk.office.json("usage", "--months", 1, "--as", "bo", "--tenant", "acme")
    assert own.scope == "user:bo" and own.ratings.good >= 1 and own.days[-1].needs_human >= 1
    assert client("cy").usage().scope == "tenant:acme"
    others = client("ana").usage()
    assert (others.days, others.ratings.good, [each.scope for each in others.budgets]) == ([], 0, ["user:ana"])
    with pytest.raises(UsageError, match="months"):
        client("bo").usage(months=0)


def test_a_record_is_corrected(client):
    record = next(each for each in client("ana").review().items if each.kind == "record")
    decided = client("ana").decide(record.id, "correct", {"amount": 4.5})
    assert decided == DecidedRecord(id=record.id, table="awards", action="correct", state="row")
