"""Answers heed which edition of a document is in force."""

import os
import re
from datetime import UTC, date, datetime
from types import SimpleNamespace

import pytest

from agent.answering import editions
from ragtrail.common.text.characters import is_chinese
from retrieval.validity import Validity
from tests.scripted_model import ScriptedModel, said

YEAR = datetime.now(UTC).year
# Each group's outdated files are written last, so that their times would mislead.
FILES = {
    "parking-change.md": f"# Amendment 2 to the parking rules\n\nWith effect from 1 March {YEAR - 1}, the monthly fee "
    "for a parking permit rises to 55 euros. Nothing else changes.",
    "parking.md": "# Parking rules\n\n## Permits\n\nA parking permit costs 40 euros a month.\n\n"
    "## Bicycles\n\nBicycles are kept in the shed behind the canteen.",
    "travel-next.md": f"---\ntitle: Travel policy\neffective: {YEAR + 1}-06-01\n---\n"
    "## Hotels\n\nThe hotel limit is 210 euros a night, breakfast included.",
    "travel.md": f"---\ntitle: Travel policy\neffective_date: {YEAR - 1}-01-01\n---\n"
    "## Hotels\n\nWhen you travel for work, we pay for a hotel up to a limit of 180 euros for each night.",
    "travel-before.md": f"---\ntitle: Travel policy\neffective: {YEAR - 4}-01-01\nexpires: {YEAR - 2}-12-31\n---\n"
    "## Hotels\n\nThe hotel limit is 120 euros a night.",
    "equipment.md": "# Equipment\n\nWe replace each laptop after four years of use.",
    "it-rules.md": "# IT rules\n\nThis document has expired.\n\n## Laptops\n\nLaptops are replaced every three years.",
    "gym.md": f"# Gym offer\n\nThis policy is valid until 30 June {YEAR - 1}.\n\n## Subsidy\n\n"
    "The gym subsidy is 25 euros a month.",
    "passwords-v10.md": "# Password standard v10\n\nChoose a password whose length is at least 16 characters.",
    "passwords-v9.md": "# Password standard v9\n\nThe minimum password length is 8 characters. Change it yearly.",
    "memo.txt": f"Memo\n\nFrom 1 May {YEAR - 1}, the notice for booking a meeting room changes to 3 hours.",
    "rooms.md": "# Meeting rooms\n\nBook a meeting room with 48 hours of notice.",
    "vehicles.md": "---\nsupersedes: own-car.md\n---\nThe mileage of private cars is paid at 38 cents a kilometre.",
    "own-car.md": "# Using your own car\n\nThe mileage rate is 30 cents per kilometre.",
    "vpn.md": "# VPN\n\nA red icon means that your certificate has expired.\n\nExpired: renew it in the portal.",
    "加班新.md": "# 加班管理办法\n\n## 餐补\n\n工作日加班超过两小时的，发放加班餐补45元。\n\n## 附则\n\n"
    f"本办法自{YEAR - 1}年3月1日起施行，原《加班管理办法》同时废止。",
    "加班.md": f"# 加班管理办法\n\n## 餐补\n\n加班餐补为每次20元。\n\n## 附则\n\n本办法自{YEAR - 5}年1月1日起施行。",
    "通知.md": "# 关于调整《通讯补贴规定》的通知\n\n经研究决定，每月通讯补贴标准调整为150元。",
    "通讯.md": "# 通讯补贴规定\n\n员工的通讯补贴标准为每月80元。",
    "班车.md": "# 班车安排\n\n本通知已失效。\n\n## 时间\n\n早班车每天7点20分发车。",
}


@pytest.fixture(scope="module")
def site(open_office):
    with open_office() as office:
        for number, (name, text) in enumerate(FILES.items()):
            moment = office.write(f"docs/{name}", text).stat().st_mtime - 1000 + number
            os.utime(office.home / "docs" / name, (moment, moment))
        office.sync()
        yield office


@pytest.mark.parametrize(
    ("question", "right", "wrong", "note"),
    [
        ("How much does a parking permit cost?", "55 euros", "40", "earlier edition differs: docs/parking.md"),
        (f"What did a parking permit cost in {YEAR - 3}?", "40 euros", "55", "later edition"),
        ("What is the hotel limit?", "180 euros", "120", "later edition"),
        ("What is the current hotel limit?", "180 euros", "210", "earlier edition"),
        (f"What was the hotel limit in {YEAR - 3}?", "120 euros", "180", "no longer in force"),
        ("What is the hotel limit in the latest travel policy?", "210 euros", "180", "not in force yet"),
        ("How often are laptops replaced?", "four years", "three", "docs/it-rules.md"),
        ("How much is the gym subsidy?", "25 euros", "edition", "[1] says that it is no longer in force"),
        ("What is the minimum password length?", "16 characters", "8 characters", "earlier edition"),
        ("How much notice do I need to book a meeting room?", "3 hours", "48", "docs/rooms.md"),
        ("What is the mileage rate per kilometre?", "38 cents", "30", "docs/own-car.md"),
        ("加班餐补是多少？", "45元", "20元", "docs/加班.md"),
        (f"{YEAR - 3}年的加班餐补是多少？", "20元", "45元", "docs/加班新.md"),
        ("现在通讯补贴每月多少钱？", "150元", "80元", "docs/通讯.md"),
        ("早班车几点发车？", "7点20分", "版本", "已不再有效"),
    ],
)
def test_the_edition_of_the_time_asked_about_is_quoted(site, question, right, wrong, note):
    answer = site.ask(question, "bo")["answer"]
    assert right in answer
    assert wrong not in answer
    assert note in answer


