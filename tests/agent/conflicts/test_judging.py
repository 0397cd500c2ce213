import pytest

from agent.conflicts import candidates, judging
from agent.conflicts.claims import claims
from agent.conflicts.comparing import Located, Pair
from catalog.settings.models import Models


def difference(one, other, titles=("Handbook", "Memo")):
    mine, theirs = (claims(text, 0, "file", title) for text, title in zip((one, other), titles, strict=True))
    for claim in mine:
        for promise, rival, _ in candidates.of(claim, [theirs]):
            if judging.is_conflict(Models(), claim, rival, promise):
                return Pair(Located(None, claim), Located(None, rival), promise).difference
    return None


@pytest.mark.parametrize(
    ("expected", "one", "other"),
    [
        ("figure", "Employees get 22 days of annual leave.", "Staff have twenty-seven days of annual leave."),
        ("figure", "Hand in receipts within two weeks.", "Hand in receipts within 30 days."),
        ("figure", "Timesheets are due on Friday.", "Timesheets are due on Monday."),
        ("figure", "Leave must be used by 31 March.", "Leave must be used by June 30."),
        ("figure", "The office opens at 9:00.", "The office opens at 8:30 am."),
        ("figure", "员工每年享有十五天年假。", "員工每年有 10 天年假。"),
        ("figure", "住宿费每晚不得超过500元。", "住宿费每晚最多800元。"),
        ("figure", "Employees get 22 days of annual leave.", "| Leave | Length |\n|---|---|\n| Annual | 27 days |"),
        ("figure", "住宿费每晚不得超过500元。", "| 项目 | 每晚上限 |\n|---|---|\n| 住宿费 | 800元 |"),
        ("opposite", "公司的停车场不收费。", "公司的停车场是要收费的。"),
        ("opposite", "Dogs are not allowed in the office.", "You may bring dogs to the office."),
        ("opposite", "年假不得跨年结转。", "年假可以跨年结转。"),
        ("other", "Overtime must be approved by your manager.", "Overtime must be approved by the finance director."),
        ("figure", "Staff must change passwords every 30 days.", "Employees must change passwords every 90 days."),
        pytest.param(
            *("other", "加班须经部门经理批准。", "加班须经财务总监批准。"),
            marks=pytest.mark.xfail(strict=True, reason="the judge is not sure of two such short sentences"),
        ),
        ("figure", "Return a missed call within an hour.", "Return a missed call within three hours."),
        ("figure", "迟交租金的，每天加收万分之五的违约金。", "迟交租金的，每天加收千分之一的违约金。"),
        ("other", "A helmet is required in the yard.", "A helmet is optional in the yard."),
        (None, "<PERSON_abcdef> has 22 days of leave left.", "<PERSON_ghijkl> has 27 days of leave left."),
        (None, "Hand in receipts within two weeks.", "Hand in receipts within 14 days."),
        (None, "Employees get 22 days of annual leave.", "Employees get 10 days of sick leave."),
        (
            None,
            "Staff are entitled to 25 days of annual leave a year.",
            "Staff are entitled to 6 days of sick leave a year.",
        ),
        (None, "员工每年享有十五天年假。", "员工每年享有十天病假。"),
        (None, "A review takes 4 to 6 weeks.", "A review takes 5 weeks."),
        (None, "Dogs are not allowed in the office.", "Dogs are prohibited in the office."),
        (None, "Meals may cost no more than $50.", "Meals may cost $50."),
        (
            None,
            "After 5 years of service you get 25 days of leave.",
            "After 10 years of service you get 30 days of leave.",
        ),
        (None, "Employees get 22 days of leave.", "Employees with 5 years of service get 25 days of leave."),
        (None, "工作满1年的，年假5天。", "工作满10年的，年假10天。"),
        (None, "Staff in France get 25 days of leave.", "Staff in Spain get 22 days of leave."),
        (None, "北京的住宿费每晚500元。", "成都的住宿费每晚350元。"),
        (None, "The X200 has a warranty of 2 years.", "The X300 has a warranty of 3 years."),
        (None, "Managers get 30 days of annual leave.", "Interns get 10 days of annual leave."),
        (None, "In 2024 the fee was $40 a month.", "In 2025 the fee was $45 a month."),
        (None, "| Grade | Leave |\n|---|---|\n| A | 22 days |", "| Grade | Leave |\n|---|---|\n| A | 27 days |"),
        (None, "本办法自2020年1月1日起施行。", "本办法自2020年5月1日起施行。"),
    ],
)
def test_statements_conflict_only_where_both_cannot_hold(expected, one, other):
    assert difference(one, other) == difference(other, one) == expected


@pytest.mark.parametrize(
    ("expected", "titles"),
    [
        (None, ("Aurora kettle", "Borealis kettle")),
        (None, ("Terms for France", "Spain")),
        (None, ("Order 10441", "Order 10442")),
        ("figure", ("Warranty policy", "Warranty FAQ")),
        ("figure", ("Warranty 2025", "Warranty 2026")),
        ("figure", ("Warranty v1", "Warranty v2")),
    ],
)
def test_titles_tell_products_and_countries_apart(expected, titles):
    assert difference("The warranty lasts 2 years.", "The warranty lasts 3 years.", titles) == expected
