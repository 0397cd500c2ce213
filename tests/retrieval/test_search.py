import os

import pytest

from ragtrail.common.text.sentences import sentences
from retrieval import likeness
from retrieval.index import point_ids
from retrieval.wording import glossary

DOCUMENTS = {
    "leave.md": "# Leave\n\nFull-time employees get 25 days of annual leave each year.",
    "hotel.md": "# Travel\n\n| Expense | Limit |\n| --- | --- |\n| Hotel | 180 euros a night |\n| Meals | 45 euros |",
    "printer.md": "# Printers\n\nError ZX-4471 means that the toner is empty.",
    "nianjia.md": "员工每年享有十天年假",
    "banche.md": "班车每天早上八点从人民广场出发。",
    "nianhui.md": "公司年会在假日酒店举行。",
    "laptop.md": "# Theft\n\nIf your laptop is stolen, do this:\n\n1. Call the help desk.\n2. Change your password.",
}
POLICY = "# Parking\n\nStaff may park in the garage under the main building. A parking permit costs {} euros a month."


@pytest.fixture(scope="module")
def company(open_office):
    with open_office() as office:
        for name, text in DOCUMENTS.items():
            office.write(f"docs/{name}", text)
        for name, price, modified in [
            ("parking-a.md", 30, 1.6e9),
            ("parking-b.md", 40, 1.7e9),
            ("parking-c.md", 30, 1.5e9),
        ]:
            os.utime(office.write(f"docs/{name}", POLICY.format(price)), (modified, modified))
        office.config["tenants"]["acme"]["glossary"] = {"toner": ["blorp"]}
        office.source(url="https://wiki.example.com/{path}")
        office.sync()
        yield office


@pytest.mark.parametrize(
    ("question", "document"),
    [
        ("How much vacation do full-time staff have?", "leave.md"),
        ("zx-4471", "printer.md"),
        ("班车几点出发？", "banche.md"),
        ("When does the shuttle bus depart?", "banche.md"),
        ("笔记本电脑被偷了怎么办？", "laptop.md"),
        ("Is the blorp empty?", "printer.md"),
    ],
)
@pytest.mark.parametrize("rerank", [False, True])
def test_finds_by_meaning_keyword_language_and_glossary(company, question, document, rerank):
    hit = company.search(question, "bo", rerank=rerank)[0]
    assert (hit["document"], hit["url"]) == (f"docs/{document}", f"https://wiki.example.com/{document}")


def test_keywords_alone_rank_chinese(company):
    projection = company.base.projection
    terms = projection.terms.of_question("年假", []).all
    scores = projection.index(projection.current()).match(terms, {"tenant": ["acme"]}, 5)
    (hit,) = company.base.searcher.search(company.identity(), DOCUMENTS["nianjia.md"], 1)
    assert point_ids.document(max(scores, key=scores.get)) == hit.document_id


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How many days of annual leave do full-time employees get?", "25 days of annual leave each year. [1]"),
        ("What is the limit for a hotel?", "Expense: Hotel; Limit: 180 euros a night"),
        ("What do I do if my laptop is stolen?", "do this:\n1. Call the help desk.\n2. Change your password. [1]"),
        ("班车几点出发？", "班车每天早上八点从人民广场出发。 [1]"),
    ],
)  # fmt: skip
def test_quotes_sentences_rows_and_the_list_that_a_sentence_introduces(company, question, answer):
    result = company.ask(question, "bo")
    assert result["status"] == "answered" and answer in result["answer"]


@pytest.mark.parametrize(
    ("question", "words"),
    [("Who won the world cup?", "no answer that I am sure of"), ("谁赢了世界杯？", "没有找到有把握的答案")],
)
def test_refuses_in_the_language_of_the_question(company, question, words):
    result = company.ask(question, "bo")
    assert (result["status"], result["citations"]) == ("refused", []) and words in result["answer"]


def test_of_near_duplicates_an_answer_prefers_the_newer_and_names_the_other(company):
    result = company.ask("How much does a parking permit cost?", "bo")
    assert "40 euros" in result["answer"] and "30 euros" not in result["answer"]
    newer, older = (each["document"] for each in result["citations"])
    assert newer == "docs/parking-b.md" and older in result["answer"]


def test_near_duplicates_are_grouped_and_kept(company):
    (source,) = company.json("status")["sources"]
    assert [sorted(group) for group in source["near_duplicates"]] == [[f"docs/parking-{each}.md" for each in "abc"]]
    assert source["documents"] == len(DOCUMENTS) + 3


def test_likeness_estimates_the_share_of_common_word_pairs():
    words = [f"w{number}" for number in range(400)]
    sketches = [likeness.sketch(" ".join(words[start : start + 200])) for start in (0, 10, 100, 200)]
    estimates = [likeness.likeness(sketches[0], each) for each in sketches]
    assert estimates == pytest.approx([1, 0.9, 0.33, 0], abs=0.12)
    assert likeness.near_groups(sketches) == [[0, 1]]


def test_the_glossary_matches_whole_terms_only():
    terms = {"annual leave": ["PTO", "年假"], "information technology": ["IT"]}
    assert glossary.expand("Is it my pto?", terms) == "Is it my pto (annual leave, 年假)?"
    assert glossary.expand("年假有几天", terms) == "年假 (annual leave, PTO)有几天"
    assert glossary.expand("My laptop", terms) == "My laptop"
    assert glossary.preferred_term(" Annual-Leave", terms) == "annual leave"


def test_sentences_end_at_stops_but_not_at_abbreviations():
    text = "1. Dr. J. Smith paid 1.5 euros (e.g. cash). Really? 是的。“好。”完"
    found = [text[start:end] for start, end in sentences(text, 0, len(text))]
    assert found == ["1. Dr. J. Smith paid 1.5 euros (e.g. cash).", "Really?", "是的。", "“好。”", "完"]
