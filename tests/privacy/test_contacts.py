"""Contacts that a document offers are shown to its readers, and details in records are not."""

import pytest

from privacy import contacts

PHONE, NAME = "<PHONE_NUMBER_aaaaaa>", "<PERSON_bbbbbb>"
LINE, CUSTOMER = "020 7946 0958", "020 7946 0123"
GUIDE = f"# Wellbeing\n\nIf you are struggling, call the counselling line on {LINE}."
TICKET = f"# Ticket 4821\n\nMargaret Okafor reports a broken heater. Please call {CUSTOMER} when you have the part."


def is_offered(text, **options):
    return PHONE in contacts.offered(text.format(phone=PHONE, name=NAME), {PHONE: LINE}, **options)


@pytest.mark.parametrize(
    "text",
    [
        "The help line is open all night on {phone}.",
        "If you lose your badge, call {name} on {phone}.",
        "# Useful numbers\n\n| What | Number |\n| --- | --- |\n| Facilities | {phone} |",
        "如有疑问，请联系{name}，电话{phone}。",
        "# 差旅制度\n\n訂票請致電{phone}。",
        "心理援助热线：{phone}",
        "## Trapped in the lift\n\nIf you are trapped in the lift, call {name} on {phone}.",
        "# Help\n\nCall {phone}.\n\n# Example form\n\nName: {name}",
    ],
)
def test_a_contact_for_readers_is_offered(text):
    assert is_offered(text)


@pytest.mark.parametrize(
    "text",
    [
        "{phone}",
        "Call {name} on {phone}.",
        "If you need anything, call me on {phone}.",
        "If you can, call the customer on {phone}.",
        "| Name | Team | Phone |\n| --- | --- | --- |\n| {name} | Support | {phone} |",
        "# Heater\n\nRequester: {name}\n\n## Details\n\nPlease call {phone} before you come.",
        "Thanks for the order.\n\nKind regards,\n\nSales team: {phone}",
        "# Boiler fault\n\nIf the part arrives early, call {phone} to arrange access.",
        "# Pipe cracked in flat 4\n\nIf you need to see the cracked pipe, call {name} on {phone}.",
        "# Parcel sent to flat 4\n\nIf you need consent to enter, call {name} on {phone}.",
        "# Customer locked out\n\nIf you are locked out too, call {name} on {phone}.",
        "A visitor slipped near bay 3. For questions, please contact {name} on {phone}.",
        "# Emergency contact form\n\nIn case of emergency, call {name} on {phone}.",
        "# Contact details\n\nPhone: {phone}",
        "# Re: heater\n\nYou can reach us on {phone}.",
        "Cannot open the payroll service from home, {phone}.",
        "住戶反映電梯異響，維修後請致電{phone}。",
        "学生{name}今日请假，如有情况请联系家长{phone}。",
        "客户{name}来电，请联系{phone}。",
        "# 工单 20931\n\n如有问题请拨打{phone}。",
    ],
)
def test_details_in_a_record_are_not_offered(text):
    assert not is_offered(text)


def test_only_a_guide_gives_out_a_mobile_number():
    text, mobile = f"If you lose your badge, call {NAME} on {PHONE}.", {PHONE: "07911 123456"}
    assert not contacts.offered(text, mobile)
    assert contacts.offered(f"# Building guide\n\n{text}", mobile)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("# Our offices\n\n## Berlin\n\n{}", True),
        ("# Locations\n\n| Site | Address |\n| --- | --- |\n| Milan | {} |", True),
        ("Acme GmbH, {}", True),
        ("台北辦公室位於{}。", True),
        ("Please send the replacement to {}.", False),
        ("The parcel was left at the office next to {}.", False),
    ],
)
def test_the_address_of_an_office_is_offered_and_that_of_a_home_is_not(text, shown):
    place = "<LOCATION_aaaaaa>"
    assert bool(contacts.offered(text.format(place), {place: "Via Roma 14, 20122 Milano"})) == shown


def test_where_names_are_kept_a_team_may_be_a_persons():
    assert is_offered("Jo Bloggs, sales team, {phone}")
    assert not is_offered("Jo Bloggs, sales team, {phone}", names_are_marked=False)


def test_only_contacts_are_ever_offered():
    iban = "<IBAN_CODE_aaaaaa>"
    assert not contacts.offered(f"Please send your fee to {iban}.", {iban: "DE89370400440532013000"})


@pytest.fixture(scope="module")
def site(open_office):
    with open_office() as office:
        office.write("docs/wellbeing.md", GUIDE)
        office.write("docs/ticket.md", TICKET)
        office.write("docs/rows.csv", f"topic,note\nlift,If you are stuck call {CUSTOMER}\n")
        office.write("docs/plants.md", "# Plants\n\nThomas Lindqvist waters the office plants every Friday.")
        office.sync()
        yield office


def test_readers_see_an_offered_contact_but_models_and_stores_do_not(site):
    answer = site.ask("What number do I call for counselling?", "bo")
    assert LINE in answer["answer"]
    assert "hidden" not in answer["answer"]
    assert LINE in answer["citations"][0]["display"]
    assert LINE in site.json("show", "docs/wellbeing.md", "--as", "bo")["display"]
    assert LINE not in str(site.search("counselling line", "bo", for_people=False))
    assert not site.files_holding(LINE)


def test_a_record_stays_hidden_and_the_answer_says_who_can_reveal_it(site):
    question = "Which number do I call when I have the part for the broken heater?"
    assert CUSTOMER not in str(site.search(question, "bo"))
    assert "pii-reader role, can reveal" in site.ask(question, "bo")["answer"]
    revealed = site.ask(question, "ana", reveal=True)["answer"]
    assert CUSTOMER in revealed
    assert "hidden" not in revealed


@pytest.mark.parametrize("policy", [{"show_contacts": False}, {"show": []}])
def test_a_source_can_hide_its_contacts_without_a_sync(site, policy):
    site.source(pii=policy)
    try:
        assert LINE not in site.json("show", "docs/wellbeing.md", "--as", "bo")["display"]
    finally:
        site.source(pii={})
        site.catalog.reload_settings()


def test_the_askers_history_shows_names_as_the_cited_passage_does(site):
    question = "When does Thomas Lindqvist water the plants?"
    answer, bo = site.ask(question, "bo", new_session=True), site.client("bo")
    listed = bo.answers().answers[0]
    assert (listed.question, listed.answer) == (question, answer["answer"])
    assert bo.sessions().sessions[0].title == bo.session(answer["session"]).turns[0].question == question
    assert "Lindqvist" not in site.client("cy").answers().answers[0].question
