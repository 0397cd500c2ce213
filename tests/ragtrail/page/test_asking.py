import json
import re
import threading

import pytest
from playwright.sync_api import expect

from tests.scripted_model import ScriptedModel, Turn

pytestmark = pytest.mark.processes

LEAVE = "How many days of annual leave do employees get?"
ALLOWANCE = "Employees get 25 days of annual leave each year."


def test_a_citation_opens_its_passage_by_keyboard(visit):
    """An emoji, a restored name and a pseudonym all come before the passage, and each shifts its offsets."""
    tab = visit("bo")
    expect(tab.locator("textarea")).to_be_focused()
    turn = tab.ask(LEAVE)
    expect(tab.get_by_role("status")).to_contain_text(ALLOWANCE)
    expect(turn.locator(".citation")).to_contain_text(
        re.compile("^1Leave Allowance docs/leave.md Owner ana Version 1 Modified")
    )
    mark = turn.get_by_role("button", name="Citation 1: Leave")
    mark.press("Enter")
    reader = tab.get_by_role("dialog", name="docs/leave.md")
    expect(reader.locator("mark")).to_have_text(["Allowance", ALLOWANCE])
    expect(reader.locator("mark.quoted")).to_have_text(ALLOWANCE)
    expect(reader).to_contain_text("🙂 are approved by Maria Gonzalez")
    expect(reader.locator(".pseudonym")).to_contain_text("Phone number")
    expect(reader.get_by_role("button", name="Reveal")).to_have_count(0)
    for _ in range(6):
        tab.keyboard.press("Tab")
        assert not tab.evaluate("document.activeElement.closest('main, #bar')")
    reader.get_by_role("button", name="Close").press("Escape")
    expect(reader).to_have_count(0)
    expect(mark).to_be_focused()


def test_a_pii_reader_can_reveal_a_value(visit):
    tab = visit("ana")
    tab.ask("Who approves leave requests?").locator(".citation").first.click()
    expect(tab.locator(".document .pseudonym")).to_be_visible()
    assert "555 0132" not in tab.content()
    tab.press("Reveal personal data")
    expect(tab.locator(".document mark", has_text="+1 415 555 0132")).to_be_visible()


def test_a_conversation_keeps_its_turns_and_ratings_until_it_is_ended(visit, site):
    tab = visit("cy")
    tab.press("Not helpful", tab.ask("What is the hotel limit?"))
    tab.get_by_label("What was wrong?").fill("It leaves out breakfast")
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("Your comment is saved")).to_be_visible()
    refusal = tab.ask("What is the bonus pool for directors?")
    expect(refusal.get_by_role("heading", name="Closest passages")).to_be_visible()
    expect(refusal.locator(".citation")).to_have_count(0)

    tab.get_by_role("link", name="New conversation").click()
    expect(tab.locator(".turn")).to_have_count(0)
    tab.reload()
    tab.get_by_role("link", name="What is the hotel limit?").click()
    expect(tab.locator(".question")).to_have_text(["What is the hotel limit?", "What is the bonus pool for directors?"])
    expect(tab.get_by_role("button", name="Not helpful").first).to_have_attribute("aria-pressed", "true")
    session = tab.url.rpartition("/")[2]
    (rating,) = site("cy").get(f"/v1/sessions/{session}").json()["turns"][0]["ratings"]
    assert (rating["rating"], rating["comment"]) == ("bad", "It leaves out breakfast")

    remove = tab.get_by_role("button", name="Remove the conversation “What is the hotel limit?”").first
    remove.press("Enter")
    expect(tab.locator(".turn")).to_have_count(0)
    tab.keyboard.press("Enter")  # on Undo
    expect(tab.locator(".question")).to_have_count(2)
    remove.press("Enter")
    expect(tab.locator(".turn")).to_have_count(0)
    tab.open(f"ask/{session}")
    expect(tab.get_by_text("That conversation has ended")).to_be_visible()


@pytest.mark.parametrize(
    ("locale", "unsure", "owner"), [("en-GB", "Not sure", "ask ana"), ("zh-CN", "没有把握", "的负责人 ana")]
)
def test_an_unsure_answer_shows_its_closest_passages_also_when_reopened(visit, locale, unsure, owner):
    tab = visit("cy", locale=locale)
    turn = tab.ask("Which team won the world cup, and what colour were their hotel and bonus?")
    expect(turn.locator(".confidence")).to_contain_text(re.compile(rf"{unsure}.*\d+%"))
    expect(turn).to_contain_text(owner)
    expect(turn.get_by_text("180 euros")).to_be_visible()
    expect(turn).not_to_contain_text("pay/bonus.md")
    fresh = turn.locator(".confidence, .passages strong, .passages .prose").all_text_contents()
    trail = turn.locator("[href^='#/audit/']").get_attribute("href")
    for reopen in (tab.reload, lambda: tab.open(trail.removeprefix("#/"))):
        reopen()
        expect(tab.locator(".confidence, .passages strong, .passages .prose")).to_have_text(fresh)
    tab.locator(".passages").get_by_role("button", name="docs/travel.md").click()
    expect(tab.get_by_role("dialog").locator("mark").last).to_contain_text("180 euros")


