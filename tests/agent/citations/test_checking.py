"""Checking a model's answer against its sources."""

from decimal import Decimal
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.citations import checking
from agent.citations.numbers import figures
from agent.specialists.context import Source
from catalog.schema.agents import Place
from catalog.settings.models import Models
from inference.entailment import Entailment


def source(number, text):
    return Source("doc", text, [SimpleNamespace(place=Place(str(number), 1, 0, 1))])


SOURCES = [
    source(1, "Employees get ten days of leave. The office is in Berlin. Contractors may not borrow laptops."),
    source(2, "The hotel limit is 1,500.50 euros, and <PERSON_aaaaaa> approves it."),
    source(3, "员工每年享有十五天年假，办公室在北京。"),
    Source("result", "status: shipped\neta: 2026-03-05"),
]


def checked(text, question="What are the rules on leave and the office?", sources=SOURCES, second_opinion=None):
    return checking.Checker(sources, question, Entailment(Models().entailment), second_opinion).check(text)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("10 days [1].", "10 days [1]."),
        (
            "The limit is 1500.5 euros.[2] Leave is ten days.【1】",
            "The limit is 1500.5 euros.[1] Leave is ten days.[2]",
        ),
        ("According to [2], <PERSON_aaaaaa> approves it.", "According to [1], <PERSON_aaaaaa> approves it."),
        (
            "The rules:\n1. Ten days of leave [1]\n2. A hotel limit",
            "The rules:\n1. Ten days of leave [1]\n2. A hotel limit [2]",
        ),
        ("Contractors cannot borrow laptops [1]", "Contractors cannot borrow laptops [1]"),
        ("Ten days, and a hotel limit [1, 2]", "Ten days, and a hotel limit [1][2]"),
        ("Yes [1].", "Yes [1]."),
        ("Ten days [^1]", "Ten days [1]"),
        ("Ten days (Source 1).", "Ten days [1]."),
        ("Ten days [1]\n\nSource: [1] doc", "Ten days [1]"),
        ("Ten days [1]. Let me know if you have other questions!", "Ten days [1]."),
        ("The limit is €1,500.50 [2]", "The limit is €1,500.50 [1]"),
        ("[1] Ten days.", "Ten days. [1]"),
        ("[1]: Ten days [1].", "Ten days [1]."),
        ("Ten days\n\n[1]", "Ten days [1]"),
        ("- [2] <PERSON_aaaaaa>\n- [1] Ten days", "- <PERSON_aaaaaa> [1]\n- Ten days [2]"),
        ("[1] says that the office is in Berlin.", "[1] says that the office is in Berlin."),
        ("Ten days [1]\n\n**Sources:**\n[1] doc", "Ten days [1]"),
        ("You are entitled to ten days of leave [1]", "You are entitled to ten days of leave [1]"),
    ],
)
def test_supported_answers(written, shown):
    assert (checked(written).problems, checked(written).text) == ([], shown)


@pytest.mark.parametrize(
    "written",
    [
        "Ten days [2]",
        "Ten days [1][9]",
        "Ten days [1][2]",
        "Eleven days [1]",
        "The office is in Paris [1]",
        "Paris. [1]",
        "<PERSON_bbbbbb> approves it [2]",
        'It says "ten days of hotel" [1]',
        "Contractors may borrow laptops [1]",
        "The hotel limit is not 1,500.50 euros [2]",
        "Ten days [1]. Everyone also receives a pony.",
        "Employees get ten days of leave, https://a.example/b [1]",
        "Yes.",
        "Yes [2]",
        "[1]",
        "[2] Ten days",
        "Ten weeks [1]",
        "The hotel limit is 1,500.50 dollars [2]",
        "The hotel limit is $1,500.50 [2]",
        "[9] Ten days",
        "Ten days\n[9]",
    ],
)
def test_unsupported_answers(written):
    assert checked(written).problems


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("[1] Pharmacy", None),
        ("**Pharmacy** [1]", None),
        ("Opening hours.", None),
        ("[1] docs/drug_store.md > Pharmacy", None),
        ("Drug store [1]", None),
        ("When did the pharmacy open? [1]", None),
        ("[1] Pharmacy\nIn the early 1970s [1]", "In the early 1970s [1]"),
        ("In the early 1970s [1]\n\n[1] docs/drug_store.md", "In the early 1970s [1]"),
    ],
)
def test_a_title_or_the_question_is_no_answer(written, shown):
    label, text = "docs/drug_store.md > Pharmacy > Opening hours", "The pharmacy opened in the early 1970s."
    sources = [Source(label, text, SOURCES[0].passages)]
    result = checked(written, "When did the pharmacy open?", sources)
    assert (None if result.problems else result.text) == shown


@pytest.mark.parametrize(
    ("question", "written", "is_supported"),
    [
        ("How much leave?", "Based on the provided documents, employees receive 10 days each year [1].", True),
        ("How much leave?", "Employees get ten days of leave a month [1]", False),
        ("Do contractors get holidays?", "Yes [1]", False),
        ("Do contractors get holidays?", "Yes, contractors get paid holidays [1]", False),
        ("Do contractors get holidays?", "Contractors receive paid holidays [1]", False),
        ("Do contractors get holidays?", "No [1]", True),
        ("Can leave be carried over?", "Yes [1]", True),
    ],
)
def test_periods_and_denials(question, written, is_supported):
    text = "Employees get ten days of leave a year. Leave can be carried over, but not beyond March. "
    sources = [source(1, text + "Contractors do not receive paid holidays.")]
    assert (not checked(written, question, sources).problems) == is_supported


