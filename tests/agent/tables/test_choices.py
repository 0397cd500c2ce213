"""What a reviewer can choose, what they are told first, and what they can take back."""

import pytest

from ragtrail.common.errors import GateError, NotFoundError, UsageError
from tests.agent.tables.inbox import Inbox, csv


@pytest.fixture
def inbox(office):
    office.source(rules=[{"path": "hr/**", "readers": ["group:hr"], "optional": True}])
    made = Inbox(office)
    made.declare({"total": {"type": "number", "maximum": 5000}}, reviewers=["user:bo"])
    return made


def test_any_side_of_a_conflict_can_be_chosen_and_only_readers_of_both_learn_of_it(inbox):
    inbox.run({"a.csv": csv(A1=1), "hr/b.csv": csv(A1=2), "hr/c.csv": csv(A1=3), "hr/d.csv": csv(A1=3)})
    (item,) = inbox.pending("ana")
    sides = {each["passage"]["document"]: each for each in (item, *item["rivals"], *item["allies"])}
    assert len(sides) == 4 and all(each["written"]["total"] in each["passage"]["text"] for each in sides.values())
    assert sides["docs/a.csv"]["id"] in inbox.office.run("review").out

    inbox.decide(sides["docs/a.csv"], "accept", "ana")
    assert (inbox.totals("ana"), inbox.pending("ana"), inbox.decisions("bo")) == ({"A1": 1}, [], [])
    (made,) = inbox.decisions("ana")
    assert (made["action"], made["reviewer"]) == ("prefer", "ana")
    for stale, action, user in ((sides["docs/hr/b.csv"], "accept", "ana"), (made, "undo", "bo")):
        with pytest.raises(NotFoundError):
            inbox.decide(stale, action, user, confirm=True)
    inbox.decide(made, "undo", "ana", confirm=True)
    assert inbox.pending("ana") == [item]


def test_values_that_are_right_are_kept_and_undoing_brings_each_record_back_as_it_was_read(inbox):
    lines = ["number,supplier,due,total", "A1,kim@example.com,03/04/2026,1,200.50", "A2,,25/04/2026,9000", "A3,,,x"]
    inbox.run({"a.csv": "\n".join(lines)})
    comma, large, wrong = before = inbox.pending()
    assert [each["may_keep"] for each in before] == [["supplier", "total"], ["total"], []]
    for item, options, fault in (
        (comma, {"total": "1200.50", "due": "2026-04-03"}, "'supplier' may be in the wrong column"),
        (large, {"total": "9000"}, "above the maximum"),
        (wrong, {"keep": ["total"]}, "cannot be kept"),
    ):
        with pytest.raises(UsageError, match=fault):
            inbox.decide(item, "correct", **options)
    inbox.office.json("review", "correct", comma["id"], "total=1200.50", "due=3 April 2026", "--keep", "supplier")
    inbox.decide(large, "correct", "bo", keep=["total"])
    inbox.decide(wrong, "drop")

    inbox.run({"a.csv": "\n".join([*lines, "A4,,,4"])})
    first, second, _ = inbox.rows(reveal=True)
    assert (first["display"]["supplier"], first["written"]["total"]) == ("kim@example.com", "1")
    assert (first["corrected"], first["confirmed"]) == (["total", "due"], ["supplier"])
    assert (second["values"]["total"], second["reviewed"]) == (9000, {"user": "bo"})
    assert "total: 1 → 1200.5" in inbox.office.run("review", "decisions").out
    assert [each["action"] for each in inbox.decisions()] == ["drop", "correct", "correct"]

    for each in inbox.decisions():
        inbox.decide(each, "undo", confirm=True)
    shown = [[(each["id"], each["values"], each["faults"]) for each in items] for items in (before, inbox.pending())]
    assert (shown[0], inbox.totals(), inbox.decisions()) == (shown[1], {"A4": 4}, [])
    assert [each.kind for each in inbox.office.client(None).audit_log().records].count("review undone") == 3


def test_a_decision_that_takes_a_good_row_out_says_so_and_waits_for_a_yes(inbox):
    inbox.run({"a.csv": csv(A1=1), "b.csv": csv(A1="x")})
    before = inbox.rows(), inbox.pending()
    (item,) = before[1]
    with pytest.raises(GateError, match="take a row out"):
        inbox.decide(item, "accept")
    refused = inbox.office.run("review", "correct", item["id"], "total=2")
    assert refused.status == 1 and "Would leave invoices: number: A1 · total: 1" in refused.out
    assert (inbox.rows(), inbox.pending(), inbox.decisions()) == (*before, [])

    assert inbox.decide(item, "correct", total="1")["takes_out"] == []
    inbox.decide(inbox.decisions()[0], "undo")
    (lost,) = inbox.office.json("review", "correct", item["id"], "total=2", "--yes")["takes_out"]
    assert (lost["document"], inbox.totals()) == ("docs/a.csv", {})
    inbox.office.json("review", "undo", inbox.decisions()[0]["id"])
    assert (inbox.rows(), inbox.pending()) == before


def test_a_hidden_value_can_be_moved_to_its_column(inbox):
    inbox.declare({"note": {"required": False}})
    inbox.run({"a.csv": "number,total,note,supplier\nA1,1,kim@example.com,,late\n"})
    (item,) = inbox.pending()
    inbox.decide(item, "correct", keep=["total"], note="", supplier=item["written"]["note"])
    assert inbox.rows(reveal=True)[0]["display"]["supplier"] == "kim@example.com"
