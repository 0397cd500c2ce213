"""The differences between two questions that rule a verified answer out, whatever the models say."""

import pytest

from agent.verified import words
from agent.verified.matching import Candidate, Wording, _rule_out

ANA, BO = "<PERSON_aaaaaa>", "<PERSON_bbbbbb>"


@pytest.mark.parametrize(
    ("known", "asked", "is_ruled_out"),
    [
        ("Who signs orders over 2,000 euros?", "who signs an order above 2k", False),
        ("Who signs orders over 2,000 euros?", "Who signs orders over 20,000 euros?", True),
        ("Who signs orders over 2,000 euros?", "Who signs orders under 2,000 euros?", True),
        ("Who signs orders?", "Who signs orders of 900 euros?", True),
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


def test_a_word_of_the_glossary_is_no_new_term():
    def new(glossary):
        known = "Where is the blue room?"
        return words.missing(words.terms("Where is the fishbowl?", glossary), known, words.terms(known, glossary))

    assert (new({}), new({"blue room": ["fishbowl"]})) == (["fishbowl"], [])
