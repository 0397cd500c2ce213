"""Whole questions against a scripted server, through the real client."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from agent.registry.service import in_service
from agent.specialists.specs import AgentSpec
from catalog.schema.audit import answers
from ragtrail.api import hosting
from ragtrail.common.errors import NotFoundError
from tests.scripted_model import ScriptedModel, Turn, calls, error, said

LEAVE = "How many days of annual leave do I get?"


def steps(office, answer, name):
    return [each for each in office.client().audit(answer["id"]).steps if each["step"] == name]


def number_of(request, document):
    return re.search(rf"\[(\d+)\] {document}", said(request))[1]


def test_a_plain_question_takes_one_call_and_thoughts_are_dropped(acme, model):
    model.script("maybe [2]</think>Ten days [1]")
    heard = []
    answer = hosting.watched(acme.client("bo"), heard.append).ask(LEAVE).to_json()
    assert (answer["status"], answer["answer"], answer["fallback"]) == ("answered", "Ten days [1]", None)
    assert [each["document"] for each in answer["citations"]] == ["docs/leave.md"]
    assert heard == ["scrub", "route", "agent", "search", "rerank", "model", "check", "flag"]
    (step,) = steps(acme, answer, "model")
    assert (step["messages"], step["tokens"]) == (model.requests[0]["messages"], 100)
    assert "tools" not in model.requests[0]
    assert "prompt_version" in acme.run("audit", answer["id"]).out


def test_json_in_a_code_fence_is_read(acme, model):
    model.script('```json\n{"status": "answered", "answer": "Ten days [1]"}\n```')
    assert acme.ask(LEAVE, "bo")["answer"] == "Ten days [1]"


@pytest.mark.parametrize("wrong", ["Ten days [2]", "Ten days [9]", "Twelve days [1]", "12 days."])
def test_an_unsupported_answer_is_revised_once_and_then_quoted(acme, model, wrong):
    model.script(wrong, "10 days. [1]")
    assert acme.ask(LEAVE, "bo")["answer"] == "10 days. [1]"
    model.script(wrong, wrong)
    answer = acme.ask(LEAVE, "bo")
    assert (answer["status"], answer["fallback"]) == ("answered", "unsupported")
    assert "Employees get ten days" in answer["answer"] and "quoted from the documents" in answer["answer"]


def test_citations_are_renumbered_and_names_restored(acme, model):
    def reply(request):
        name = re.search(r"(<PERSON_\w+>) approves", said(request))[1]
        return f"{name} approves travel [{number_of(request, 'docs/travel.md')}]. Leave is ten days."

    model.script(reply)
    answer = acme.base.answerer.ask(acme.identity("bo"), "Who approves travel?")
    assert answer.result().answer == "Margaret Okonkwo approves travel [1]. Leave is ten days. [2]"
    assert "Margaret" not in answer.result(for_people=False).model_dump_json()


def test_a_surname_in_the_question_is_tied_to_the_full_name(acme, model):
    model.script("NO_ANSWER")
    acme.ask("What does Mrs Okonkwo approve?", "bo")
    name = re.search(r"(<PERSON_\w+>) approves", sent := said(model.requests[0]))[1]
    assert name in sent.rpartition("Question:")[2]


def test_a_translated_answer_is_checked_too(acme, model):
    model.script("员工每年有十五天年假。[1]", "员工每年有十天年假。[1]")
    assert acme.ask("年假有几天？", "bo")["answer"] == "员工每年有十天年假。[1]"


def test_the_model_refuses_in_our_words_and_is_spared_when_nothing_may_be_read(acme, model):
    model.script("Sorry, NO_ANSWER. But try 555.")
    assert (
        acme.ask("Who won the cup?", "bo")["answer"]
        == "The language model found no answer in the passages that it was shown."
    )
    assert acme.base.answerer.ask(acme.identity("bo").within([]), LEAVE).draft.status == "refused"


def test_personal_data_that_the_model_makes_up_is_scrubbed(acme, model):
    model.script("Write to eve.vandal@example.org [1]", '{"answer": "Ask eve.vandal\\u0040example.org [1]"}')
    answer = acme.ask(LEAVE, "bo")
    assert "vandal" not in json.dumps(answer) + model.everything_sent
    assert not acme.files_holding("eve.vandal")


def test_a_source_that_keeps_names_still_answers_about_them(office):
    office.source("open", pii={"keep": ["PERSON"]})
    office.write("open/team.md", "# Team\n\nPriya Raghunathan leads the design team. Tobias Lindqvist leads sales.")
    office.sync("open")

    def reply(request):
        asked = re.search(r"Question: What does (<\w+>)", said(request))[1]
        return f"{asked} leads the design team. Tobias Lindqvist leads sales. [1]"

    with ScriptedModel(reply) as model:
        office.configure(llm=model.settings())
        answer = office.ask("What does Priya Raghunathan lead?", "bo")
    assert answer["answer"] == "Priya Raghunathan leads the design team. Tobias Lindqvist leads sales. [1]"


def test_several_parts_are_searched_apart_as_the_cheap_model_splits_them(acme, model):
    acme.configure(llm=model.settings(cheap_model="small", passages=1))
    model.script({"questions": [LEAVE, "What is the hotel limit?"]}, "Ten days [1]. The limit is 150 euros [2].")
    answer = acme.ask("How much leave do I get, and what is the hotel limit?", "bo")
    assert [each["document"] for each in answer["citations"]] == ["docs/leave.md", "docs/travel.md"]
    assert [each["model"] for each in model.requests] == ["small", "scripted"]


def test_a_question_about_the_catalog_goes_to_its_specialist(acme, model):
    model.script(
        {"category": "catalog", "intent": "owner"}, calls("list_sources"), "The owner is ana; it is fresh. [1]"
    )
    answer = acme.ask("Who owns the leave policy?", "bo")
    assert (answer["agent"], answer["answer"]) == ("catalog", "The owner is ana; it is fresh. [1]")
    assert "documents: 3" in said(model.requests[2])
    assert steps(acme, answer, "route")[0]["intent"] == "owner"


def test_a_router_that_stays_invalid_is_passed_over(acme, model):
    model.script("no", {"category": "root"}, "no", "Ten days [1]")
    answer = acme.ask(f"Is it stale? {LEAVE}", "bo")
    assert (answer["agent"], answer["answer"]) == ("knowledge", "Ten days [1]")


def test_the_user_gets_marked_quotes_when_the_model_is_down(acme, model):
    acme.configure(llm=model.settings(retries=0))
    model.script(error(500))
    answer = acme.ask(LEAVE, "bo")
    assert (answer["status"], answer["fallback"]) == ("answered", "unavailable")
    assert "ten days" in answer["answer"] and "model is unavailable" in answer["answer"]


def test_a_cut_off_reply_is_never_shown(acme, model):
    model.script(*[Turn("Ten days [1], unless", finish="length")] * 3)
    answer = acme.ask(LEAVE, "bo")
    assert answer["fallback"] == "invalid" and "unless" not in answer["answer"]


def test_a_model_that_keeps_calling_tools_stops_at_the_step_limit(acme, model):
    acme.configure(agents={"knowledge": {"tools": ["search"]}}, limits={"steps": 3})
    model.always = calls("search", query="leave")
    answer = acme.ask(LEAVE, "bo")
    assert ["tools" in each for each in model.requests] == [True, True, False]
    assert answer["fallback"] == "limit" and "ten days" in answer["answer"]


def test_a_server_without_tool_calling_or_json_mode_is_told_in_words(acme, model):
    model.lacks = ("tools", "response_format", "max_tokens", "temperature")
    model.script('Sure: {"category": "catalog"}', {"tool": "list_sources"}, "The owner is ana [1]")
    assert acme.ask("Who owns the leave policy?", "bo")["answer"] == "The owner is ana [1]"
    assert "documents: 3" in said(last := model.requests[-1])
    assert [each["role"] for each in last["messages"]] == ["system", "user", "assistant", "user"]
    assert last["max_completion_tokens"] == 1000


def test_no_request_holds_personal_data_or_text_that_its_asker_may_not_read(acme, model):
    model.always = lambda request: {} if "response_format" in request else "NO_ANSWER"
    askers = {"alpha": ("ana", "acme"), "beta": ("bo", "acme"), "gamma": ("bo", "globex"), "delta": ("bo", "acme")}
    forbidden = {"alpha": ["marmalade"], "gamma": ["91234", "ten days", "docs/"]}
    planted = ["Okonkwo", "Quillfeather", "example.com", "4111", "555-0132"]

    def converse(tag):
        first = f"{tag}: what salary band did Thaddeus Quillfeather set? My card is 4111 1111 1111 1111."
        session = acme.ask(first, *askers[tag], new_session=True)["session"]
        acme.ask(f"{tag}: the launch code word, for +1 415-555-0132 or bo@example.com?", *askers[tag], session=session)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(converse, askers))
    assert len(model.requests) == 12 and "91234" in model.everything_sent and "marmalade" in model.everything_sent
    for sent in map(said, model.requests):
        (tag,) = (each for each in askers if f"{each}:" in sent)
        assert not [each for each in (*planted, *forbidden.get(tag, ["91234", "pay/", "marmalade"])) if each in sent]


def test_a_failed_question_is_recorded(acme, monkeypatch):
    monkeypatch.setattr(acme.base.searcher, "search", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        acme.ask(LEAVE, "cy")
    with acme.catalog.read() as db:
        assert db.scalars(sa.select(answers.c.status).filter_by(user="cy")).all() == ["failed"]


def test_an_agent_reads_only_its_sources_and_serves_only_its_users(acme, model):
    acme.configure(agents={"payroll": {"purpose": "Pay.", "tenant": "acme", "users": ["group:hr"]}})
    assert acme.ask(LEAVE, "ana", agent="payroll")["status"] == "refused"
    for asker in [("bo", "acme"), ("bo", "globex")]:
        with pytest.raises(NotFoundError):
            acme.ask(LEAVE, *asker, agent="payroll")
    for spec in in_service(acme.catalog, "acme").values():
        assert AgentSpec.model_validate(json.loads(spec.model_dump_json())) == spec
