import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import ragtrail.server

SCRIPTS = Path(ragtrail.server.__file__).parent / "page/scripts"


@pytest.mark.processes
def test_signing_in_and_out(visit, site):
    tab, link = visit(False), site.link("bo")
    tab.goto(link)
    expect(tab.get_by_role("button", name="bo", exact=True)).to_be_visible()
    assert tab.url == f"{site.url}/#/ask"
    tab.press("bo")
    tab.press("Sign out")
    expect(tab.get_by_role("heading", name="Sign in")).to_be_visible()
    tab.goto(link)
    expect(tab.get_by_role("alert")).to_contain_text("unknown, used or expired")
    tab.get_by_label("Link or key").fill(site.key("ana"))
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("button", name="ana", exact=True)).to_be_visible()


@pytest.mark.processes
@pytest.mark.parametrize(("next_user", "draft"), [("bo", "Is my leave approved?"), ("cy", "")])
def test_a_question_outlives_an_ended_sign_in_for_its_asker_alone(visit, site, next_user, draft):
    tab = visit("bo")
    expect(tab.locator("[aria-busy]")).to_have_count(0)
    tab.context.clear_cookies()
    tab.type_question("Is my leave approved?")
    expect(tab.get_by_role("alert")).to_contain_text("Your sign-in has ended")
    tab.get_by_label("Link or key").fill(site.link(next_user))
    tab.keyboard.press("Enter")
    expect(tab.locator("textarea")).to_have_value(draft)


@pytest.mark.processes
def test_the_operator_chooses_a_tenant(visit):
    tab = visit(None)
    tab.press("Operator · acme")
    tab.get_by_role("combobox", name="Tenant").select_option("globex")
    expect(tab.locator(".shelf strong")).to_have_text(["wiki"])


@pytest.mark.processes
def test_language_and_theme_follow_the_browser_until_chosen(visit):
    tab = visit("bo", locale="zh-TW", color_scheme="dark")
    dark = tab.evaluate("getComputedStyle(document.body).backgroundColor")
    expect(tab.locator("html")).to_have_attribute("lang", "zh-CN")
    tab.press("深色主题")
    tab.press("English")
    expect(tab.get_by_role("button", name="中文")).to_be_focused()
    tab.reload()
    expect(tab.get_by_role("navigation").get_by_role("link")).to_have_text(["Ask", "Search", "My history"])
    expect(tab.locator("body")).not_to_have_css("background-color", dark)


@pytest.mark.processes
@pytest.mark.parametrize("locale", ["en-US", "zh-CN"])
def test_every_view_fits_a_phone(visit, site, locale):
    question = f"Who approves leave requests? {'W' * 60}"
    answer = site().post("/v1/ask", json={"question": question, "new_session": True}).json()
    tab = visit(None, locale=locale, viewport={"width": 360, "height": 700}, has_touch=True)
    views = [f"ask/{answer['session']}", "audit", "sources", f"audit/{answer['id']}", "review", "usage"]
    for view in [*views, "search?text=leave", "document?name=docs/leave.md"]:
        tab.open(view)
        expect(tab.get_by_role("alert")).to_have_count(0)
        assert tab.evaluate("document.documentElement.scrollWidth") == 360, view


def test_no_script_can_parse_markup():
    sinks = r"innerHTML|outerHTML|insertAdjacentHTML|setHTML|DOMParser|ContextualFragment|document\.write|srcdoc|eval\("
    assert [path.name for path in SCRIPTS.rglob("*.js") if re.search(sinks, path.read_text("utf-8"))] == []
