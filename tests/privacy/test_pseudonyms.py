import random
import re
from itertools import accumulate

import pytest
import sqlalchemy as sa

from catalog.schema.audit import audit_log
from catalog.schema.knowledge import vault as vault_table
from catalog.settings.pii import PiiPolicy
from privacy import vault
from privacy.detection import VERSION, Finding
from privacy.scrubber import Scrubbed, Scrubber
from ragtrail.common.text.characters import PLACEHOLDER

CARD = "4111 1111 1111 1111"


@pytest.fixture(scope="module")
def company(open_office):
    with open_office() as office:
        office.config["tenants"]["globex"] = {"users": {"gus": {}}}
        office.config["tenants"]["acme"]["users"]["di"] = {"roles": ["pii-reader"]}
        office.write("docs/leave.md", "Margaret Okafor approves all leave. Call her on +44 20 7946 0958.")
        office.write("docs/desks.md", "Daniel Fischer approves all desks. Write to d.fischer@acme.example.")
        office.write("docs/menjin.md", "门禁卡请联系陈雨桐补办，电话13800138000。")
        office.write("docs/card.md", f"The card {CARD} is cancelled. Staff number S-48213 held it.")
        office.write("docs/pay/Priya Raman.md", "Priya Raman gets a bonus. Her phone is +1 415 555 0132.")
        office.source(rules=[{"path": "pay/**", "readers": ["group:hr"]}], pii={"patterns": {"STAFF_ID": r"S-\d{5}"}})
        office.source("open", pii={"keep": ["EMAIL_ADDRESS"], "show": []})
        office.write("open/help.md", "Tobias Lindqvist runs the help desk at desk@acme.example.")
        office.write("docs/paris.md", "The concierge answers on 01 23 45 67 89.")
        detect = ["UK_NHS", "UK_NINO", "UK_POSTCODE"]
        office.source("uk", pii={"detect": detect, "keep": ["UK_NINO"], "show": ["UK_POSTCODE"]})
        office.write("uk/clinic.md", "病人943 476 5919已登记. Postcode: SW1A 1AA. Pay goes to AB123456C.")
        office.sync("uk")
        office.sync()
        office.sync("open")
        yield office


def without_ids(text):
    """Answer, batch and trace ids are random, and so may hold any few digits."""
    return re.sub(r"\b(?:[ab][0-9a-f]{12}|[0-9a-f]{32})\b", "", text)


def as_user(user):
    return "--tenant", "acme", "--as", user


@pytest.mark.parametrize(
    ("question", "document"),
    [
        ("Margaret Okafor", "docs/leave.md"),
        ("fischer", "docs/desks.md"),
        ("+442079460958", "docs/leave.md"),
        ("020 7946 0958", "docs/leave.md"),
        ("+33 1 23 45 67 89", "docs/paris.md"),
        ("SW1A1AA", "uk/clinic.md"),
        ("9434765919", "uk/clinic.md"),
        ("D.Fischer@ACME.example", "docs/desks.md"),
        ("陈雨桐", "docs/menjin.md"),
        ("+86 138 0013 8000", "docs/menjin.md"),
        ("4111-1111-1111-1111", "docs/card.md"),
        ("S-48213", "docs/card.md"),
        ("desk@acme.example", "open/help.md"),
    ],
)
def test_a_value_finds_its_document_however_it_is_spelt(company, question, document):
    assert company.found(question, "bo")[0] == document


def test_people_read_names_while_the_text_keeps_pseudonyms(company):
    answer = company.ask("What does Margaret Okafor approve?", "bo")
    assert answer["answer"].startswith("Margaret Okafor approves all leave.")
    (cited,) = answer["citations"]
    assert "Okafor" not in cited["text"] and "Okafor" in cited["display"] and "7946" not in without_ids(str(answer))
    assert "Lindqvist" not in str(company.ask("Who runs the help desk?", "bo"))
    assert "Okafor" not in str(company.search("leave", "bo", for_people=False))


def test_a_pseudonym_is_stable_in_a_tenant_and_differs_across_tenants(company):
    ours, theirs = (Scrubber(company.catalog, tenant) for tenant in ("acme", "globex"))
    spellings = ["电话13800138000", "电话+86 138 0013 8000", "电话１３８００１３８０００"]
    (scrubbed,) = {ours.scrub(text).text for text in spellings}
    assert scrubbed in company.json("show", "docs/menjin.md")["text"]
    assert scrubbed != theirs.scrub(spellings[0]).text


def test_a_pseudonym_grows_when_another_value_has_it(company):
    first, second, third = (vault.Value("PERSON", "ab" * 4 + tail * 16) for tail in ("00", "ff", "80"))
    with company.catalog.write() as db:
        short = vault.assign(db, "acme", [first], register=True)[first]
        assigned = vault.assign(db, "acme", [first, second, third], register=True)
    assert assigned[first] == short and len(set(assigned.values())) == 3
    assert all(PLACEHOLDER.fullmatch(each) and each.startswith(short[:-1]) for each in assigned.values())


