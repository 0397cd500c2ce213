"""A decision stays with its record, wherever that goes, and applies to nothing else."""

import json

import pytest

from agent.tables.querying import query
from ragtrail.common.errors import NotFoundError, UsageError
from tests.agent.tables.inbox import Inbox, csv
from tests.scripted_model import ScriptedModel

FAULTY = "number,supplier,total\nA1,,x\nA2,,y\nA3,,3\n"
DECIDED = {"A1": 1, "A3": 3}


@pytest.fixture
def inbox(office):
    office.source(rules=[{"path": "hr/**", "readers": ["group:hr"], "optional": True}])
    return Inbox(office)


def item(inbox, number, user=None):
    (found,) = (each for each in inbox.pending(user) if each["values"]["number"] == number)
    return found


def decided(inbox, name="a.csv"):
    inbox.run({name: FAULTY})
    inbox.decide(item(inbox, "A1"), "correct", total="1", supplier="Maria Gonzalez")
    inbox.decide(item(inbox, "A2"), "drop")


def waiting(inbox, user=None):
    return sorted((each["document"], each["values"]["number"]) for each in inbox.pending(user))


@pytest.mark.parametrize(
    "steps",
    [
        pytest.param([{"a.csv": None, "b.csv": FAULTY}], id="renamed"),
        pytest.param([{"a.csv": None, "hr/b.csv": FAULTY}], id="moved to fewer readers"),
        pytest.param([{"a.csv": None, "b.csv": FAULTY.replace("total\n", "total\nTotal,,9\n")}], id="and edited"),
        pytest.param([{"a.csv": None}, {"b.csv": FAULTY}], id="gone for a while"),
        pytest.param([{"b.csv": FAULTY}, {"a.csv": None}], id="copied and then deleted"),
        pytest.param([{"a.csv": csv(), "b.csv": FAULTY}], id="replaced by a new file"),
        pytest.param([{"a.csv": None, "b.csv": FAULTY}, {"a.csv": FAULTY, "b.csv": None}], id="and back"),
    ],
)
def test_corrections_and_drops_follow_their_file(inbox, steps):
    decided(inbox)
    for files in steps:
        inbox.run(files)
    assert (inbox.totals(), inbox.pending()) == (DECIDED, [])
    assert inbox.rows()[0]["display"]["supplier"] == "Maria Gonzalez"


def test_a_renamed_file_of_mostly_dropped_records_stops_nothing(inbox):
    text = csv(**{f"A{number}": "x" if number < 6 else 1 for number in range(10)})
    inbox.run({"a.csv": text}, force=True)
    for each in inbox.pending():
        inbox.decide(each, "drop")
    report = inbox.run({"a.csv": None, "b.csv": text})
    assert (report["error"], report["rows"], report["review"]) == (None, 4, 0)


def test_a_stopped_hand_off_keeps_decisions_for_the_one_that_takes_effect(inbox):
    decided(inbox)
    assert inbox.run({"a.csv": None, "b.csv": FAULTY + "".join(f"B{each},,x\n" for each in range(10))})["error"]
    inbox.run({"b.csv": None, "c.csv": FAULTY})
    assert (inbox.totals(), inbox.pending()) == (DECIDED, [])


def test_decisions_follow_a_file_into_the_tables_new_source_but_not_into_another_tenant(inbox):
    office = inbox.office
    decided(inbox)
    office.config["tenants"]["globex"] = {"users": {"ana": {}}}
    office.source("abroad", tenant="globex")
    office.write("abroad/a.csv", FAULTY)
    inbox.declare(source="abroad")
    assert [(each["rows"], each["review"]) for each in office.sync("abroad")["tables"]] == [(1, 2)]

    office.source("archive", pii={"patterns": {"MARK": "y"}})
    (office.home / "docs/a.csv").rename(office.home / "archive/old.csv")
    inbox.declare(source="archive")
    office.sync("archive")
    assert (inbox.totals(), inbox.pending()) == (DECIDED, [])


def test_a_decision_reaches_neither_a_copy_nor_a_changed_record_nor_more_readers(inbox):
    inbox.run({"public.csv": FAULTY.replace("A2,,y\n", "")})
    inbox.run({"hr/a.csv": FAULTY})
    for each in inbox.pending():
        if each["document"] == "docs/hr/a.csv":
            inbox.decide(each, "correct", total="77")
    inbox.run({"hr/copy.csv": FAULTY + "A4,,4\n"})
    assert waiting(inbox) == [("docs/hr/copy.csv", "A1"), ("docs/hr/copy.csv", "A2"), ("docs/public.csv", "A1")]

    changed = FAULTY.replace("x", "z").replace("y\n", "z\n")
    public = "number,supplier,total\nB1,,1\nB2,,2\nA1,,x\nA2,,y\n"
    inbox.run(
        {"hr/a.csv": None, "hr/b.csv": changed, "hr/copy.csv": FAULTY + "A5,,5\n", "public.csv": public}, force=True
    )
    assert 77 not in inbox.totals().values() and len(waiting(inbox)) == 6


