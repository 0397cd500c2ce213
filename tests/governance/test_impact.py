"""One small history, and every way of looking back at it."""

import json
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openlineage.client import event_v2, facet_v2
from openlineage.client.serde import Serde

from catalog.schema.base import now
from governance.impact import differences

TRAVEL = "# Travel\n\n## Hotels\n\nThe hotel limit is {} dollars a night. Breakfast is {}."
TRAVEL += "\n\n## Taxis\n\nTaxis need a receipt."


@pytest.fixture(scope="module")
def story(open_office, cite):
    with open_office() as office:
        office.source(rules=[{"path": "pay/**", "readers": ["group:hr"]}])
        office.write("docs/travel.md", TRAVEL.format(500, "included"))
        office.write("docs/pay/bonus.md", "# Bonus\n\nThe yearly bonus is 7 percent of salary.")
        office.write("docs/parking.md", "# Parking\n\nParking permits come from reception.")
        office.write("docs/desks.md", "# Desks\n\nDesks are booked by the day.")
        office.sync()
        questions = {"hotel": "bo", "taxis": "bo", "bonus": "ana", "parking": "bo", "desks": "cy"}
        office.ids = {word: cite(office, f"What about {word}?", user) for word, user in questions.items()}
        office.write("docs/travel.md", TRAVEL.format(600, "included"))
        office.sync()
        office.midway = now()
        office.write("docs/travel.md", TRAVEL.format(600, "extra"))
        office.write("docs/pay/bonus.md", "# Bonus\n\nThe yearly bonus is 5 percent of salary.")
        (office.home / "docs/parking.md").unlink()
        (office.home / "docs/desks.md").rename(office.home / "docs/seats.md")
        office.sync()
        yield office


def named(story, report):
    return {word for word, answer in story.ids.items() if answer in [each["id"] for each in report["answers"]]}


def test_only_answers_whose_very_passage_changed_are_out_of_date(story):
    report = story.json("impact", "docs/travel.md")
    states = [(each["id"], each["state"], each["outdated_words"]) for each in report["answers"]]
    assert states == [(story.ids["hotel"], "superseded", ["500", "included"]), (story.ids["taxis"], "current", [])]
    (change,) = report["changes"]
    assert (change["from"], change["to"], change["answers"]) == (1, 3, [story.ids["hotel"]])
    assert [each["text"] for each in change["edits"] if each["kind"] == "added"] == ["600", "extra"]


def test_the_terminal_shows_the_old_wording_the_new_and_who_was_told(story):
    lines = [line.strip() for line in story.run("impact", "docs/travel.md").out.splitlines()]
    assert "It backed 2 answers. 1 is out of date." in lines
    assert "- The hotel limit is 500 dollars a night. Breakfast is included." in lines
    assert "+ The hotel limit is 600 dollars a night. Breakfast is extra." in lines
    assert lines[-1] == "Who to tell  bo (1)"


def test_a_deletion_puts_an_answer_out_of_date_and_a_rename_does_not(story):
    report = story.json("impact", "--since", "1d")
    assert named(story, report) == {"hotel", "bonus", "parking"}
    assert report["askers"] == [{"user": "bo", "answers": 2}, {"user": "ana", "answers": 1}]
    assert named(story, story.json("audit", "--out-of-date")) == {"hotel", "bonus", "parking"}


def test_since_goes_by_when_the_passage_first_changed(story):
    assert named(story, story.client().recent_impact(story.midway).to_json()) == {"bonus", "parking"}
    assert not story.client().recent_impact(now() + timedelta(seconds=1)).answers
    assert story.run("impact", "--since", "last week").status == 2


def test_viewers_see_only_their_answers_and_their_documents(story):
    assert named(story, story.json("impact", "--as", "ana")) == {"bonus", "hotel", "parking"}  # she owns them
    assert named(story, story.json("impact", "--as", "bo")) == {"hotel", "parking"}
    assert named(story, story.json("impact", "--as", "cy")) == {"hotel", "parking"}
    assert "bonus" not in story.run("impact", "--as", "cy").out
    for command in ("impact", "lineage"):
        forbidden, missing = (story.run(command, name, "--as", "cy") for name in ("docs/pay/bonus.md", "docs/no.md"))
        assert (forbidden.status, forbidden.err) == (2, missing.err)


