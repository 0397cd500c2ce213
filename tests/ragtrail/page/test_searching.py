import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.processes


def search(tab, words):
    tab.get_by_role("searchbox").fill(words)
    tab.keyboard.press("Enter")
    return tab.locator(".passages > li")


def test_a_hit_opens_in_its_document_by_keyboard(visit):
    tab = visit("bo")
    tab.get_by_role("navigation").get_by_role("link", name="Search").press("Enter")
    expect(tab.get_by_role("searchbox", name="Search the documents")).to_be_focused()
    first = search(tab, "hotel limit").first
    expect(first.locator("mark")).to_have_text(["hotel", "limit"])
    expect(tab.get_by_role("status")).to_contain_text("passages listed")
    first.get_by_role("button").press("Enter")
    expect(tab.get_by_role("dialog", name="docs/travel.md").locator("mark").last).to_contain_text("180 euros")
    tab.keyboard.press("Escape")
    expect(first.get_by_role("button")).to_be_focused()
    tab.get_by_role("navigation").get_by_role("link", name="Ask").click()
    expect(tab.get_by_role("searchbox", name="Search the documents")).to_have_count(0)
    tab.go_back()
    expect(first).to_contain_text("180 euros")


@pytest.mark.parametrize("has_rights", [False, True])
def test_a_hits_history_says_when_its_source_narrows_the_readers(visit, has_rights):
    tab = visit("cy")
    tab.route(
        "**/v1/document/lineage?*", lambda route: route.fulfill(json=route.fetch().json() | {"has_rights": has_rights})
    )
    tab.open("search")
    search(tab, "hotel limit").first.get_by_role("button").click()
    tab.get_by_role("dialog").get_by_role("link", name="History").click()
    expect(tab.get_by_text("Readers: everyone")).to_be_visible()
    expect(tab.get_by_text("As far as the source's own permissions allow")).to_have_count(int(has_rights))


def test_marked_words_leave_a_pseudonym_whole(visit):
    tab = visit("bo", locale="zh-CN")
    tab.open("search")
    first = search(tab, "phone number (leave requests) [a-z]* \\").first
    expect(first.locator("mark")).to_have_text(["Leave", "requests", "phone"])
    expect(first.locator(".pseudonym")).to_contain_text("电话号码")
    expect(search(tab, "员工的病假").first.locator("mark")).to_have_text(["员工", "病假"])


def test_a_search_can_keep_to_one_source(visit, site):
    office = site.office
    with site.configured(sources=dict(office.config["sources"])):
        office.source("fleet")
        office.write("fleet/vans.md", "# Vans\n\nDrivers who stay at a hotel park the van indoors.\n")
        office.sync("fleet")
        tab = visit("bo")
        tab.open("search")
        expect(search(tab, "hotel limit").first).to_contain_text("docs/travel.md")
        tab.get_by_role("combobox", name="Source").select_option("fleet")
        expect(tab.locator(".passages > li")).to_have_text([re.compile("^Vans.*fleet/vans.md")])
        tab.reload()
        expect(tab.get_by_role("combobox", name="Source")).to_have_value("fleet")
        expect(tab.locator(".passages > li")).to_have_text([re.compile("^Vans.*fleet/vans.md")])


def test_a_search_that_fails_says_why(visit):
    tab = visit("bo")
    tab.open("search")
    tab.route("**/v1/search", lambda route: route.fulfill(status=503), times=1)
    hits = search(tab, "hotel limit")
    expect(tab.get_by_role("alert")).to_contain_text("too busy")
    tab.press("Try again")
    expect(hits.first).to_contain_text("180 euros")
