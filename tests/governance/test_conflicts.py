from importlib import import_module

import pytest
import sqlalchemy as sa
from alembic.migration import MigrationContext
from alembic.operations import Operations

from agent.conflicts.comparing import Comparer
from catalog.settings.models import Models
from inference import runtime
from ragtrail.common.errors import ForbiddenError, NotFoundError

LEAVE = "# Leave\n\nEmployees get 22 days of annual leave each year. Sick leave needs a doctor's note.\n"
PARKING = "\n## Parking\n\nBicycles are kept in the basement.\n"
MEMO = "# Welcome memo\n\nAll staff are entitled to 27 days of annual leave per year.\n"
QUESTION = "How many days of annual leave do employees get?"


@pytest.fixture
def office(office):
    runtime.prepare(Models().judge, "entail")
    office.source(rules=[{"path": "hr/**", "readers": ["group:hr", "user:cy"]}])
    office.write("docs/leave.md", LEAVE + PARKING)
    office.write("docs/hr/memo.md", MEMO)
    office.sync()
    return office


def only(office, user=None, **options):
    (conflict,) = office.client(user).conflicts(**options).conflicts
    return conflict


def supersede(office, document="docs/leave.md", user="ana"):
    conflict = only(office)
    office.client(user).supersede(
        conflict.id, next(each.side for each in conflict.passages if each.document == document)
    )
    return conflict.id


def found_text(office):
    return " ".join(hit["text"] for hit in office.search("annual leave days, sick note"))


def test_a_pair_is_known_only_to_those_who_may_read_both(office):
    for _ in ("before the comparison", "after it"):
        answer = office.ask(QUESTION, "ana")
        assert answer["answer"].count("says otherwise") == 1
        assert {each["document"] for each in answer["citations"]} == {"docs/leave.md", "docs/hr/memo.md"}
        assert "otherwise" not in (answer := office.ask(QUESTION, "bo"))["answer"]
        assert "22 days" in answer["answer"]
        assert "memo" not in str(answer)
        (conflict,) = office.json("conflicts", "--as", "ana")["conflicts"]
    assert sorted("27" in each["statement"] for each in conflict["passages"]) == [False, True]
    assert office.json("conflicts", "--as", "bo") == {"conflicts": [], "total": 0, "uncompared": 0}
    with pytest.raises(NotFoundError):
        office.client("bo").dismiss_conflict(conflict["id"])
    with pytest.raises(ForbiddenError):
        office.client("cy").supersede(conflict["id"], 1)


def test_a_superseded_statement_stays_out_through_edits_and_a_rename_until_that_is_undone(office):
    conflict = supersede(office)
    assert "22" not in found_text(office)
    assert "doctor" in found_text(office)
    answer = office.ask(QUESTION, "ana")["answer"]
    assert "27 days" in answer
    assert "otherwise" not in answer
    path = office.write("docs/leave.md", LEAVE.replace("\n\n", "\n\nRead this first. ") + PARKING)
    office.sync()
    path.rename(path.with_name("time-off.md"))
    office.sync()
    assert "22" not in found_text(office)
    assert office.client().conflicts().total == 0
    assert [each.statement[:16] for each in only(office, decided=True).passages if each.superseded] == [
        "Employees get 22"
    ]
    assert office.run("conflicts", "undo", conflict, "--as", "ana").status == 0
    assert "22" in found_text(office)
    assert only(office).id == conflict
    assert office.json("verify")["ok"]


def test_a_dismissal_lasts_until_a_statement_changes_and_only_changed_passages_are_compared(office, monkeypatch):
    assert office.run("conflicts", "dismiss", only(office).id).status == 0
    compared, conflicts = [], Comparer.conflicts
    monkeypatch.setattr(Comparer, "conflicts", lambda *given: compared.append(given[1].text) or conflicts(*given))
    office.write("docs/leave.md", LEAVE + PARKING.replace("basement", "yard"))
    office.sync()
    assert office.client().conflicts().total == 0
    assert ["yard" in each for each in compared] == [True]
    office.write("docs/hr/memo.md", "Hello.\n\n" + MEMO)
    office.sync()
    assert "otherwise" not in office.ask(QUESTION, "ana")["answer"]
    office.write("docs/hr/memo.md", MEMO.replace("27", "28"))
    office.sync()
    assert only(office).state == "open"
    office.write("docs/hr/memo.md", MEMO.replace("27", "22"))
    office.sync()
    assert office.client().conflicts().total == 0


