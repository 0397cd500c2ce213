"""What the asker gets when claims are doubtful or unsupported."""

import pytest

from tests.scripted_model import error, said

QUESTION = "I took 4 days of annual leave. How many days are left?"
WORKED_OUT = "You have 48 hours of annual leave left [1]."  # at eight hours a day, which no source says


def test_the_cheap_model_settles_a_doubtful_claim(acme, model):
    acme.configure(llm=model.settings(cheap_model="small"))
    model.script(WORKED_OUT, {"supported": [True, False]})
    assert acme.ask(QUESTION, "bo")["answer"] == WORKED_OUT
    assert [each["model"] for each in model.requests] == ["scripted", "small"]
    assert "ten days of annual leave" in said(model.requests[1])


@pytest.mark.parametrize(
    "opinion", [*({"supported": each} for each in ([False, False], [True], [True, True])), error(403)]
)
def test_a_doubtful_number_fails_without_the_cheap_models_consent(acme, model, opinion):
    acme.configure(llm=model.settings(cheap_model="small"))
    model.script(WORKED_OUT, opinion, WORKED_OUT, opinion)
    assert acme.ask(QUESTION, "bo")["fallback"] == "unsupported"


def test_a_sentence_that_stays_unsupported_is_left_out_with_a_note(acme, model):
    written = "Employees get ten days of leave [1]. Managers get 45 days [1]."
    model.script(written, written)
    answer = acme.ask("How many days of annual leave do employees get?", "bo")
    assert answer["answer"].startswith("Employees get ten days of leave [1].\n\nNote: part of this answer was left out")
    assert answer["fallback"] is None


def test_a_simple_sum_needs_no_cheap_model(acme, model):
    model.script(written := "You get ten days of annual leave, so you have 6 days left [1].")
    assert acme.ask(QUESTION, "bo")["answer"] == written
