"""What an edit makes of an answer, judged from the texts alone."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from governance.impact import statements, verdicts

RATES = "| City | Hotel | Meals |\n| --- | --- | --- |\n| London | 200 | 50 |\n| Paris | 180 | 45 |"
LONDON, ROW = "What is the hotel limit in London?", "City: London; Hotel: 200; Meals: 50 [1]"
LEAVE = "Employees get 25 days of annual leave. Requests go through the portal."
DAYS, QUOTED = "How many days of annual leave do employees get?", "Employees get 25 days of annual leave. [1]"
SICK, SICK_DAYS = "员工每年享有十天带薪病假。病假须提前报备。", "员工每年有几天带薪病假？"
BREAKFAST = "Breakfast is included."


def judged(old, new, question, answer, headings=("Policy", "Policy")):
    lost, gained = (statements.of_chunk(text, "", name) for text, name in zip((old, new), headings, strict=True))
    revision = statements.Revision(lost, gained)
    fates = [verdicts.Fate(each, revision.successor(each)) for each in statements.told(lost, question, answer)]
    return verdicts.reason(fates, question, answer)


@pytest.mark.parametrize(
    ("text", "question", "answer", "was", "becomes", "reason"),
    [
        (RATES, LONDON, ROW, "200", "220", "changed"),
        (RATES, LONDON, ROW, "180", "190", None),
        (RATES, LONDON, ROW, "| Paris", "| Rome | 200 | 50 |\n| Paris", None),
        (RATES, LONDON, ROW, "| London | 200 | 50 |", "| Rome | 170 | 40 |", "removed"),
        (RATES, LONDON, "Up to 200 a night in London [1].", "200", "220", "changed"),
        (RATES, LONDON, "Up to 200 a night in London [1].", "180", "190", None),
        (RATES, LONDON, "Up to 200 a night in London [1].", "50", "55", "aside"),
        (RATES, LONDON, "每晚最多 200 [1]", "180", "190", None),
        (RATES, LONDON, f"{ROW}\nCity: Paris; Hotel: 180; Meals: 45", "180", "190", "aside"),
        (RATES, "What are the hotel limits?", f"{ROW}\nCity: Paris; Hotel: 180; Meals: 45", "180", "190", "changed"),
        (LEAVE, DAYS, QUOTED, "25", "27", "changed"),
        (LEAVE, DAYS, QUOTED, "25 days", "25 weeks", "changed"),
        (LEAVE, DAYS, QUOTED, "get", "do not get", "changed"),
        (LEAVE, DAYS, QUOTED, "the portal", "your manager", None),
        (LEAVE, DAYS, QUOTED, "25 days", "**25 Days**", None),
        (LEAVE, DAYS, QUOTED, "25", "twenty-five", "reworded"),
        (LEAVE, DAYS, QUOTED, "Employees get", "All staff receive", "reworded"),
        (LEAVE, DAYS, QUOTED, "Employees get 25 days of annual leave. ", "", "removed"),
        (LEAVE, DAYS, f"{LEAVE} [1]", "the portal", "your manager", "aside"),
        (LEAVE, "How much holiday do employees have?", f"{LEAVE} [1]", "25", "27", "changed"),
        (LEAVE, DAYS, "You have twenty-five days off a year [1].", "25", "27", "changed"),
        (BREAKFAST, "Do I pay for breakfast?", BREAKFAST, "included", "extra", "changed"),
        (SICK, SICK_DAYS, "员工每年享有十天带薪病假。[1]", "十天", "十二天", "changed"),
        (SICK, SICK_DAYS, "员工每年享有十天带薪病假。[1]", "十天", "10天", "reworded"),
        (SICK, SICK_DAYS, "员工每年享有十天带薪病假。[1]", "提前报备", "事后补假条", None),
    ],
)
def test_an_edit_makes_an_answer_wrong_old_or_neither(text, question, answer, was, becomes, reason):
    assert was in text
    assert judged(text, text.replace(was, becomes), question, answer) == reason


def test_a_new_heading_or_column_changes_nothing():
    assert judged(LEAVE, LEAVE, DAYS, QUOTED, ("Leave 2026", "Time off")) is None
    wider = "| City | Hotel | Meals | Taxi |\n| --- | --- | --- | --- |\n| London | 200 | 50 | 30 |"
    assert judged(RATES, wider, LONDON, ROW) is None


def test_the_same_sentence_under_another_heading_does_not_hide_a_change():
    old = statements.of_chunk("The limit is 200 euros.", "", "Hotels > London")
    new = [*statements.of_chunk("The limit is 200 euros.", "", "Hotels > Oslo")]
    new += statements.of_chunk("The limit is 220 euros.", "", "Hotels > London")
    assert statements.Revision(old, new).successor(old[0]).text == "The limit is 220 euros."


@given(st.lists(st.integers(1, 999), min_size=2, max_size=8), st.data())
def test_only_the_row_that_was_told_counts(limits, data):
    def table(values):
        return "| Grade | Limit |\n| --- | --- |\n" + "\n".join(f"| G{'x' * n} | {v} |" for n, v in enumerate(values))

    told, edited = (data.draw(st.integers(0, len(limits) - 1)) for _ in range(2))
    new = [value + (row == edited) for row, value in enumerate(limits)]
    answer = f"Grade: G{'x' * told}; Limit: {limits[told]} [1]"
    assert judged(table(limits), table(new), "What is my limit?", answer) == ("changed" if told == edited else None)


def test_the_heading_over_a_quoted_list_tells_no_other_sentence():
    cited = statements.of_chunk("The 2026 limit is 500 EUR.\n\n- Parking fines", "", "Never refunded in 2026")
    told = statements.told(cited, "fines?", "Never refunded in 2026:\n- Parking fines [1]")
    assert [each.text for each in told] == ["- Parking fines"]
