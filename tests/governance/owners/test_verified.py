"""Gaps, bad ratings and verified answers, in one office. Each test has subjects of its own."""

import csv
import json

import pytest

from agent.evaluation import cases
from catalog.audit import answers
from ragtrail.api.hosting import for_a_model
from ragtrail.channels import wording
from ragtrail.common.errors import ForbiddenError, NotFoundError, UsageError
from tests.governance.columns import holding
from tests.scripted_model import ScriptedModel

LEAVE = "# Leave\n\n## Annual leave\n\nStaff get {} days of annual leave a year.\n\n## Sickness\n\n{}\n"
SICK = "Call your manager before ten."


@pytest.fixture(scope="module")
def firm(open_office):
    """Ana owns `docs`, where only hr reads pay/, and `board`, which only hr reads. Di is an admin and owns `it`."""
    with open_office() as office:
        office.config["tenants"]["acme"]["users"] |= {"di": {"roles": ["admin"]}, "eve": {"groups": ["hr"]}, "fay": {}}
        office.config["tenants"]["other"] = {"users": {"ana": {"roles": ["admin"]}}}
        office.config["limits"] = {"user_per_minute": 1000}
        office.source(rules=[{"path": "pay/**", "readers": ["group:hr"]}])
        office.source("board", readers=["group:hr"])
        office.source("it", owner="fay")
        office.write("docs/leave.md", LEAVE.format(25, SICK))
        office.write("docs/travel.md", "# Travel\n\nBook trains through the travel desk.")
        office.write("docs/pay/bands.md", "# Salary bands\n\nA senior engineer earns 90,000 euros.")
        office.write("board/minutes.md", "# Minutes\n\nThe board met in spring.")
        office.write("it/printers.md", "# Printers\n\nThe printers are on the second floor.")
        for source in ("docs", "board", "it"):
            office.sync(source)
        yield office


def refused(office, question, user, near):
    """Record a refusal whose search found these documents, in this order."""
    identity, hits = office.identity(user), office.base.searcher.search(office.identity(user), question, 20)
    found = [next(each for each in hits if each.document == name) for name in near]
    seen = [answers.Seen(*each.place, 1.0) for each in found]
    return answers.record(office.catalog, identity, answers.Record("refused", question, "No idea.", seen, [], "quoter"))


def gap_about(office, word, user="ana", tenant="acme"):
    return next((each for each in office.client(user, tenant).gaps().gaps if word in " ".join(each.questions)), None)


def told(office, user, word):
    return [each for each in office.client(user).notices().notices if word in each.question]


def test_a_refused_question_becomes_a_gap_whose_answer_is_served_and_whose_askers_are_told(firm):
    question = "Can I bring my dog to the office?"
    asked = firm.ask(question, "bo")
    assert (asked["status"], asked["verified"]) == ("refused", None)
    refused(firm, "can i bring my dog into the office", "bo", ["docs/leave.md"])
    refused(firm, question, "cy", ["docs/leave.md"])
    refused(firm, "Is there a pension scheme?", "cy", ["docs/leave.md"])
    listed = firm.json("gaps", "--as", "ana", "--tenant", "acme")
    gap = listed["gaps"][0]
    assert (gap["count"], gap["questions"][0], bool(gap["closest"])) == (3, question, True)
    assert '"bo"' not in json.dumps(listed) and asked["id"] not in json.dumps(listed)

    given = ("--question", question, "--answer", "Dogs are welcome on Fridays.", "--source", "docs")
    added = firm.json("verified", "add", *given, "--as", "ana", "--tenant", "acme")
    assert gap_about(firm, "dog") is None and gap_about(firm, "pension")
    assert [(each.new, each.by) for each in told(firm, "bo", "dog")] == [("Dogs are welcome on Fridays.", "ana")]
    again = firm.client("bo").ask("Am I allowed to bring my dog to the office?")
    assert (again.answer, again.verified.by, again.verified.id) == ("Dogs are welcome on Fridays.", "ana", added["id"])
    assert "Verified by ana on" in wording.as_text(again, question)
    assert "Verified by ana on" in firm.run("ask", question, "--as", "bo", "--tenant", "acme").out
    assert firm.client("cy").audit(again.id).verified == again.verified
    assert firm.ask("Can I bring my child to the office?", "fay", sources=["docs"])["verified"] is None
    assert firm.ask(question, "ana", "other")["verified"] is None
    assert firm.ask(question, "bo", sources=["it"])["verified"] is None

    firm.json("verified", "remove", added["id"])
    assert gap_about(firm, "dog").count == 3 and told(firm, "bo", "dog") == []
    assert firm.client("cy").audit(again.id).verified.by == "ana" and firm.json("verify")["ok"]


