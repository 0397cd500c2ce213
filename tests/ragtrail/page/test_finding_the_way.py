"""Waiting, leaving and coming back, and what the page makes of texts that were not written for it."""

import json
import re

import pytest
import sqlalchemy as sa
from playwright.sync_api import expect

from catalog.audit import answers
from catalog.schema.agents import sessions
from catalog.schema.base import now

pytestmark = pytest.mark.processes

LEAVE, HOTEL = "How many days of annual leave do employees get?", "What is the hotel limit?"
PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True}


def test_a_waiting_question_can_be_stopped_followed_and_left(visit):
    tab, held = visit("bo"), []
    tab.route("**/v1/ask", lambda route: held.append(route) if len(held) < 2 else route.continue_())
    tab.type_question(LEAVE)
    tab.press("Stop")
    expect(tab.get_by_text("You stopped waiting")).to_be_visible()
    expect(tab.locator("textarea")).to_have_value(LEAVE)
    tab.keyboard.press("Enter")
    tab.type_question(HOTEL)
    expect(tab.locator(".question")).to_have_text([LEAVE, HOTEL])
    tab.get_by_role("link", name="New conversation").click()
    expect(tab.locator(".welcome")).to_be_visible()
    assert len(held) == 2
    held[0].abort()
    with tab.expect_response(lambda each: HOTEL in (each.request.post_data or "")) as second:
        held[1].continue_()
    tab.open(f"ask/{second.value.request.post_data_json['session']}")
    expect(tab.locator(".answer-text")).to_contain_text(["25 days", "180 euros"])


def test_a_conversation_outlasts_a_look_at_its_trail_and_its_expiry(visit, site):
    tab = visit("bo")
    tab.ask(HOTEL).get_by_role("link", name="Trail").click()
    tab.get_by_role("link", name="Back to the conversation").click()
    tab.get_by_role("link", name="Trail").click()
    tab.get_by_role("navigation").get_by_role("link", name="Ask").click()
    expect(tab.locator(".question")).to_have_text([HOTEL])
    session = tab.url.rpartition("/")[2]
    with site.office.catalog.write() as db:
        db.execute(sa.update(sessions).filter_by(id=session).values(used=now().replace(year=2020, day=1)))
    tab.reload()
    expect(tab.locator(".turns")).to_contain_text(re.compile("180 euros.*from a while ago", re.DOTALL))
    tab.type_question(LEAVE)
    expect(tab.locator(".answer-text")).to_contain_text(["25 days"])
    expect(tab.locator(".question")).to_have_text([LEAVE])
    expect(tab.locator(f".sessions [href$={session}]")).to_be_visible()


def test_back_returns_to_the_place_in_a_long_list(visit, site):
    for number in range(60):
        made = answers.Record("refused", f"Quokka {number}?", "No.", [], [], "quoter")
        answers.record(site.office.catalog, site.office.identity("cy"), made)
    tab = visit("cy")
    tab.open("audit?text=quokka")
    tab.press("Show older answers")
    entry = tab.get_by_role("link", name="Quokka 2?")
    entry.click()
    for go_back in (tab.go_back, tab.get_by_role("link", name="All answers").click):
        expect(tab.get_by_role("heading", name="Quokka 2?")).to_be_visible()
        go_back()
        expect(entry).to_be_in_viewport()
        expect(entry).to_be_focused()
        tab.keyboard.press("Enter")


def test_on_a_phone_a_comment_is_in_sight_optional_and_kept_in_another_language(visit):
    tab = visit("bo", **PHONE)
    tab.ask("Which team won the world cup, and what colour was their hotel?")
    bad, field = tab.locator("button[value=bad]"), tab.locator(".comment input")
    bad.evaluate("(each) => scrollBy(0, each.getBoundingClientRect().bottom - 550)")
    bad.dispatch_event("click")
    expect(field).to_be_visible()
    assert (
        field.bounding_box()["y"] + field.bounding_box()["height"] <= tab.locator(".composer > div").bounding_box()["y"]
    )
    tab.press("Send", tab.locator(".comment"))
    expect(tab.locator(".rating-below")).to_have_text("Your rating is saved.")
    bad.click()
    field.fill("Half a thought")
    tab.press("中文")
    expect(tab.get_by_label("哪里不对")).to_have_value("Half a thought")


