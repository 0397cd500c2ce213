import csv
import json
from dataclasses import replace

import pytest
from python_calamine import CalamineWorkbook

from catalog.audit import answers
from catalog.schema.base import now
from governance.audit import listing
from governance.audit.answers import audit


@pytest.fixture(scope="module")
def asked(open_office):
    with open_office() as office:
        office.source(rules=[{"path": "pay/**", "readers": ["group:hr"]}])
        office.write("docs/leave.md", "Ingrid Solvang approves all leave.")
        office.write("docs/pay/bonus.md", "The yearly bonus is seven percent of salary.")
        office.sync()
        office.leave = office.ask("Does Ingrid Solvang approve leave?", "bo")["id"]
        office.bonus = office.ask("How large is the yearly bonus?", "ana")["id"]
        refusal = answers.Record("refused", '=HYPERLINK("x") 100%', "年假", [], [], "other", session="s1")
        office.formula = answers.record(office.catalog, office.identity("bo"), refusal)
        yield office


def listed(office, *options):
    return [each["id"] for each in office.json("audit", *options)["answers"]]


def test_filters_narrow_the_list(asked):
    assert listed(asked) == [asked.formula, asked.bonus, asked.leave]
    assert listed(asked, "--user", "bo", "--status", "answered") == [asked.leave]
    assert listed(asked, "--document", "docs/pay/bonus.md") == listed(asked, "--text", "SEVEN") == [asked.bonus]
    assert listed(asked, "--text", "ingrid solvang") == [asked.leave]
    assert listed(asked, "--text", "%") == listed(asked, "--agent", "other", "--session", "s1") == [asked.formula]
    assert listed(asked, "--until", "1h") == listed(asked, "--since", "2999-01-01") == []
    assert asked.run("audit", "--status", "fine").status == 2


def test_pages_follow_one_another(asked):
    page = asked.json("audit", "--limit", "2")
    assert listed(asked, "--before", page["next"]) == [asked.leave]
    assert f"--before {page['next']}" in asked.run("audit", "--limit", "2").out


def test_a_user_lists_their_own_and_an_auditor_nothing_from_forbidden_documents(asked):
    assert listed(asked, "--as", "bo") == [asked.formula, asked.leave]
    assert {each["user"] for each in asked.json("audit", "--log", "--as", "bo")["records"]} == {"bo"}
    entry = asked.json("audit", "--user", "ana", "--as", "cy")["answers"][0]
    assert (entry["answer"], entry["citations"], entry["withheld"]) == (None, [], True)
    assert listed(asked, "--text", "seven", "--as", "cy") == []
    assert asked.run("audit", "--document", "docs/pay/bonus.md", "--as", "cy").status == 2


def test_exports_hold_every_record_and_text_stays_text(asked, tmp_path):
    for suffix in ("jsonl", "csv", "xlsx"):
        assert asked.json("audit", "--limit", "1", "--export", tmp_path / f"audit.{suffix}")["rows"] == 3
    lines = (tmp_path / "audit.jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line) for line in lines] == asked.json("audit")["answers"]
    with (tmp_path / "audit.csv").open(encoding="utf-8-sig", newline="") as file:
        first = next(csv.DictReader(file))
    assert (first["question"], first["answer"]) == ('\'=HYPERLINK("x") 100%', "年假")
    assert (
        '=HYPERLINK("x") 100%'
        in CalamineWorkbook.from_path(tmp_path / "audit.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()[1]
    )
    assert asked.run("audit", "--export", tmp_path / "audit.pdf").status == 2


def test_the_askers_model_gets_no_typed_name_and_no_sign_that_the_vault_knew_it(office):
    def audited(question, typed):
        steps = [{"step": "model", "ms": 1, "messages": [question]}]
        record = answers.Record("answered", question, question, [], steps, "knowledge", typed=typed)
        answer_id = answers.record(office.catalog, bo := office.identity("bo"), record)
        assert audit(office.catalog, bo, answer_id).question == "Is solvang in?"
        seen = audit(office.catalog, bo, answer_id, for_people=False).to_json()
        return {name: value for name, value in seen.items() if name not in {"id", "time", "trace"}}

    known = audited("Is <PERSON_aaaaaa> in?", {"<PERSON_aaaaaa>": "solvang"})
    assert known == audited("Is solvang in?", {})
    assert "solvang" not in str(known) and "<PERSON" not in str(known)


def test_steps_are_given_as_they_were_recorded(office):
    steps = [{"step": "of another release", "ms": 1, "skill": "search", "reply": None}]
    answer = answers.record(office.catalog, office.identity(), answers.Record("refused", "Why?", "", [], steps, "old"))
    assert office.json("audit", answer)["steps"] == steps


def test_the_log_shows_nobody_what_an_earlier_user_of_their_name_did(office):
    def record():
        return answers.record(office.catalog, office.identity("bo"), answers.Record("refused", "Why?", "", [], [], "x"))

    record()
    newcomer = replace(office.identity("bo"), since=now())
    own = record()
    page = listing.log_page(office.catalog, newcomer, listing.Filter(), limit=10, before=None)
    assert [each.subject for each in page.records] == [own]