def test_it_lapses_when_its_passage_changes_and_not_when_another_does(firm):
    ana, question = firm.client("ana"), "How many days of annual leave do I get?"
    added = ana.add_verified(question, "You get 25 days of annual leave [7].", document="docs/leave.md")
    first = firm.ask(question, "bo")
    assert first["answer"] == "You get 25 days of annual leave (7). [1]" and "25 days" in first["citations"][0]["text"]

    firm.write("docs/leave.md", LEAVE.format(25, "Call your manager before nine."))
    firm.sync()
    kept = firm.ask(question, "bo")
    assert kept["verified"] and kept["citations"][0]["version"] == 2

    firm.write("docs/leave.md", LEAVE.format(28, SICK))
    firm.sync()
    assert firm.ask(question, "bo")["verified"] is None
    assert [(each.id, each.state) for each in ana.verified_answers(lapsed=True).verified] == [(added.id, "lapsed")]

    assert firm.json("verified", "confirm", added.id, "--answer", "You get 28 days.")["state"] == "current"
    assert firm.ask(question, "bo")["answer"] == "You get 28 days. [1]"
    assert "You get 28 days." in [each.new for each in told(firm, "bo", "annual leave")]

    case = firm.json("verified", "case", added.id)["case"]
    assert (case["cites"], case["reference"]) == (["docs/leave.md"], "You get 28 days.")
    assert [each.question for each in cases.read(firm.home / "cases.yaml")] == [question]


def test_it_follows_a_renamed_document_and_lapses_with_a_deleted_one(firm):
    path, question = (
        firm.write("docs/parking.md", "# Parking\n\nThe garage opens at six."),
        "When does the garage open?",
    )
    firm.sync()
    added = firm.client("ana").add_verified(question, "At six.", document="docs/parking.md")
    moved = path.rename(path.with_name("garage.md"))
    firm.sync()
    assert [each["document"] for each in firm.ask(question, "bo")["citations"]] == ["docs/garage.md"]
    assert firm.ask(question, "bo")["verified"]
    moved.unlink()
    firm.sync()
    assert firm.client("ana").verified_answers(text="garage").verified[0].state == "orphaned"
    with pytest.raises(UsageError, match="no longer searched"):
        firm.client("ana").confirm_verified(added.id)
    assert firm.client("ana").confirm_verified(added.id, source="docs").state == "current"


@pytest.mark.parametrize(
    ("home", "question", "word"),
    [
        ({"document": "docs/pay/bands.md"}, "How large is the bonus pool?", "Quokka"),
        ({"source": "board"}, "Which firm are we buying?", "Wombat"),
    ],
)
def test_it_reaches_only_those_who_may_read_its_document_or_source_now(firm, home, question, word):
    refused(firm, question, "bo", ["docs/leave.md"])
    added = firm.client("ana").add_verified(question, f"The codeword is {word.lower()}.", **home)
    given = firm.ask(question, "eve")
    firm.client("eve").feedback(given["id"], "bad", f"It is not {word.lower()}")
    assert given["verified"] and firm.client("eve").ask_in_group(question).answer.verified is None
    outsiders = [firm.ask(question, "bo"), firm.client("bo").notices(), firm.client("cy").audit(given["id"])]
    for client in map(firm.client, ("cy", "di")):
        outsiders += [client.answers(), client.bad_ratings(), client.gaps(), client.verified_answers()]
        assert client.answers(text=word).answers == [] and client.bad_ratings(text=word).total == 0
    assert word.lower() not in repr(outsiders) and added.id not in repr(outsiders)
    assert "reference" not in firm.json("verified", "case", added.id)["case"]

    users = firm.config["tenants"]["acme"]["users"]
    users["eve"], users["bo"] = {}, {"groups": ["hr"]}
    firm.configure()
    try:
        assert firm.ask(question, "eve")["verified"] is None and firm.client("eve").audit(given["id"]).answer is None
        assert firm.ask(question, "bo")["verified"] and told(firm, "bo", question)
    finally:
        users["eve"], users["bo"] = {"groups": ["hr"]}, {}
        firm.configure()


def test_only_the_owner_or_an_admin_who_may_read_it_manages_a_verified_answer(firm):
    added = firm.client("di").add_verified("Who books trains?", "The travel desk.", document="docs/travel.md")
    with pytest.raises(ForbiddenError):
        firm.client("bo").add_verified("Who books trains?", "Nobody.", document="docs/travel.md")
    with pytest.raises(NotFoundError):
        firm.client("di").add_verified("Who earns most?", "Nobody.", document="docs/pay/bands.md")
    with pytest.raises(ForbiddenError):
        firm.client("di").add_verified("Who earns most?", "Nobody.", source="board")
    for stranger in (firm.client("fay"), firm.client("ana", "other")):
        assert stranger.verified_answers().verified == []
        for change in (stranger.confirm_verified, stranger.remove_verified):
            with pytest.raises(NotFoundError):
                change(added.id)
    for faulty in ({"answer": " ", "source": "docs"}, {"answer": "A."}, {"answer": "A" * 2001, "source": "docs"}):
        with pytest.raises(UsageError):
            firm.client("ana").add_verified("Who books trains?", **faulty)
    replaced = firm.client("ana").add_verified("Who books trains?", "You do.", document="docs/travel.md")
    assert (replaced.id, replaced.by) == (added.id, "ana")


