"""From a change of a document to its owner's list and its askers' notices."""

import pytest

from catalog.audit import answers
from governance.impact import comparing, due
from governance.impact.statements import Revision, Statement

TRAVEL = (
    "# Travel\n\n| City | Hotel |\n| --- | --- |\n| London | {} |\n| Paris | {} |\n\n## Taxis\n\nTaxis need a receipt."
)


@pytest.fixture
def desk(office):
    """ana owns docs, and may not read the source `board`; dee is an admin."""
    office.config["tenants"]["acme"]["users"]["dee"] = {"roles": ["admin"]}
    office.source("board", owner="cy", readers=["user:cy", "user:bo"])
    office.write("docs/travel.md", TRAVEL.format(200, 180))
    office.write("docs/desks.md", "# Desks\n\nDesks are booked by the day.")
    office.sync()
    return office


def tell(office, user, text="City: London; Hotel: 200 [1]", hits=None, question="What may a hotel in London cost?"):
    identity = office.identity(user)
    hits = hits or office.base.searcher.search(identity, "hotel London", 1)
    seen = [answers.Seen(*hit.place, 1.0, number) for number, hit in enumerate(hits, 1)]
    return answers.record(office.catalog, identity, answers.Record("answered", question, text, seen, (), "quoter"))


def edit(office, london, paris=180, name="docs/travel.md"):
    office.write(name, TRAVEL.format(london, paris))
    office.sync()


def notices(office, user="bo"):
    return [(each["kind"], each["answer"], each["new"]) for each in office.json("notices", "--as", user)["notices"]]


def test_an_edit_reaches_the_owner_and_the_asker_and_only_when_it_touches_what_was_told(desk):
    earlier, answer = tell(desk, "bo"), tell(desk, "bo")
    edit(desk, 200, paris=190)
    report = desk.json("impact", "docs/travel.md", "--as", "ana")
    assert (report["cited_by"], report["out_of_date"], notices(desk)) == (2, 0, [])
    assert desk.json("audit", "--out-of-date")["answers"] == []
    assert [each["answers"] for each in desk.json("lineage", "docs/travel.md", "--as", "ana")["versions"]] == [0, 2]

    edit(desk, 220)
    entry = desk.json("impact", "docs/travel.md", "--as", "ana")["answers"][0]
    assert [entry[key] for key in ("id", "user", "verdict", "told")] == [
        answer,
        "bo",
        "wrong",
        "City: London; Hotel: 200",
    ]
    (change,) = desk.client("ana").outdated().changes
    assert [(each.id, each.notified) for each in change.answers] == [(answer, True), (earlier, False)]
    assert notices(desk) == [("changed", answer, "City: London; Hotel: 220")]
    assert "You were told: City: London; Hotel: 200" in desk.run("notices", "--as", "bo", "--mark-seen").out
    for user in ("dee", "bo"):
        assert desk.client(user).outdated().total == 0
        assert desk.client(user).outdated_answers(change.id).answers == []
    assert desk.json("impact", "docs/travel.md", "--as", "dee")["answers"] == []
    marked = [desk.client(user).mark_changes_read([change.id]).answers for user in ("cy", "ana")]
    assert (marked, desk.client("ana").outdated().total) == ([0, 2], 0)

    edit(desk, 220, paris=150)
    assert (notices(desk), desk.client("ana").outdated().total) == ([], 0)
    edit(desk, 240)
    assert (notices(desk), desk.client("ana").outdated().total) == (
        [("changed", answer, "City: London; Hotel: 240")],
        1,
    )
    desk.json("notices", "--as", "bo", "--mark-seen")
    edit(desk, 200)
    assert notices(desk) == [("restored", answer, "City: London; Hotel: 200")]
    assert desk.client("ana").outdated(with_read=True).total == 0 and desk.json("verify")["ok"]


def test_a_row_of_a_wide_table_stands_when_an_edit_of_another_row_moves_the_cuts(office):
    def write(remark, value=129):
        rows = [["Model", *(f"c{at}" for at in range(44))], ["Heron", *range(100, 129), value, *range(130, 144)]]
        rows.append(["Osprey", remark, *range(201, 244)])
        office.write("docs/models.csv", "\n".join(",".join(map(str, row)) for row in rows))
        office.sync()

    write(200)
    hits = [each for each in office.base.searcher.search(office.identity("bo"), "Heron", 9) if "129" in each.text]
    answer = tell(office, "bo", "; ".join(["Model: Heron", *(f"c{at}: {100 + at}" for at in range(15, 30))]), hits)
    write("to be measured again " * 30)
    assert notices(office) == []
    write("to be measured again " * 30, value=999)
    [(kind, told, new)] = notices(office)
    assert (kind, told) == ("changed", answer) and "c29: 999" in new


