import random

import pytest

import ragtrail
from agent.answering.excerpts import LONGEST_QUOTE
from agent.answering.quoting import SURE
from inference.reranker import Reranker

FIRST = "John Mary Peter Susan David Karen Robert Linda".split()  # noqa: SIM905
LAST = "Clark Evans Novak Silva Turner".split()  # noqa: SIM905
DESKS = {f"{first} {last}": f"{LAST.index(last) + 1}{FIRST.index(first) + 1}7" for first in FIRST for last in LAST}
GROUNDS = [
    f"（{number}）在第{number}号仓库搬运货物时，未按照操作规程佩戴防护用品并造成设备严重损坏的；"
    for number in "一二三四五六七八九十"
]
DOCUMENTS = {
    "faq.md": """# Questions

**Can I work from abroad?**

Yes, for up to 20 days a year.

**Who pays for my home internet?**

You do. {% include "banner.html" %} See the [equipment page](https://example.org/equipment).
""",
    "retreat.md": """# Annual retreat

## Family

A spouse and children are welcome at the retreat, at their own cost.

## Lodging

Rooms are booked by the office, and shared by two.
""",
    "plans.md": """# Performance

A Development Action Record (DAR) is opened after two poor reviews.

## Length

A Development Action Record lasts nine weeks.

## Expenses

A receipt is required for every purchase.
""",
    "staff.md": "# Staff list\n\n| Name | Desk |\n| --- | --- |\n"
    + "".join(f"| {name} | {desk} |\n" for name, desk in DESKS.items()),
    "pumps.md": "# Pumps\n\n| Model | Warranty |\n| --- | --- |\n| HX-4130 | 24 months |\n| HX-4130A | 36 months |\n",
    "deliveries.md": "# Deliveries\n\n| Date | Carrier |\n| --- | --- |\n"
    "| 2026-03-09 | Cargoway |\n| 2026-09-03 | Bluefreight |\n",
    "jilv.md": "# 纪律\n\n第一条 员工迟到的，每次扣款二十元。\n\n第二条 有下列情形之一的，给予记过处分：\n\n"
    + "\n\n".join(GROUNDS),
    "claims.md": "# Claims\n\n## Never refunded\n\n- Parking fines\n- Minibar drinks\n- Spa treatments\n",
    "banche.md": "# 班車\n\n班車每天早上八點從人民廣場發車。",
    "hunjia.md": "# 婚假\n\n员工依法登记结婚的，享受婚假十天。",
}


@pytest.fixture(scope="module")
def company(open_office):
    with open_office() as office:
        for name, text in DOCUMENTS.items():
            office.write(f"docs/{name}", text)
        office.sync()
        yield office


def answer(company, question):
    result = company.ask(question)
    assert result["status"] == "answered" and len(result["answer"]) <= LONGEST_QUOTE
    return result["answer"]


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("can my wife and kids come to the retreat", "at their own cost"),
        ("do i need a reciept", "every purchase"),
        ("how long does a dar last", "nine weeks"),
        ("班车几点发车", "八點"),
        ("結婚有幾天假", "十天"),
        ("领证能休几天", "十天"),
    ],
)
def test_answers_in_spite_of_everyday_words_slips_abbreviations_and_the_other_script(company, question, words):
    assert words in answer(company, question)


def test_quotes_the_answer_under_its_question_without_tags_or_links(company):
    quoted = answer(company, "Who pays for my home internet?")
    assert quoted.split() == "Who pays for my home internet? You do. See the equipment page. [1]".split()  # noqa: SIM905


def test_a_list_without_a_lead_in_is_quoted_under_its_heading(company):
    assert answer(company, "Are parking fines refunded?").startswith("Claims > Never refunded:\n- Parking fines\n")


def test_quotes_a_whole_list_with_its_lead_in_although_passages_cut_it(company):
    result = company.ask("哪些情形给予记过处分？")
    assert all(each in result["answer"] for each in ["给予记过处分：", *GROUNDS]) and "迟到" not in result["answer"]
    assert len(result["citations"]) > 1


@pytest.mark.parametrize("name", random.Random(1).sample(sorted(DESKS), 6))
@pytest.mark.parametrize("typed", [str, str.lower])
def test_a_named_person_gets_their_own_row_alone(company, name, typed):
    quoted = answer(company, typed(f"Which desk has {name}?"))
    assert quoted.count("Desk:") == 1 and f"Desk: {DESKS[name]}" in quoted


@pytest.mark.parametrize(
    ("question", "row"),
    [
        ("What is the warranty of the hx4130?", "Model: HX-4130; Warranty: 24 months [1]"),
        ("Which carrier delivered on March 9, 2026?", "Date: 2026-03-09; Carrier: Cargoway [1]"),
    ],
)
def test_a_named_code_or_day_gets_its_own_row_alone(company, question, row):
    assert answer(company, question) == row


@pytest.mark.parametrize(
    "question",
    ["Which desk has John Whitaker?", "What is the warranty of the HX-4137?", "Which carrier came on 10 March 2026?"],
)
def test_is_unsure_about_a_person_code_or_day_that_no_row_has(company, question):
    result = company.ask(question)
    assert (result["status"], result["citations"]) == ("refused", []) and result["closest"]


@pytest.mark.parametrize(
    "question", ["hello", "thanks a lot", "asdf", "who won the cup final", "你好", "今天天气怎么样"]
)
def test_quotes_nothing_for_small_talk(company, question):
    assert company.ask(question)["status"] == "refused"


def test_confidence_and_the_closest_passages_come_with_every_answer(company):
    sure, unsure = company.ask("Can I work from abroad?"), company.ask("Is there a dental plan?")
    assert 0 <= unsure["confidence"] < SURE <= sure["confidence"] <= 1
    assert len(sure["closest"]) == len(unsure["closest"]) == 4
    assert not [each for each in sure["closest"] if each in sure["citations"]]


def test_a_forbidden_document_changes_no_wording_and_no_confidence(office):
    office.write("docs/leave.md", "# Leave\n\nStaff get 25 days of annual leave. The ZQR form is due in May.")
    office.write("docs/travel.md", "# Travel\n\nHotels may cost 180 euros a night.")
    office.sync()
    questions = ["how many days off do i get", "when is the zqr due", "is there a sabatical", "leave of Ingrid Vasquez"]

    def seen():
        results = (office.ask(each, "bo") for each in questions)
        return [(each["answer"], each["confidence"], each["citations"], each["closest"]) for each in results]

    before = seen()
    office.source("secret", readers=["group:hr"])
    office.write("secret/plan.md", "Ingrid Vasquez gets a sabbatical and vacation after the Zonal Quota Review (ZQR).")
    office.sync("secret")
    assert seen() == before


def test_a_repeated_question_gets_the_same_answer_without_the_reranker(company, monkeypatch):
    with ragtrail.open(company.home) as base:
        first = base.as_operator().ask("Who books the rooms at the retreat?")
        monkeypatch.setattr(Reranker, "scores", lambda *_: pytest.fail("scored again"))
        again = base.as_operator().ask("Who books the rooms at the retreat?")
    assert first.status == "answered" and (again.answer, again.confidence) == (first.answer, first.confidence)
