"""Which questions count as the same as a verified one."""

import pytest

from agent.verified.matching import _FITTED_TO, SERVES, Candidate, Judge, Wording, _rule_out
from agent.verified.vectors import QuestionVectors
from catalog.settings.models import Models
from catalog.store import Catalog
from ragtrail.common.errors import UsageError
from retrieval.wording.glossary import in_preferred_terms

ANA, BO = "<PERSON_aaaaaa>", "<PERSON_bbbbbb>"


@pytest.mark.parametrize(
    ("known", "asked", "is_ruled_out"),
    [
        ("Who signs orders over 2,000 euros?", "who signs an order above 2k", False),
        ("Who signs orders over 2,000 euros?", "Who signs orders over 20,000 euros?", True),
        ("Who signs orders over 2,000 euros?", "Who signs orders under 2,000 euros?", True),
        ("Who signs orders?", "Who signs orders of 900 euros?", True),
        ("How is severance calculated?", "been here 6 years, what severance do i get", False),
        ("How large was the bonus?", "How large was the bonus in 2019?", True),
        ("What do I get after 10 years?", "what do i get after 5 years", True),
        ("年假有几天？", "工作12年了年假有几天", False),
        ("年假有几天？", "2019年的年假有几天", True),
        ("两万元以上的订单谁签？", "20000以上的订单找谁签", False),
        ("两万元以上的订单谁签？", "两万元以下的订单谁签？", True),
        ("Who signs orders?", f"Who signs the orders of {BO}?", True),
        (f"Who signs for {ANA}?", "Who signs?", True),
    ],
)
def test_another_amount_or_person_or_the_opposite_case_is_ruled_out(known, asked, is_ruled_out):
    assert _rule_out(Wording(asked, {}), Candidate(Wording(known, {}), 1.0)) == is_ruled_out


@pytest.mark.parametrize(("name", "is_same"), [("Clark", True), ("John Smith", False)])
def test_a_part_of_a_name_is_that_person_and_a_namesake_is_not(name, is_same):
    known = Candidate(Wording(f"Who signs for {ANA}?", {ANA: "John Clark"}), 1.0)
    assert _rule_out(Wording(f"Who signs for {BO}?", {BO: name}), known) != is_same


def is_served(folder, known, asked, settings="", answer="Ask at the front desk."):
    (folder / "ragtrail.yaml").write_text(f"sources: {{docs: {{location: ., owner: me}}}}\n{settings}")
    with Catalog(folder) as catalog:
        embedder = QuestionVectors(catalog)
        first, second = embedder.of([known, asked])
        candidate = Candidate(Wording(known, {}), float(first @ second), answer)
        return Judge(catalog, "default", embedder).best(Wording(asked, {}), [candidate], SERVES) == 0


@pytest.mark.parametrize(
    ("known", "asked", "is_same"),
    [
        ("How do I borrow a projector?", "whats the process for borrowing a projector", True),
        ("How do I borrow a projector?", "投影仪怎么借", True),
        ("How do I borrow a projector?", "How do I return a projector?", False),
        ("How do I borrow a projector?", "How do I borrow a projector, and who repairs it?", False),
        ("储物柜的押金是多少？", "柜子押金要交多少钱", True),
        ("储物柜的押金是多少？", "储物柜的押金什么时候退？", False),
    ],
)
def test_a_rewording_is_served_and_a_near_miss_is_not(tmp_path, known, asked, is_same):
    answer = "Ask at the front desk." if known.isascii() else "押金五十元。"
    assert is_served(tmp_path, known, asked, answer=answer) == is_same


@pytest.mark.parametrize(
    ("known", "answer", "asked"),
    [
        ("When is payday?", "Salaries are paid on the 25th of each month.", "how soon do we pay vendors"),
        ("每月几号发工资？", "每月十日发放，遇节假日提前。", "几月份涨工资"),
    ],
)
def test_a_question_of_the_same_form_on_another_subject_is_not_served(tmp_path, known, answer, asked):
    assert not is_served(tmp_path, known, asked, answer=answer)


@pytest.mark.parametrize(
    "answer", ["No.", "No. " + "The building's lease forbids it, and some of us are allergic. " * 40]
)
def test_the_shortest_answer_is_served_and_so_is_a_long_one(tmp_path, answer):
    assert is_served(tmp_path, "Are pets permitted in the office?", "can i have a pet at the office", answer=answer)


def test_the_weights_were_fitted_to_the_default_models():
    assert (Models().embedder, Models().reranker) == _FITTED_TO


def test_the_matcher_decides_alone_without_an_answer_or_with_another_reranker(tmp_path):
    known, unusable = "How do I borrow a projector?", "models: {reranker: acme/reranker@main}"
    for options in ({"answer": ""}, {"settings": unusable}):
        assert is_served(tmp_path, known, "whats the process for borrowing a projector", **options)
        assert not is_served(tmp_path, known, "How do I return a projector?", **options)


def test_the_matcher_is_not_loaded_for_the_same_words_or_another_subject(tmp_path):
    known, unusable = "How do I borrow a projector?", "models: {matcher: acme/matcher@main}"
    assert is_served(tmp_path, known, "how do i borrow a projector", unusable)
    assert not is_served(tmp_path, known, "Is sick leave paid?", unusable)
    with pytest.raises(UsageError, match="acme/matcher"):
        is_served(tmp_path, known, "Where can I borrow a projector?", unusable)


def test_a_term_of_the_glossary_means_the_same_as_its_synonyms(tmp_path):
    questions = "How do I book the blue room?", "How do I book the fishbowl?"
    assert not is_served(tmp_path, *questions)
    assert is_served(tmp_path, *questions, "tenants: {default: {glossary: {blue room: [fishbowl]}}}")


def test_the_longest_term_of_the_glossary_is_replaced_once():
    glossary = {"annual leave": ["leave", "PTO"], "absence": ["sick leave"], "IT": ["tech"]}
    assert in_preferred_terms("Is it pto, annual leave or sick leave?", glossary) == (
        "Is it annual leave, annual leave or absence?"
    )