@pytest.mark.parametrize(
    ("covered", "neutral", "opposite", "item"),
    [
        ("Covered 2024", "Notice No. 12", "Not covered 2025", "Dental implants up to 500 euros"),
        ("Covered\n\n### Teeth", "What we pay for\n\n### Teeth", "Exclusions\n\n### Teeth", "Dental implants"),
        ("报销范围", "不同岗位的报销项目", "不予报销", "种植牙费用"),
    ],
)
def test_a_heading_makes_an_item_wrong_only_by_reversing_it(office, covered, neutral, opposite, item):
    def write(heading):
        office.write("docs/plan.md", f"# Plan\n\n## {heading}\n\n- {item}")
        office.sync()

    write(covered)
    hits = office.base.searcher.search(office.identity("bo"), item, 1)
    answer = tell(office, "bo", f"{hits[0].heading}:\n- {item} [1]", hits, question=item)
    write(neutral)
    assert notices(office) == []
    write(opposite)
    headings = opposite.replace("\n\n### ", " > ")
    assert notices(office) == [("changed", answer, f"Plan > {headings}\n- {item}")]
    assert office.json("impact", "docs/plan.md")["answers"][0]["verdict"] == "wrong"


def test_rows_that_share_their_first_cell_are_not_taken_for_parts_of_one():
    def rows(*prices):
        return [Statement(f"City: Paris; Kind: {kind}; Limit: {price}", is_row=True) for kind, price in prices]

    old, new = rows(("hotel", 180), ("meals", 50)), rows(("hotel", 50), ("meals", 180))
    assert Revision(old, new).successor(old[0]) in new


def test_a_rename_is_no_change_and_later_edits_still_reach_the_asker(desk):
    answer = tell(desk, "bo")
    (desk.home / "docs/travel.md").unlink()
    edit(desk, 200, name="docs/trips.md")
    assert (notices(desk), desk.json("impact")["answers"]) == ([], [])
    edit(desk, 220, name="docs/trips.md")
    assert notices(desk) == [("changed", answer, "City: London; Hotel: 220")]
    (desk.home / "docs/trips.md").unlink()
    desk.sync()
    assert notices(desk) == [("changed", answer, None)]
    assert [(each.verdict, each.reason) for each in desk.client("ana").outdated().changes] == [("old", "deleted")]


def test_nobody_learns_of_a_document_that_they_may_not_read(desk):
    desk.write("board/plan.md", "# Plan\n\nThe London office closes under the plan Kingfisher.")
    desk.sync("board")
    hits = [desk.base.searcher.search(desk.identity("bo"), words, 1)[0] for words in ("hotel London", "Kingfisher")]
    answer = tell(desk, "bo", "City: London; Hotel: 200 [1] It closes under the plan Kingfisher. [2]", hits)
    desk.write("board/plan.md", "# Plan\n\nThe London office stays under the plan Kingfisher.")
    desk.sync("board")
    assert desk.json("impact", "--as", "ana")["answers"] == []
    edit(desk, 220)
    for shown in (desk.client("ana").outdated(), desk.client("ana").recent_impact()):
        assert answer in (text := shown.model_dump_json()) and "Kingfisher" not in text and "board" not in text

    desk.source("board", readers=["user:cy"])
    (notice,) = desk.client("bo").notices().notices
    assert (notice.old, notice.new) == (None, "City: London; Hotel: 220")
    desk.source("docs", readers=["user:ana"])
    assert notices(desk) == []


def test_a_copy_that_the_readers_may_not_read_does_not_count(desk):
    answer = tell(desk, "dee")
    desk.write("board/copy.md", TRAVEL.format(200, 180))
    desk.sync("board")
    desk.client("ana").retire_document("docs/travel.md")
    assert notices(desk, "dee") == [("changed", answer, None)]


def test_work_follows_the_change_and_covers_what_a_killed_sync_or_a_slow_answer_left(desk, monkeypatch):
    hits, compared, original = desk.base.searcher.search(desk.identity("bo"), "hotel London", 1), [], None
    tell(desk, "bo", "Desks are booked by the day. [1]", desk.base.searcher.search(desk.identity("bo"), "desks", 1))
    first = tell(desk, "cy")
    with monkeypatch.context() as killed:
        killed.setattr(due, "catch_up", lambda _: None)
        edit(desk, 220)
    assert [each["id"] for each in desk.json("impact")["answers"]] == [first]

    original = comparing.Comparison.__init__
    monkeypatch.setattr(
        comparing.Comparison, "__init__", lambda *given: compared.append(given[-1].name) or original(*given)
    )
    monkeypatch.setattr(due, "_TO_COMMIT", due._TO_COMMIT * 0)
    desk.sync()
    assert compared == []
    slow = tell(desk, "bo", hits=hits)
    desk.sync()
    assert compared == ["docs/travel.md"] and [each[1] for each in notices(desk)] == [slow]


@pytest.mark.parametrize("erased", [("--user", "bo"), ("--document", "docs/travel.md")])
def test_an_erasure_takes_the_notices_along(desk, erased):
    tell(desk, "bo")
    edit(desk, 220)
    desk.json("erase", *erased, "--yes")
    assert notices(desk) == [] and desk.json("verify")["ok"]
    assert "London cost" not in desk.client("ana").outdated().model_dump_json()