def test_show_gives_any_version_and_the_difference_between_two(story):
    assert "500" in story.json("show", "docs/travel.md", "--version", "1")["text"]

    def removed(*options):
        (change,) = story.json("show", "docs/travel.md", "--diff", *options)["changes"]
        assert change["heading"] == "Hotels"
        return [each["text"] for each in change["edits"] if each["kind"] == "removed"]

    assert removed() == ["included"]
    assert removed("--version", "2") == ["500"]
    assert removed("--against", "1") == ["500", "included"]
    assert "first version" in story.run("show", "docs/seats.md", "--diff").err


@given(*[st.text(alphabet="ab 1.\n年<", max_size=30)] * 2)
def test_edits_spell_both_texts(old, new):
    edits = differences.edits(old, new)
    assert "".join(text for kind, text in edits if kind != "added") == old
    assert "".join(text for kind, text in edits if kind != "removed") == new


def test_lineage_leads_from_the_source_to_the_answers_and_back(story):
    document = story.json("lineage", "docs/travel.md")
    assert [(each["version"], each["answers"]) for each in document["versions"]] == [(3, 0), (2, 0), (1, 2)]
    (cited,) = story.json("lineage", story.ids["hotel"])["citations"]
    assert (cited["batch"], cited["source"]) == (document["versions"][-1]["batch"], document["source"])
    for target in ("docs/travel.md", story.ids["hotel"]):
        assert f"batch {cited['batch']['id']}" in story.run("lineage", target).out
    withheld = story.json("lineage", story.ids["bonus"], "--as", "cy")
    assert (withheld["citations"], withheld["withheld"]) == ([], True)


def test_lineage_follows_a_row_until_its_document_is_erased(office):
    fields = {"number": {"type": "text"}, "total": {"type": "number"}}
    office.configure(tables={"invoices": {"source": "docs", "key": "number", "fields": fields}})
    office.write("docs/invoices.csv", 'number,total\nQUOKKA-1,"1,200.50"\n')
    office.sync()
    office.json("table", "run", "invoices")
    drawn = office.run("lineage", "QUOKKA-1", "--table", "invoices").out
    assert "total 1200.5  read from “1,200.50”" in drawn and "document docs/invoices.csv" in drawn
    office.json("erase", "--document", "docs/invoices.csv", "--yes")
    assert office.run("lineage", "QUOKKA-1", "--table", "invoices").status == 2
    assert office.files_holding("quokka") == []


def rebuilt(event):
    """Made anew from OpenLineage's generated classes, which refuse unknown, missing and malformed fields."""

    def dataset(kind, given):
        facets = {}
        for name, facet in given.get("facets", {}).items():
            if name == "version":
                made = facet_v2.dataset_version_dataset.DatasetVersionDatasetFacet(facet["datasetVersion"])
            else:
                owners = [facet_v2.ownership_dataset.Owner(**each) for each in facet["owners"]]
                made = facet_v2.ownership_dataset.OwnershipDatasetFacet(owners)
            made._producer = facet["_producer"]
            facets[name] = made
        return kind(**given | {"facets": facets})

    typed = {
        "eventType": event_v2.RunState(event["eventType"]),
        "run": event_v2.Run(**event["run"]),
        "job": event_v2.Job(**event["job"]),
        "inputs": [dataset(event_v2.InputDataset, each) for each in event["inputs"]],
        "outputs": [dataset(event_v2.OutputDataset, each) for each in event["outputs"]],
    }
    made = event_v2.RunEvent(**{name: value for name, value in (event | typed).items() if name != "schemaURL"})
    return json.loads(Serde.to_json(made), object_hook=lambda each: {k: v for k, v in each.items() if v != {}})


@pytest.mark.parametrize(("target", "count"), [("docs/travel.md", 6), ("hotel", 4), (None, 6)])
def test_openlineage_events_are_what_its_own_classes_make(story, tmp_path, target, count):
    file = tmp_path / "events.jsonl"
    story.json("lineage", *filter(None, [story.ids.get(target, target)]), "--openlineage", file, "--as", "cy")
    events = [json.loads(line) for line in file.read_text().splitlines()]
    assert [each["eventType"] for each in events] == ["START", "COMPLETE"] * (count // 2)
    assert [rebuilt(each) for each in events] == events
    assert "bonus" not in file.read_text()


def test_another_chunk_size_puts_no_answer_out_of_date(office, cite):
    office.write("docs/travel.md", TRAVEL.format(500, "included"))
    office.sync()
    hotel, taxis = cite(office, "hotel"), cite(office, "taxis")
    office.configure(models={"chunk_tokens": 128})
    office.write("docs/travel.md", TRAVEL.format(600, "included"))
    office.sync()
    states = {each["id"]: each["state"] for each in office.json("impact", "docs/travel.md")["answers"]}
    assert states == {hotel: "superseded", taxis: "current"}