def test_a_decision_can_be_undone_after_the_other_side_is_erased(office):
    conflict = supersede(office)
    office.json("erase", "--document", "docs/hr/memo.md", "--yes")
    assert [each.document for each in only(office, "ana", decided=True).passages] == ["docs/leave.md"]
    office.client("ana").reopen_conflict(conflict)
    assert "22" in found_text(office)
    assert office.client().conflicts().total == 0


def test_an_upgrade_to_the_judge_compares_everything_again_and_keeps_decisions(office):
    office.client().dismiss_conflict(only(office).id)
    with office.catalog.write() as db, Operations.context(MigrationContext.configure(db)):
        db.execute(sa.text("UPDATE conflicts SET difference = 'role'"))
        import_module("catalog.migrations.versions.0022_judged_conflicts").upgrade()
    assert office.client().conflicts(wait=False).uncompared == 2
    assert office.client().conflicts().total == 0
    assert only(office, decided=True).difference == "other"


def test_a_memo_conflicts_with_each_copy_of_a_file(office):
    office.write("docs/hr/memo.md", "Welcome.")
    office.write("docs/hr/leave.md", LEAVE + PARKING)
    office.sync()
    assert office.client().conflicts().total == 0
    office.write("docs/memo.md", MEMO)
    office.sync()
    assert (office.client("bo").conflicts().total, office.client().conflicts().total) == (1, 2)


def test_a_plainer_clash_with_a_forbidden_document_takes_no_note_away(office):
    office.write("docs/hr/memo.md", LEAVE.replace("22", "30").replace("# Leave", "# Plans"))
    office.write("docs/memo.md", "# Memo\n\nEmployees get 27 days of annual leave a year.\n")
    office.sync()
    answer = office.ask(QUESTION, "bo")["answer"]
    assert "Note:" in answer and "hr/" not in answer


def test_an_edition_is_named_once(office):
    office.write("docs/hr/memo.md", "Welcome.")
    office.write("docs/leave.md", LEAVE.replace("# Leave", "# Leave 2020"))
    office.write("docs/leave-new.md", LEAVE.replace("# Leave", "# Leave 2021").replace("22", "27"))
    office.sync()
    assert only(office).difference == "figure"
    answer = office.ask(QUESTION)["answer"]
    assert answer.count("Note:") == answer.count("an earlier edition differs") == 1


def test_an_answer_compares_a_passage_without_conflicts_once_until_a_document_changes(office, monkeypatch):
    compared, clashes = [], Comparer.plain_clashes
    monkeypatch.setattr(Comparer, "plain_clashes", lambda *given: compared.append(given[1].text) or clashes(*given))
    office.write("docs/hr/memo.md", "Welcome.")
    office.sync()
    for user in ("bo", "ana"):
        assert "otherwise" not in office.ask(QUESTION, user)["answer"]
    assert len(compared) == 1
    office.write("docs/hr/memo.md", MEMO)
    office.sync()
    assert "otherwise" not in office.ask(QUESTION, "bo")["answer"]
    assert "otherwise" in office.ask(QUESTION, "ana")["answer"]


def test_an_answer_does_not_fetch_the_judge(office, monkeypatch):
    monkeypatch.setattr(runtime, "is_prepared", lambda *_: False)
    assert "otherwise" not in office.ask(QUESTION, "ana")["answer"]
    assert only(office).state == "open"
    assert "otherwise" in office.ask(QUESTION, "ana")["answer"]


def test_a_row_of_a_table_conflicts_with_prose_and_can_be_superseded(office):
    rows = ["| Benefit | Amount |", "| --- | --- |", "| Annual leave | 27 days |", "| Gym | $40 a month |"]
    office.write("docs/hr/memo.md", "# Benefits\n\n" + "\n".join(rows))
    office.sync()
    assert rows[2] in [each.statement for each in only(office).passages]
    supersede(office, "docs/hr/memo.md")
    assert "27" not in found_text(office)
    (left,) = (
        each for each in office.base.searcher.search(office.base.access.operator("acme"), "gym") if "Gym" in each.text
    )
    assert (left.context, left.text) == ("\n".join(rows[:2]), rows[3])