def test_a_decision_lapses_when_what_the_record_takes_from_its_wrapper_changes(inbox):
    def wrapped(supplier, page):
        return {"b.json": json.dumps({"page": page, "supplier": supplier, "data": [{"number": "A1", "total": 10}]})}

    inbox.run({"a.csv": csv(A1=1)})
    inbox.run(wrapped("paper mill", 1))
    inbox.decide(item(inbox, "A1"), "accept")
    assert inbox.run(wrapped("paper mill", 2))["review"] == 0
    assert inbox.run(wrapped("ink works", 2))["review"] == 1


def test_a_settled_conflict_stays_settled_when_either_file_is_renamed(inbox):
    inbox.run({"a.csv": csv(A1=1, A2=2)})
    inbox.run({"b.csv": csv(A1=10, A2=20)})
    inbox.decide(item(inbox, "A1"), "accept")
    inbox.decide(item(inbox, "A2"), "drop")
    for files in ({"b.csv": None, "d.csv": csv(A1=10, A2=20)}, {"a.csv": None, "c.csv": csv(A1=1, A2=2)}):
        inbox.run(files)
        assert (inbox.totals(), inbox.pending()) == ({"A1": 10, "A2": 2}, [])


def test_a_decision_on_prose_follows_its_file_and_its_own_record(inbox):
    letter = "Invoice A1 is for a lot, and invoice A2 for a little."
    records = [{"number": "A1", "total": "a lot"}, {"number": "A2", "total": "a little"}]

    def reading(request):
        again = [each for each in records if f'"{each["number"]}"' in request["messages"][-1]["content"]]
        return {"records": again or records}

    with ScriptedModel(always=reading) as model:
        inbox.office.configure(llm=model.settings())
        inbox.run({"a.txt": letter})
        inbox.decide(item(inbox, "A2"), "correct", total="2")
        records.reverse()
        inbox.run({"a.txt": None, "b.txt": letter})
    assert (inbox.totals(), waiting(inbox)) == ({"A2": 2}, [("docs/b.txt", "A1")])


def test_a_correction_cannot_bring_an_erased_person_back(inbox):
    inbox.run({"a.csv": FAULTY})
    inbox.office.json("erase", "--subject", "Maria Gonzalez", "--yes")
    with pytest.raises(UsageError, match="erased"):
        inbox.decide(item(inbox, "A1"), "correct", total="1", supplier="GONZALEZ, Maria")
    assert inbox.totals() == {"A3": 3}


@pytest.mark.parametrize("action", ["accept", "drop"])
@pytest.mark.parametrize("change", [{"a.csv": csv(A1=2)}, {"a.csv": csv(A1=2), "c.csv": csv(A1=1)}])
def test_a_conflict_that_has_changed_since_it_was_listed_cannot_be_decided(inbox, action, change):
    inbox.run({"a.csv": csv(A1=1)})
    inbox.run({"b.csv": csv(A1=10)})
    stale = item(inbox, "A1")
    inbox.run(change)
    inbox.run({"b.csv": csv(A1=10, A2=5)})
    assert item(inbox, "A1")["document"] == stale["document"]
    with pytest.raises(NotFoundError, match="has changed"):
        inbox.decide(stale, action)
    listed = item(inbox, "A1")
    inbox.run({"other.csv": csv(B1=1)})
    inbox.decide(listed, "accept")
    assert inbox.totals()["A1"] == 10


def test_a_second_decision_on_one_card_overrules_no_rival_that_the_first_brought_up(inbox):
    inbox.run({"a.csv": csv(A1=1)})
    inbox.run({"b.csv": csv(A1="x")})
    card = item(inbox, "A1")
    inbox.decide(card, "correct", confirm=True, total="5")
    with pytest.raises(NotFoundError, match="has changed"):
        inbox.decide(card, "correct", total="5")
    assert item(inbox, "A1")["kind"] == "conflict"


def test_a_card_covers_only_the_rivals_that_its_viewer_saw(inbox):
    inbox.run({"a.csv": csv(A1=1), "hr/a.csv": csv(A1=2)})
    inbox.run({"b.csv": csv(A1=10)})
    with pytest.raises(NotFoundError, match="has changed"):
        inbox.decide(item(inbox, "A1", "bo"), "accept", "ana")