def test_revealing_takes_the_role_is_audited_and_never_gives_a_card(company):
    assert company.run("ask", "Who approves leave?", "--reveal", *as_user("bo")).status == 2
    assert "+44 20 7946 0958" in company.json("show", "docs/leave.md", "--reveal", *as_user("di"))["display"]
    shown = company.json("show", "docs/card.md", "--reveal")["display"]
    assert "S-48213" in shown and "4111" not in shown
    with company.catalog.read() as db:
        assert db.scalars(sa.select(audit_log.c.user).filter_by(kind="reveal").order_by("number")).all()[-2:] == [
            "di",
            None,
        ]
        assert db.scalars(sa.select(vault_table.c.value).where(vault_table.c.pseudonym.contains("CARD"))).all() == [
            None
        ]


def test_a_pasted_pseudonym_reveals_only_from_readable_passages(company):
    secret = company.json("show", "docs/pay/Priya Raman.md")
    assert "Priya" not in secret["document"] + secret["text"]
    assert company.json("show", secret["document"])["display_document"] == "docs/pay/Priya Raman.md"
    question = "Who is " + " ".join(match[0] for match in PLACEHOLDER.finditer(secret["text"])) + "?"
    for command in ("ask", "search"):
        outcome = company.run(command, question, "--reveal", "--json", *as_user("di"))
        assert outcome.status == 0 and "Priya" not in outcome.out and "555" not in without_ids(outcome.out)
    assert "555 0132" in company.json("search", question, "--reveal", *as_user("ana"))["hits"][0]["display"]


def test_a_question_is_stored_scrubbed_and_tells_the_asker_nothing_of_forbidden_documents(company):
    known, unknown = (company.ask(f"bonus {name} ok", "bo")["id"] for name in ("priya raman", "prila ramon"))
    assert "priya" not in company.json("audit", known)["question"]
    views = [company.json("audit", each, *as_user("bo"))["question"] for each in (known, unknown)]
    assert ("<PERSON_" in views[0]) == ("<PERSON_" in views[1])


def test_scrubbing_a_text_stores_nothing(company):
    def rows():
        with company.catalog.read() as db:
            return db.scalar(sa.text("SELECT count(*) FROM pseudonyms"))

    before = rows()
    result = company.json("scrub", "Mail zoe@new.example now", "--tenant", "acme")
    assert result["findings"] == [{"start": 5, "end": 20, "type": "EMAIL_ADDRESS"}]
    assert PLACEHOLDER.sub("*", result["text"]) == "Mail * now" and rows() == before


def test_optional_types_are_scrubbed_kept_and_shown_like_any_other(company):
    shown = company.json("show", "uk/clinic.md", *as_user("bo"))
    assert [match["type"] for match in PLACEHOLDER.finditer(shown["text"])] == ["UK_NHS", "UK_POSTCODE"]
    assert PLACEHOLDER.sub("*", shown["display"]) == "病人*已登记. Postcode: SW1A 1AA. Pay goes to AB123456C."
    asked = company.ask("Whose is 943 476 5919 or SW1A 1AA?", "bo")["id"]
    assert PLACEHOLDER.sub("*", company.json("audit", asked)["question"]) == "Whose is * or *?"


def test_only_optional_types_that_are_in_use_change_a_policys_key(company):
    def key(**policy):
        return Scrubber(company.catalog, "acme", PiiPolicy(**policy)).key

    as_released = company.catalog.keys.digest("policy", VERSION, "dslim/bert-base-NER", "([], [], [])", size=8)
    assert key() == key(detect=[]) == key(detect="IBAN_CODE") == as_released
    assert key(detect=["UK_NHS", "AU_TFN"]) == key(detect=["AU_TFN", "UK_NHS"]) != key(detect="UK_NHS") != key()


def test_the_next_sync_scrubs_what_a_changed_detector_finds(open_office, monkeypatch):
    with open_office() as office:
        office.write("docs/lease.md", "The tenant's date of birth is 23 July 1991.")
        with monkeypatch.context() as earlier:
            earlier.setattr("privacy.scrubber.VERSION", "earlier")
            earlier.setattr("privacy.detection.detector.labelled", lambda layout: [])
            office.sync()
        assert "July 1991" in office.json("show", "docs/lease.md")["text"]
        office.sync()
        assert "July 1991" not in office.json("show", "docs/lease.md")["text"]
        assert not office.files_holding("July 1991")


def test_each_value_is_replaced_in_its_place_even_where_values_touch():
    rng = random.Random(0)
    pieces = [(rng.choice(["Ann", " ", "张"]), rng.choice([None, "<ERASED>", "<PERSON_aaaaaa>"])) for _ in range(500)]
    ends = accumulate(len(text) for text, _ in pieces)
    findings = [Finding(end - len(text), end, "") for (text, new), end in zip(pieces, ends, strict=True) if new]
    scrubbed = Scrubbed("".join(text for text, _ in pieces), findings, [new for _, new in pieces if new])
    assert scrubbed.text == "".join(new or text for text, new in pieces)


def test_offsets_follow_the_replacements():
    scrubbed = Scrubbed("ab Ann cd", [Finding(3, 6, "PERSON")], ["<PERSON_aaaaaa>"])
    assert [scrubbed.text[scrubbed.shift(at) :] for at in (3, 4, 6, 7)] == ["<PERSON_aaaaaa> cd", " cd", " cd", "cd"]