def test_a_gap_shows_neither_forbidden_passages_nor_who_asked(firm):
    refused(firm, "When is the salary review of the engineers?", "eve", ["docs/pay/bands.md", "it/printers.md"])
    refused(firm, "I am <PERSON_abcdef>, where is the scanner?", "eve", ["it/printers.md", "docs/pay/bands.md"])
    refused(firm, "Is there a ferry allowance?", "bo", ["docs/travel.md"])
    gap = gap_about(firm, "scanner", "fay")
    assert gap.questions == ["I am [person], where is the scanner?"]
    assert [each.document for each in gap.closest] == ["it/printers.md"]
    assert [gap_about(firm, "salary", user) is None for user in ("fay", "di", "ana")] == [True, True, False]
    assert gap_about(firm, "ferry", "fay") is None and gap_about(firm, "ferry", "di")
    assert firm.client("bo").gaps().total == 0 and gap_about(firm, "scanner", "ana", "other") is None
    with pytest.raises(NotFoundError):
        firm.client("fay").dismiss_gap(gap_about(firm, "ferry").id)
    assert firm.client("fay").dismiss_gap(gap.id).questions == 1 and gap_about(firm, "scanner", "fay") is None


def test_bad_ratings_are_listed_filtered_exported_and_corrected(firm, cite, tmp_path):
    answer, other = (cite(firm, text, "bo") for text in ("Where do I book trains?", "Who books train travel for us?"))
    ana, bo = firm.client("ana"), firm.client("bo")
    bo.feedback(answer, "bad", "=The desk has closed")
    bo.feedback(other, "bad")
    assert ana.bad_ratings(document="docs/travel.md").total == 2
    bo.feedback(other, "good")
    (rating,) = ana.bad_ratings(text="desk closed", with_comment=True, unsettled=True).ratings
    assert (rating.user, rating.answer_id, rating.documents) == (None, None, ["docs/travel.md"])
    assert firm.client("cy").bad_ratings(text="desk closed").ratings[0].user == "bo"
    assert firm.client("fay").bad_ratings(text="desk").total == bo.bad_ratings().total == 0
    assert (gap_about(firm, "Where do I book").unanswered, gap_about(firm, "for us")) == (0, None)

    path = tmp_path / "bad.csv"
    firm.json("ratings", "--document", "docs/travel.md", "--export", path, "--tenant", "acme")
    assert [row["comment"] for row in csv.DictReader(path.open(encoding="utf-8-sig"))] == ["'=The desk has closed"]
    assert ana.export_bad_ratings(document="docs/travel.md").rows == 1

    ana.add_verified("How are rail tickets ordered?", "Online.", document="docs/travel.md", gap=rating.id)
    assert ana.bad_ratings(text="desk closed").ratings[0].settled
    (notice,) = told(firm, "bo", "Where do I book")
    assert notice.new == "Online." and "travel desk" in notice.old


def test_it_is_given_in_a_chat_and_without_calling_a_language_model(firm):
    question = "Where is the first aid kit?"
    firm.client("ana").add_verified(question, "At reception.", source="docs")
    with ScriptedModel() as model:  # any call fails the test
        firm.configure(llm=model.settings())
        try:
            bo = firm.client("bo")
            given = [bo.ask(question), bo.ask_in_private("feishu", question), bo.ask_in_group(question).answer]
        finally:
            firm.configure(llm=None)
    assert {(each.answer, each.verified.by) for each in given} == {("At reception.", "ana")}


def test_its_personal_values_are_stored_scrubbed_and_shown_as_its_source_says(firm):
    question, said = "Who orders business cards?", "Ingrid Solvang orders them. Her IBAN is DE89370400440532013000."
    assert firm.client("ana").add_verified(question, said, source="docs").answer == said
    assert holding(firm, "Solvang") | holding(firm, "DE8937") == {"verified_answers.originals"}
    given = firm.ask(question, "bo")
    assert "Ingrid Solvang" in given["answer"] and "DE89" not in given["answer"]
    assert firm.client("bo").audit(given["id"]).answer == given["answer"]
    assert "Solvang" not in for_a_model(firm.client("bo")).ask(question).answer
    assert firm.ask(question, reveal=True)["answer"] == said
    firm.json("erase", "--subject", "Ingrid Solvang", "--tenant", "acme", "--yes")
    assert holding(firm, "Solvang") == set() and firm.ask(question, "bo")["answer"].startswith("<ERASED> orders")