def test_a_models_markdown_is_drawn_and_a_documents_own_marks_are_not(visit, site):
    answer = site("bo").post("/v1/ask", json={"question": LEAVE}).json()
    answer["citations"][0]["display"] = "As the act [1] says, 2 *3* 4 holds."
    lines = ["### Leave", "It is *quite* `long`, see [this](https://a.test/b) [1].", "---", "| a | b |", "|:--|--|"]
    lines += ["| **1** | <PHONE_NUMBER_abcdef> of <ERASED> |", "", "As the act [1] says, 2 *3* 4 holds. [1]"]
    stream = f"event: answer\ndata: {json.dumps(answer | {'answer': chr(10).join(lines)})}\n\n"
    tab = visit("bo")
    tab.route("**/v1/ask", lambda route: route.fulfill(body=stream))
    text = tab.ask(LEAVE).locator(".answer-text")
    paragraphs = ["Leave", "It is quite long, see this (https://a.test/b)1.", "As the act [1] says, 2 *3* 4 holds.1"]
    expect(text.locator("p")).to_have_text(paragraphs)
    expect(text.locator("th, td")).to_have_text(["a", "b", "1", "Phone number of Erased"])
    expect(text.get_by_role("button")).to_have_count(2)


def test_the_servers_messages_lose_their_commands_and_are_translated(visit):
    messages = [
        "attachment 2: a hidden sheet was left unread (3 times). struck-out text was left out",
        "Several documents have that name; choose one of `docs/#1`, `docs/#2`.",
        "needs the ocr extra: pip install '.[ocr]'",
    ]
    script = "async (all) => all.map((await import('./scripts/messages.js')).fromServer)"
    english, chinese = (visit(False, locale=each).evaluate(script, messages) for each in ("en-US", "zh-CN"))
    assert english == [messages[0], "Several documents have that name.", "needs the ocr extra"]
    assert chinese == [
        "附件 2：有隐藏的工作表未读取（3 处）。带删除线的文字未收录",
        "有多份文档使用这个名称。",
        "需要安装 ocr 组件",
    ]


def test_a_page_left_open_warns_of_an_edit_and_a_trail_tells_a_rename(visit, site):
    """In the second tenant, so that other tests do not meet these out-of-date answers."""
    office, tab = site.office, visit(False)
    tab.goto(site.link("gus", "globex"))
    office.write("wiki/lockers.md", "# Lockers\n\nA locker costs 5 euros a month.\n")
    office.sync("wiki")
    tab.ask("What does a locker cost?")
    (office.home / "wiki/lockers.md").rename(office.home / "wiki/storage.md")
    office.sync("wiki")
    tab.get_by_role("link", name="Trail").click()
    expect(tab.locator(".citation .badge")).to_have_text("Moved, still current")
    expect(tab.locator(".notice")).to_have_text([re.compile("still holds, in wiki/storage.md")])
    tab.go_back()
    expect(tab.locator(".question")).to_have_count(1)
    citation = tab.ask("How much is a locker each month?").locator(".citation").first
    office.write("wiki/storage.md", "# Lockers\n\nA locker costs 9 euros a month.\n")
    office.sync("wiki")
    citation.click()
    expect(tab.get_by_role("dialog")).to_contain_text("This passage has since changed")
    tab.get_by_role("dialog").get_by_role("link", name="History").click()
    tab.press("Version 1")
    expect(tab.get_by_role("dialog")).to_contain_text("This version has been replaced")


def test_sources_name_what_was_left_out_and_claim_nothing_of_one_that_never_synced(visit, site):
    office, sources = site.office, site.office.config["sources"]
    for name in ("~$a.docx", "~$b.docx"):
        office.write(f"docs/{name}", "x")
    office.write("docs/desks.md", "Desks are ~~never~~ shared.")
    office.sync()
    with site.configured(sources=sources | {"lost": sources["docs"] | {"location": "./lost", "rules": []}}):
        office.sync("lost", may_fail=True)
        tab, operator = visit("ana"), visit(None)
        operator.open("sources")
        expect(operator.locator(".notice.bad")).to_contain_text("nothing of this source is served")
    tab.open("sources")
    expect(tab.locator("details", has_text="Read only in part")).to_contain_text("desks.mdstruck-out text was left out")
    excluded = tab.locator("details", has_text="Excluded 2")
    excluded.locator("summary").click()
    expect(excluded.locator("li")).to_contain_text(["~$a.docx", "~$b.docx"])