CURRENCY_CASES = [
    ("x,USD", {"total": "€500"}, "currency=EUR"),
    ("x,USD", {"total": "€500", "currency": "EUR"}, (500, "EUR")),
    ("x,USD", {"total": "$500"}, (500, "USD")),
    ("x,USD", {"total": "500"}, (500, "USD")),
    ("x,", {"total": "€500"}, (500, "EUR")),
    ("x,", {"total": "€500", "currency": "USD"}, "currency=EUR"),
    ("€1.200,", {"total": "1200"}, (1200, "EUR")),
    ("€1.200,", {"total": "£1200"}, (1200, "GBP")),
    ("€1.200,", {"total": "$1200"}, (1200, None)),
    ("€1.200,", {"total": "1200", "currency": "CHF"}, (1200, "CHF")),
    ("about 12 EUR?,", {"total": "12"}, (12, "EUR")),
    ("try again,", {"total": "12"}, (12, None)),
    ("€1.200,USD", {"total": "1200"}, "currency=EUR"),
    ("€5,USD", {"total": "$5"}, (5, "USD")),
    ("€5,USD", {"currency": "USD"}, (5, "USD")),
]


def test_a_corrected_amount_keeps_its_currency_or_is_refused(inbox):
    inbox.declare({"currency": {"required": False}})
    text = "number,total,currency\n" + "".join(f"A{at},{case[0]}\n" for at, case in enumerate(CURRENCY_CASES))
    inbox.run({"a.csv": text}, force=True)
    wanted = {}
    for at, (_, typed, outcome) in enumerate(CURRENCY_CASES):
        if isinstance(outcome, str):
            with pytest.raises(UsageError, match=outcome):
                inbox.decide(item(inbox, f"A{at}"), "correct", **typed)
        else:
            inbox.decide(item(inbox, f"A{at}"), "correct", **typed)
            wanted[f"A{at}"] = outcome
    for files in ({}, {"a.csv": None, "b.csv": text}):
        inbox.run(files)
        rows = (row["values"] for row in inbox.rows())
        assert {row["number"]: (row["total"], row["currency"]) for row in rows} == wanted


def test_a_currency_in_the_header_mends_a_required_one(inbox):
    inbox.declare({"currency": {}})
    inbox.run({"a.csv": "number,Total (EUR)\nA1,x\n"})
    inbox.decide(item(inbox, "A1"), "correct", total="5")
    assert inbox.rows()[0]["values"]["currency"] == "EUR"


@pytest.mark.parametrize("fields", [{}, {"currency": {"required": False}}])
def test_no_sum_adds_up_amounts_that_a_correction_put_in_different_currencies(inbox, fields):
    def total(*numbers):
        where = [{"field": "number", "op": "!=", "value": each} for each in {"A1", "A2", "A3"} - set(numbers)]
        asked = query.TableQuery(table="invoices", where=where, aggregates=[{"function": "sum", "field": "total"}])
        return [row["sum_total"] for row in query.run(inbox.catalog, inbox.office.identity(), asked)[0]["rows"]]

    inbox.declare(fields)
    inbox.run({"a.csv": csv(A1="$1", A2="$x", A3="kr x")})
    inbox.decide(item(inbox, "A2"), "correct", total="¥20")
    inbox.decide(item(inbox, "A3"), "correct", total="$300")
    assert total("A1", "A3") == [301]
    with pytest.raises(UsageError, match="several currencies"):
        total("A1", "A2")


def mentioning(inbox):
    """A correction, a drop and a settled conflict, all of records that hold one mail address."""
    inbox.office.source(pii={"keep": ["EMAIL_ADDRESS"]})
    text = "number,supplier,total\nA1,kim@example.com,x\nA2,kim@example.com,y\nA3,kim@example.com,3\n"
    inbox.run({"a.csv": text})
    inbox.run({"b.csv": "number,supplier,total\nA3,kim@example.com,30\n"})
    inbox.decide(item(inbox, "A1"), "correct", total="1")
    inbox.decide(item(inbox, "A2"), "drop")
    inbox.decide(item(inbox, "A3"), "accept")
    return text


def test_decisions_outlast_a_stricter_and_a_looser_policy(inbox):
    mentioning(inbox)
    for policy, in_the_clear in (({}, False), ({"keep": "all"}, True)):
        inbox.office.source(pii=policy)
        inbox.office.sync()
        assert (inbox.totals(), inbox.pending()) == ({"A1": 1, "A3": 30}, [])
        assert ("kim@" in str(inbox.rows())) == in_the_clear


def test_decisions_outlast_the_erasure_of_someone_whom_their_records_mention(inbox):
    text = mentioning(inbox)
    inbox.office.json("erase", "--subject", "kim@example.com", "--yes")
    inbox.run({"a.csv": text.replace("total\n", "total\nA0,,0\n")})
    assert (inbox.totals(), inbox.pending()) == ({"A0": 0, "A1": 1, "A3": 30}, [])
    assert not inbox.office.files_holding("kim@")
