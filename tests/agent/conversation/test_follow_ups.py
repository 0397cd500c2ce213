"""Completing a follow-up without a model."""

import pytest

from agent.conversation import follow_ups
from tests.agent.specialists.test_harness import steps
from tests.scripted_model import ScriptedModel, Turn

LEAVE, HOTEL = "How many days of annual leave do I get?", "What is the hotel limit?"
FILES = {
    "leave.md": "# Leave\n\n## Annual leave\n\nStaff get 27 days of annual leave. Your line manager approves it.\n\n"
    "## Sick leave\n\nSick leave is paid for 12 days a year. The company doctor approves it.",
    "travel.md": "# Travel\n\n## Hotels\n\nThe hotel limit is 150 euros a night.\n\n"
    "## Meals\n\nMeals are covered up to 45 euros a day.",
    "rates.md": "# Mileage\n\n| Country | Rate per mile |\n|---|---|\n| France | 31 cents |\n| Spain | 26 cents |",
    "office.md": "# Office\n\n## Canteen\n\nThe canteen is on the second floor.\n\n"
    "## Parking\n\nA parking permit costs 40 euros. Apply at the front desk.\n\n"
    "## Lockers\n\nTo apply for a locker, fill in form L2.",
    "休假.md": "# 休假\n\n## 年假\n\n员工每年享有15天年假。\n\n## 病假\n\n带薪病假每年最多10天。",
}


@pytest.fixture(scope="module")
def site(open_office):
    with open_office() as office:
        for name, text in FILES.items():
            office.write(f"docs/{name}", text)
        office.sync()
        yield office


def last_answer(site, first, *others):
    session = site.ask(first, new_session=True)["session"]
    return [site.ask(question, session=session) for question in others][-1]


@pytest.mark.parametrize(
    ("questions", "right", "wrong"),
    [
        ((LEAVE, "What about sick leave?"), "12 days", "27 days"),
        ((LEAVE, "Sick leave?"), "12 days", "27 days"),
        ((LEAVE, "Who approves it?"), "line manager", "doctor"),
        ((LEAVE, "And sick leave?", "Who approves it?"), "doctor", "line manager"),
        ((HOTEL, "And for meals?"), "45 euros", "150"),
        ((HOTEL, "Where is the canteen?"), "second floor", "150"),
        (("What is the mileage rate in France?", "And in Spain?"), "26 cents", "150"),
        (("How much is a parking permit?", "How do I apply?"), "front desk", "L2"),
        (("年假有多少天？", "那病假呢"), "10天", "15天"),
    ],
)
def test_a_follow_up_is_answered_for_its_own_subject(site, questions, right, wrong):
    answer = last_answer(site, *questions)["answer"]
    assert right in answer
    assert wrong not in answer


def test_a_follow_up_without_an_answer_does_not_get_the_earlier_one(site):
    assert last_answer(site, HOTEL, "What about pets?")["status"] == "refused"


@pytest.mark.parametrize(
    "question",
    [
        "When is lunch?",
        "How do I reach IT support?",
        "Is it possible to work from home?",
        "Can contractors bring their own laptops to the office?",
        "年假怎么申请呢？",
    ],
)
def test_a_whole_question_stands_alone(question):
    assert not follow_ups.leans_on_earlier(question)


@pytest.mark.parametrize(
    ("question", "completed"),
    [
        ("Who approves it?", "Who approves hotel limit France?"),
        ("Since when is that?", "hotel limit France: Since when is that?"),
    ],
)
def test_a_follow_up_borrows_the_earlier_subject(question, completed):
    assert follow_ups.with_subject(question, "What is the hotel limit in France?") == completed


def test_the_record_ends_on_the_confidence_of_an_answer_of_several_quotes(site):
    with ScriptedModel({"questions": [HOTEL, LEAVE]}, Turn(finish="content_filter")) as model:
        site.configure(llm=model.settings())
        answer = site.ask(f"{HOTEL} {LEAVE}")
    site.configure(llm=None)
    figures = [each["confidence"] for name in ("quote", "conclude") for each in steps(site, answer, name)]
    assert len(figures) > 1 and figures[-1] == min(figures) == answer["confidence"]