def test_a_tools_result_supports_a_sentence_and_shows_no_mark():
    written = "Your parcel has shipped and should arrive on 5 March"
    assert checked(f"{written} [4].", "Where is my parcel?").text == f"{written}."
    assert checked("Your parcel was cancelled [4].", "Where is my parcel?").problems


def test_chinese_answers():
    assert checked("员工每年享有十五周年假。[3]", "年假有多久？").problems
    assert checked("员工每月享有十五天年假。[3]", "年假有多久？").problems
    assert not checked("一般是15天。[3]", "年假一般有几天？").problems
    assert checked("年假有十天。[3]", "年假有几天？").problems
    assert checked("办公室在上海。[3]", "办公室在哪里？").problems


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("twenty-five", 25),
        ("two hundred and six", 206),
        ("1.2 million", 1_200_000),
        ("1.2万", 12000),
        ("一百零五", 105),
        ("两万三千", 23000),
        ("两千五", 2500),
        ("一万二", 12000),
        ("二〇二六", 2026),
        ("１２", 12),
    ],
)
def test_figures(text, value):
    assert figures(text) == {Decimal(value)}


@settings(max_examples=25)
@given(
    st.lists(
        st.sampled_from(["[1]", "[2]", "[7]", "ten days", "hotel", ". ", "\n", "，", '"', "十", "1,5", " ", ":"])
    ).map("".join)
)
def test_every_mark_that_is_shown_has_a_citation(text):
    result = checked(text)
    assert result.claims > 0
    assert result.problems or all(int(each) <= len(result.citations) for each in "127" if f"[{each}]" in result.text)


POLICY = [
    source(
        1,
        "Employees may work remotely. Contractors do not get laptops. "
        "Staff who work at least 30 hours a week qualify for insurance. Claims are due within 12 months.",
    ),
    source(2, "试用期员工不得远程办公。加班须事先申请。"),
]


@pytest.mark.parametrize(
    ("question", "written", "is_supported"),
    [
        ("Can I work from home?", "Yes, you are allowed to work from home [1].", True),
        ("Can I work from home?", "Employees may not work remotely [1].", False),
        ("I work 32 hours. Am I insured?", "Yes, at 32 hours you qualify for insurance [1].", True),
        ("Am I insured?", "Yes, at 32 hours you qualify for insurance [1].", False),
        ("What may employees do?", "Employees may not:\n- work remotely [1]", False),
        ("外包有电脑吗？", "没有，承包商不会得到笔记本电脑。[1]", True),
        ("外包有电脑吗？", "有，承包商会得到笔记本电脑。[1]", False),
        ("Can I work remotely on probation?", "No, staff on probation cannot work remotely [2].", True),
        ("Can I work remotely on probation?", "Yes, staff on probation can work remotely [2].", False),
    ],
)
def test_meaning_decides_in_either_language(question, written, is_supported):
    assert (not checked(written, question, POLICY).problems) == is_supported


def test_a_claim_is_found_at_the_end_of_a_long_source():
    long = [source(1, "The canteen serves soup. " * 300 + "Employees may work remotely.")]
    assert not checked("Employees can work remotely [1]", "Remote work?", long).problems


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Leave is ten days [1]. The hotel limit is 90 euros [2].", "Leave is ten days [1]."),
        ("Leave is 11 days [1]. The office is in Berlin [1].", ""),
        ("Leave is ten days [1]. But it needs 5 years of service [1].", ""),
        ("Leave is ten days [1]. There are 2 offices [1]. That office is in Berlin [1].", ""),
        ("1. Leave is ten days [1]\n2. The hotel limit is 90 euros [2]", ""),
    ],
)
def test_supported_sentences_stay_unless_they_mislead_alone(written, shown):
    result = checked(written)
    assert result.problems
    assert (result.text, len(result.citations)) == (shown, bool(shown))


@pytest.mark.parametrize(("period", "is_supported"), [("one year", True), ("two years", False)])
def test_a_second_opinion_can_pass_a_converted_number_but_not_an_invented_one(period, is_supported):
    result = checked(f"Claims are due within {period} [1].", "When are claims due?", POLICY, lambda cases: [True])
    assert (not result.problems) == is_supported


@pytest.mark.parametrize(
    ("question", "written", "is_supported"),
    [
        ("Which desk has <PERSON_aaaaaa>?", "<PERSON_aaaaaa> is at desk D100 [1].", True),
        ("Which desk has <PERSON_aaaaaa>?", "<PERSON_aaaaaa> is at desk D101 [1].", False),
        ("Which desk has <PERSON_cccccc>?", "The desk is D101 [1].", False),
        ("Who has desk D101?", "<PERSON_bbbbbb> has desk D101 [1].", True),
        ("What does E-4021 mean?", "E-4021 means that the account is locked [2].", True),
        ("What does E-4021 mean?", "E-4021 means that the certificate expired [2].", False),
        ("What does E-4022 mean?", "It means that the account is locked [2].", False),
    ],
)
def test_a_claim_about_a_person_or_code_rests_on_their_own_row(question, written, is_supported):
    tables = [
        source(1, "| Name | Desk |\n| <PERSON_aaaaaa> | D100 |\n| <PERSON_bbbbbb> | D101 |"),
        source(2, "| Code | Meaning |\n| E-4012 | Certificate expired |\n| E-4021 | Account locked |"),
    ]
    assert (not checked(written, question, tables).problems) == is_supported