@pytest.mark.parametrize(
    ("title", "old", "new", "question"),
    [
        (
            "Meal policy {}",
            "The meal allowance is {} euros a day.",
            "Staff on a trip may claim up to 640 euros a week as their meal allowance.",
            "What is the meal allowance?",
        ),
        (
            "差旅管理办法（{}年版）",
            "出差住宿标准为每晚{}元。",
            "员工出差期间，酒店住宿标准为每晚不超过640元。",
            "出差住宿标准是多少？",
        ),
    ],
    ids=["English", "Chinese"],
)
def test_the_edition_in_force_is_found_behind_many_that_answer_more_plainly(office, title, old, new, question):
    for year in range(YEAR - 14, YEAR + 1):
        office.write(f"docs/{year}.md", f"# {title.format(year)}\n\n{new if year == YEAR else old.format(year % 100)}")
    office.sync()
    assert "640" in office.ask(question, "bo")["answer"]


def test_an_amendment_leaves_other_subjects_alone(site):
    answer = site.ask("Where are bicycles kept?", "bo")["answer"]
    assert "shed" in answer
    assert "Note" not in answer


@pytest.mark.parametrize(
    ("title", "statement", "changes"),
    [
        ("车辆管理办法实施细则", "2021年5月8日《关于修改〈车辆管理办法实施细则〉的决定》第一次修订", False),
        ("车辆管理办法实施细则", "本细则对《车辆管理办法》作如下调整", True),
        ("Fleet rules for drivers", "First amendment of the Fleet rules for drivers, May 2021", False),
        ("Fleet rules for drivers", "The Fleet rules for drivers are an addendum to the Fleet rules", True),
        ("Fleet", "This amends the Fleet rules", True),
        ("Amendment to the Fleet rules", "Amendment to the Fleet rules", True),
    ],
)
def test_a_documents_own_revisions_do_not_amend_one_whose_title_is_part_of_its_own(title, statement, changes):
    def edition(title, amends):
        excerpt = SimpleNamespace(passage=SimpleNamespace(document=f"docs/{title}.md"))
        return editions.Edition(excerpt, 0, Validity(title, None, None, None, (), False, False, "", amends))

    other = edition("车辆管理办法" if is_chinese(title) else "Fleet rules", "")
    assert edition(title, statement).changes(other) == changes


def test_a_document_about_expiry_has_not_expired(site):
    answer = site.ask("What does a red VPN icon mean?", "bo")["answer"]
    assert "certificate" in answer
    assert "Note" not in answer


def test_an_edition_that_the_asker_may_not_read_is_not_mentioned(office):
    office.source("board", readers=["group:hr"])
    office.write("docs/parking.md", FILES["parking.md"])
    office.write("board/parking-change.md", FILES["parking-change.md"])
    office.sync()
    office.sync("board")
    assert office.ask("How much does a parking permit cost?", "bo")["answer"].endswith("40 euros a month. [1]")


def test_a_follow_up_that_names_a_year_keeps_the_last_subject(site):
    session = site.ask("What is the hotel limit?", new_session=True)["session"]
    assert "55 euros" in site.ask("And a parking permit?", session=session)["answer"]
    assert "40 euros" in site.ask(f"And in {YEAR - 3}?", session=session)["answer"]


@pytest.mark.parametrize(
    ("price", "note"), [(55, "earlier edition differs: docs/parking.md"), (40, "differs: docs/parking-change.md")]
)
def test_a_models_answer_names_the_edition_that_differs(site, price, note):
    def reply(request):
        number = re.findall(r"\[(\d+)\]", said(request).partition(f"{price} euros")[0])[-1]
        return f"A parking permit costs {price} euros a month [{number}]."

    with ScriptedModel(reply) as model:
        site.configure(llm=model.settings(passages=30))
        answer = site.ask("How much does a parking permit cost?")
    site.configure(llm=None)
    assert (answer["fallback"], len(answer["citations"])) == (None, 2)
    assert answer["answer"].endswith(f"{note} [2].")


@pytest.mark.parametrize("question", ["What is the dress code?", "有没有股票期权？"])
def test_half_of_the_closest_passages_are_in_the_askers_language(site, question):
    assert sum(is_chinese(each["text"]) == is_chinese(question) for each in site.ask(question)["closest"]) >= 2


def test_a_year_is_kept_from_the_reranker_only_where_it_picks_an_edition():
    def read(question, text, start):
        validity = Validity("", start, None, start, (), False, False, "", "")
        hits = [SimpleNamespace(document_id="a", heading="", text=text)]
        return editions.without_year(question, hits, {"a": validity}, date(2027, 1, 1))

    begun = date(2020, 1, 1)
    assert read("2024年的餐补是多少", "餐补20元。", begun) == "餐补是多少"
    for text, start in (("It is 5.", None), ("It is 5.", date(2026, 1, 1)), ("In 2021 it was 5.", begun)):
        assert read("the fee in 2024", text, start) == "the fee in 2024"
