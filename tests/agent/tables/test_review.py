import pytest
import sqlalchemy as sa

from agent.tables.querying import lineage
from catalog import alerts
from catalog.schema.audit import audit_log
from ragtrail.common.errors import ForbiddenError, NotFoundError, UsageError
from tests.agent.tables.inbox import Inbox, csv


@pytest.fixture
def inbox(office):
    office.source(rules=[{"path": "hr/**", "readers": ["group:hr"], "optional": True}])
    return Inbox(office)


def test_decisions_are_scrubbed_audited_and_last_while_the_record_does(inbox, monkeypatch):
    told = set()
    monkeypatch.setattr(alerts, "queue", lambda catalog, key, *_: told.add(key))
    text = "number,total,due\nA1,x,\nA2,2,03/04/2026\nA3,y,\n,4,\n"
    assert inbox.run({"a.csv": text})["review"] == inbox.run()["review"] == 4
    assert len(told) == 1
    first, second, third, keyless = inbox.pending()
    with pytest.raises(ForbiddenError):
        inbox.decide(first, "drop", "bo")
    with pytest.raises(UsageError, match="could be"):
        inbox.decide(first, "correct", total="1.200")
    with pytest.raises(UsageError, match="'total' is not a number"):
        inbox.decide(first, "correct", due="2026-01-01")
    with pytest.raises(UsageError, match="'number' is missing"):
        inbox.decide(keyless, "accept")

    inbox.office.json("review", "correct", first["id"], "Total=1.200,50", "supplier=Maria Gonzalez", "--as", "ana")
    inbox.decide(second, "accept")
    inbox.decide(third, "drop")
    inbox.decide(keyless, "correct", number="A4")
    inbox.run({"a.csv": text.replace("due\n", "due\nA0,0,\n")})
    assert (inbox.totals(), inbox.pending()) == ({"A0": 0, "A1": 1200.5, "A2": 2, "A4": 4}, [])
    assert inbox.rows()[1]["display"]["supplier"] == "Maria Gonzalez"
    assert inbox.rows()[2]["values"]["due"] is None
    assert not inbox.office.files_holding("Gonzalez")
    with inbox.catalog.read() as db:
        assert db.scalars(sa.select(audit_log.c.user).filter_by(kind="review", subject=first["id"])).all() == ["ana"]

    inbox.run({"a.csv": text.replace("A1,x", "A1,z")})
    assert [item["written"]["total"] for item in inbox.pending()] == ["z"]


def test_a_conflict_tells_nothing_to_those_who_may_read_only_one_side(inbox):
    def seen_by_bo():
        row = lineage.of_row(inbox.catalog, inbox.office.identity("bo"), "invoices", "A1").to_json()
        return inbox.office.json("table", "rows", "invoices", "--as", "bo"), inbox.pending("bo"), row

    inbox.run({"a.csv": csv(A1=1, A2=2, A3=3)})
    before = seen_by_bo()
    report = inbox.run({"hr/b.csv": csv(A1=100, A2="2.00", A3=300, A4="x")})
    assert (report["rows"], report["review"]) == (1, 3)
    assert seen_by_bo() == before
    assert inbox.totals("ana") == {"A2": 2}
    rejected, first, third = inbox.pending("ana")
    assert (first["values"]["total"], [each["values"]["total"] for each in first["rivals"]]) == (100, [1])
    for item in (rejected, first):
        with pytest.raises(NotFoundError):
            inbox.decide(item, "drop", "bo")
    assert "says" in inbox.office.run("review").out

    inbox.decide(first, "accept", "ana")
    inbox.decide(third, "drop", "ana")
    assert inbox.totals("ana") == {"A1": 100, "A2": 2, "A3": 3}
    assert seen_by_bo() == before

    inbox.run({"a.csv": csv(A1=5)})
    assert "A1" not in inbox.totals("ana")
    inbox.deliver({"hr/b.csv": None})
    assert (inbox.totals("ana"), inbox.pending()) == ({"A1": 5}, [])


def test_wrong_commands_get_one_line(inbox):
    for arguments in (["accept"], ["accept", "r0"], ["approve", "c0"], ["correct", "r0", "x"], ["mend", "r0"]):
        outcome = inbox.office.run("review", *arguments)
        assert (outcome.status, outcome.err.count("\n")) == (2, 1)
    assert "did you mean 'invoices'" in inbox.office.run("table", "rows", "invoice").err