def test_a_follow_up_that_was_tried_in_two_ways_keeps_its_confidence_when_reopened(visit):
    tab = visit("bo")
    tab.ask(LEAVE)
    fresh = tab.ask("What about pets?").locator(".confidence").text_content()
    tab.reload()
    expect(tab.locator(".confidence")).to_have_count(2)
    expect(tab.locator(".confidence").last).to_have_text(fresh)


def test_a_sure_answer_folds_its_closest_passages_away(visit):
    turn = visit("bo").ask(LEAVE)
    expect(turn.locator(".confidence")).to_have_text(re.compile(r"^Confidence \d\d%$"))
    expect(turn.locator(".passages")).to_be_hidden()
    turn.locator("summary").press("Enter")
    expect(turn.locator(".passages")).to_be_visible()
    expect(turn.locator(".passages")).not_to_contain_text(ALLOWANCE)


def test_steps_and_rows_get_a_line_each(visit, site):
    answer = site("bo").post("/v1/ask", json={"question": LEAVE}).json()
    answer["answer"] = (
        "To apply:\n1. Ask.\n  - **early**\n（二）登记 [1]\n\nGrade: A; Days: 25\n2.5 days carry over [1]"
    )
    tab = visit("bo")
    stream = f"event: answer\ndata: {json.dumps(answer)}\n\n"
    tab.route("**/v1/ask", lambda route: route.fulfill(body=stream))
    text = tab.ask(LEAVE).locator(".answer-text")
    expect(text.get_by_role("list").get_by_role("listitem")).to_have_text(["1.Ask.", "•early", "（二）登记1"])
    expect(text.locator("p")).to_have_text(["To apply:", "Grade: A; Days: 25", "2.5 days carry over1"])


@pytest.mark.parametrize(
    ("stopped", "why"),
    [(Turn("Ten", finish="content_filter"), "content filter"), (Turn(None, more={"refusal": "No."}), "declined")],
)
def test_the_page_says_when_the_language_model_would_not_answer(visit, site, stopped, why):
    tab = visit("bo")
    with ScriptedModel(always=stopped) as model, site.configured(llm=model.settings()):
        turn = tab.ask(LEAVE)
    expect(turn).to_contain_text(ALLOWANCE)
    expect(turn).to_contain_text(why)


def test_enter_does_not_submit_while_an_input_method_composes(visit):
    tab = visit("bo", locale="zh-CN")
    field, chromium = tab.get_by_label("您的问题"), tab.context.new_cdp_session(tab.page)
    field.fill("带薪病假有")
    chromium.send("Input.imeSetComposition", {"text": "jitian", "selectionStart": 6, "selectionEnd": 6})
    chromium.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13})
    chromium.send("Input.insertText", {"text": "几天？"})
    field.dispatch_event("keydown", {"key": "Enter", "keyCode": 229})  # as Safari sends it, after the composition
    field.press("Shift+Enter")
    expect(field).to_have_value("带薪病假有几天？\n")
    expect(tab.locator(".turn")).to_have_count(0)
    field.press("Enter")
    expect(tab.locator(".answer-text")).to_contain_text("十天带薪病假")


def test_progress_shows_and_the_answer_arrives_after_a_look_at_another_view(visit, site):
    tab, released = visit("bo"), threading.Event()

    def reply(_):
        released.wait(60)
        return f"**{ALLOWANCE}** [1]"

    with ScriptedModel(reply) as model, site.configured(llm=model.settings()):
        tab.type_question(LEAVE)
        expect(tab.locator(".progress[role=status]")).to_have_text("Asking the language model…")
        tab.locator("textarea").fill("A draft")
        tab.evaluate("""async () => {
            for (location.hash of ["#/usage", "#/ask"]) await new Promise((done) => (onhashchange = done));
        }""")
        released.set()
        expect(tab.locator(".answer-text strong")).to_have_text(ALLOWANCE)
    expect(tab.locator("textarea")).to_have_value("A draft")


def test_a_question_that_fails_says_why_and_is_not_lost(visit, site):
    tab = visit("bo")
    alert = tab.get_by_role("alert")
    tab.type_question("leave " * 5000)
    expect(alert).to_contain_text("That is too long.")
    expect(tab.locator("textarea")).to_have_value(("leave " * 5000).strip())

    tab.context.set_offline(True)
    tab.type_question(LEAVE)
    expect(alert).to_contain_text("The server cannot be reached.")
    tab.context.set_offline(False)
    tab.route("**/v1/ask", lambda route: route.fulfill(status=503, body="<h1>A proxy's page</h1>"), times=1)
    tab.press("Try again")
    expect(alert).to_contain_text("The server is too busy")
    with site.configured(limits={"user_per_minute": 1}):
        assert any(site("bo").post("/v1/ask", json={"question": LEAVE}).status_code == 429 for _ in range(4))
        tab.press("Try again")
        expect(alert).to_contain_text(re.compile(r"too many requests.*Try again in \d+ second"))
    tab.press("Try again")
    expect(tab.locator(".answer-text")).to_contain_text(ALLOWANCE)
    expect(alert).to_have_count(0)
