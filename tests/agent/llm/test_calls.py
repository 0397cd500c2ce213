"""The model's calls on their own: repairs, retries and the breaker."""

import subprocess
import sys

import pytest
from pydantic import BaseModel

from agent.llm import Model, ModelError
from agent.llm.replies import json_object
from catalog.agents import breaker
from catalog.schema.base import now
from tests.scripted_model import Turn, error, said

HELLO = [{"role": "user", "content": "Hello"}]


class Invoice(BaseModel):
    total: int


def model_for(office, user="bo", tenant="acme"):
    identity = office.identity(user, tenant)
    return Model(office.catalog, identity)


def failure(office, user="bo"):
    with pytest.raises(ModelError) as caught:
        model_for(office, user).chat(HELLO)
    return caught.value


def spent(office, user="bo"):
    return office.client(user).usage().budgets[0].tokens


def test_a_typed_reply_is_repaired_at_most_twice(acme, model):
    model.script("no idea", {"total": "many"}, 'Here:\n```json\n{"total": 3}\n```')
    assert model_for(acme).typed(Invoice, "Read it.", "Total 3") == Invoice(total=3)
    assert "total: Input should be a valid integer" in said(model.requests[2])
    model.script({}, {}, {})
    with pytest.raises(ModelError, match="two repairs"):
        model_for(acme).typed(Invoice, "Read it.", "Total 3")


def test_passing_faults_are_retried_and_retry_after_is_honoured(acme, model, pauses):
    model.script(error(429, retry_after=7), error(500), "Hi")
    assert model_for(acme).chat(HELLO).text == "Hi"
    assert pauses[0] == 7 and pauses[1] < 1
    assert spent(acme) == 100


def test_retries_are_bounded_by_count_and_deadline_and_skip_final_faults(acme, model, pauses):
    model.script(error(500), Turn(body=b"<html>"), Turn(body=b'{"choices": []}'))
    assert "no chat completion" in str(failure(acme))
    model.script(error(429, retry_after=3600))
    assert "429" in str(failure(acme))
    model.script(error(401, "Bad key sk-12345"))
    assert str(failure(acme)) == "The language model is unavailable (HTTP 401; check the API key)."
    assert len(pauses) == 2


def test_a_silent_server_runs_into_the_timeout_and_then_the_deadline(acme, model):
    model.always = Turn("late", delay=60)
    acme.configure(llm=model.settings(timeout="0.3s", retries=0))
    assert "llm.timeout" in str(failure(acme))
    acme.configure(llm=model.settings(), limits={"deadline": "0.5s"})
    assert failure(acme).reason == "limit"


def test_missing_usage_is_estimated(acme, model):
    model.script(Turn("word " * 60, tokens=None))
    model_for(acme).chat(HELLO)
    assert 60 <= spent(acme) <= 200


def test_the_breaker_opens_and_later_lets_one_call_try(acme, model, pauses, monkeypatch):
    model.script(*[error(503)] * breaker.FAILURES)
    assert ["repeatedly" in str(failure(acme)) for _ in range(3)] == [False, False, True]
    monkeypatch.setattr(breaker, "now", lambda: now() + breaker.PAUSE)
    model.script("Hi", "Hi")
    assert [model_for(acme).chat(HELLO).text for _ in range(2)] == ["Hi", "Hi"]


LOADED = """
import sys, ragtrail
with ragtrail.open(sys.argv[1]) as base:
    operator = base.as_operator(tenant="acme")
    operator.search("hotel")
    print(operator.ask("What is the hotel limit?").status, operator.sync(["docs"]).batches[0].changed)
print("tenacity" in sys.modules)
"""


def test_a_search_a_quoted_answer_and_an_unchanged_sync_load_no_retry_library(acme):
    done = subprocess.run([sys.executable, "-c", LOADED, acme.home], capture_output=True, text=True)
    assert done.stdout.split() == ["answered", "0", "False"], done.stderr


def test_a_reply_is_scrubbed_also_in_the_keys_of_objects_in_a_list(acme, model):
    model.script({"records": [{"zoe@example.com": ["yan@example.com"]}]})
    assert "example.com" not in model_for(acme).chat(HELLO).text


def test_json_among_other_words_hides_no_value_behind_escapes(acme, model):
    model.script('Here it is: {"note": "write to zoe\\u0040example\\u002ecom"} Done.')
    text = model_for(acme).chat(HELLO).text
    assert json_object(text)["note"].startswith("write to <EMAIL_ADDRESS_") and text.endswith("} Done.")
