"""Budgets and rates hold across threads and processes."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from agent.limits import budgets
from agent.llm import ModelError
from catalog.agents import rates
from catalog.schema.base import now
from ragtrail.common.errors import RateLimitedError
from tests.agent.llm.test_calls import HELLO, failure, model_for, spent
from tests.scripted_model import Turn


def test_a_budget_warns_then_moves_to_the_cheap_model_then_stops(acme, model, caplog):
    acme.configure(llm=model.settings(cheap_model="small", output_tokens=20), limits={"budgets": {"group:hr": 1000}})
    model.script(Turn("a", tokens=800), "b", "c", "for bo")
    for _ in range(3):
        model_for(acme, "ana").chat(HELLO)
    assert [each["model"] for each in model.requests] == ["scripted", "scripted", "small"]
    assert "group hr is 80% spent" in caplog.text
    assert failure(acme, "ana").reason == "budget"
    assert acme.ask("What is the hotel limit?", "ana")["fallback"] == "budget"
    assert model_for(acme, "bo").chat(HELLO).text == "for bo"
    standing = acme.json("usage", "--tenant", "acme")["budgets"]
    assert {"scope": "group:hr", "tokens": 1000, "budget": 1000, "state": "spent"} in standing
    assert [each.scope for each in acme.client("bo").usage().budgets] == ["user:bo"]


def test_of_eight_calls_at_once_only_those_that_the_budget_covers_get_through(acme, model):
    acme.configure(limits={"budgets": {"user": 2100}})
    model.always, together = Turn("Hi", tokens=1000, delay=0.2), threading.Barrier(8)

    def call(each):
        together.wait()
        try:
            return each.chat(HELLO).text
        except ModelError as refusal:
            return refusal.reason

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(call, [model_for(acme) for _ in range(8)])) == ["Hi"] * 2 + ["budget"] * 6
    assert len(model.requests) == 2


SPENDER = """
import contextlib, pathlib, sys
from concurrent.futures import ThreadPoolExecutor
from ragtrail.common.errors import RateLimitedError
from catalog.agents import rates
from agent.llm import Model, ModelError, endpoint
from catalog.access.identity import Identity
from catalog.store import Catalog

catalog = Catalog(pathlib.Path(sys.argv[1]))
def spend(_):
    with contextlib.suppress(ModelError):
        Model(catalog, Identity.of(catalog.settings, "acme", "bo")).chat([{"role": "user", "content": "Hello"}])
    with contextlib.suppress(RateLimitedError):
        rates.admit(catalog, "acme", {"shared": 7})
        return 1
print("ready", flush=True)
input()
print(sum(filter(None, ThreadPoolExecutor(8).map(spend, range(8)))))
"""


def test_two_processes_share_one_budget_and_one_rate(acme, model):
    acme.configure(limits={"budgets": {"tenant": 5100}})
    model.always = Turn("Hi", tokens=1000, delay=0.1)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    both = [subprocess.Popen([sys.executable, "-c", SPENDER, acme.home], **pipes) for _ in range(2)]
    assert [each.stdout.readline() for each in both] == ["ready\n"] * 2
    for each in both:
        print(file=each.stdin, flush=True)
    assert sum(int(each.communicate()[0]) for each in both) == 7
    assert (len(model.requests), spent(acme)) == (5, 5000)


def test_a_reservation_that_is_never_settled_expires(acme, model, monkeypatch):
    acme.configure(limits={"budgets": {"user": 1500}})
    identity = acme.identity("bo")
    budgets.reserve(acme.catalog, identity, 1000, seconds=60)
    assert failure(acme).reason == "budget"
    monkeypatch.setattr(budgets, "now", lambda: now() + timedelta(minutes=2))
    model.script("Hi")
    assert model_for(acme).chat(HELLO).text == "Hi"


def test_rates_hold_for_each_user_and_agent_but_not_the_operator(acme):
    acme.configure(limits={"user_per_minute": 1, "agent_per_minute": 2})
    for user, admitted in [("bo", True), ("bo", False), ("ana", True), ("cy", False), (None, True), (None, True)]:
        try:
            assert acme.ask("Lunch?", user) and admitted
        except RateLimitedError as limited:
            assert not admitted and 1 <= limited.retry_after <= 60


def test_a_call_that_one_rate_refuses_counts_against_no_other(acme):
    rates.admit(acme.catalog, "acme", {"narrow": 1})
    with pytest.raises(RateLimitedError):
        rates.admit(acme.catalog, "acme", {"wide": 1, "narrow": 1})
    rates.admit(acme.catalog, "acme", {"wide": 1})
    with pytest.raises(RateLimitedError):
        rates.admit(acme.catalog, "acme", {"wide": 1})
