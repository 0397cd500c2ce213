import re

import pytest
from playwright.sync_api import expect

from pipelines.tables import flow
from tests.scripted_model import ScriptedModel, calls
from tests.serving import standing_in

pytestmark = pytest.mark.processes


def test_an_out_of_date_answer_is_found_and_traced(visit, site):
    office = site.office
    office.write("docs/bikes.md", "# Bicycles\n\nThe bicycle allowance is 300 euros a year.\n")
    office.sync()
    office.ask("What is the hotel limit?", "bo")
    office.ask("What is the bicycle allowance?", "bo")
    batch = office.search("bicycle")[0]["batch"]
    office.write("docs/bikes.md", "# Bicycles\n\nThe bicycle allowance is 450 euros a year.\n")
    office.sync()

    tab = visit("cy")
    tab.open("audit")
    tab.get_by_label("Search questions and answers").fill("no such words")
    expect(tab.get_by_text("No answers match")).to_be_visible()
    tab.get_by_label("Out of date only").check()
    tab.get_by_label("Search questions and answers").fill("")
    expect(tab.locator(".entry")).to_have_text([re.compile("bicycle allowance.*Out of date")])
    tab.locator(".entry").click()
    nodes = ["bo", "BicyclesSuperseded", "bikes.mdVersion 1", batch, "docs"]
    expect(tab.locator(".layer li")).to_have_text([re.compile(each) for each in nodes])
    expect(tab.locator(".edges path")).to_have_count(4)
    tab.get_by_label("read but not cited").check()
    expect(tab.locator(".node.uncited").first).to_be_visible()

    tab.locator(".node.cited").click()
    expect(tab.locator("mark.quoted")).to_contain_text("300 euros")
    tab.press("Show the newest version")
    expect(tab.locator(".document")).to_contain_text("450 euros")
    tab.get_by_role("link", name="History").click()
    expect(tab.locator("del")).to_have_text("300")
    expect(tab.locator("ins")).to_have_text("450")
    tab.go_back()
    tab.get_by_role("link", name="All answers").click()
    expect(tab.get_by_label("Out of date only")).to_be_checked()


def test_an_answer_from_a_forbidden_document_is_withheld(visit, site):
    answer = site.office.ask("What is the bonus pool for directors?", "ana")
    assert "90,000" in answer["answer"]
    auditor, colleague = visit("cy"), visit("bo")
    auditor.open(f"audit/{answer['id']}")
    expect(auditor.get_by_text("This answer is withheld")).to_be_visible()
    assert not re.search("90,000|bonus.md", auditor.content())
    colleague.open(f"audit/{answer['id']}")
    expect(colleague.get_by_role("alert")).to_have_text("This does not exist, or you may not see it.")


def test_sources_show_problems_duplicates_and_staleness(visit, site, monkeypatch):
    office = site.office
    monkeypatch.setenv("RAGTRAIL_DAGSTER_URL", "http://localhost:3000")
    office.write("docs/broken.pdf", b"%PDF-1.4 cut short")
    for name in ("menu", "menu-copy"):
        office.write(f"docs/{name}.md", "# Canteen\n\nThe canteen serves soup and fresh bread every day from noon.\n")
    office.sync()
    operator, colleague = visit(None), visit("bo")
    operator.open("sources")
    source = operator.locator(".source", has=operator.get_by_role("heading", name="docs"))
    expect(source.locator("header .badge")).to_have_text("Fresh")
    expect(source.locator(".chips").last).to_contain_text("Phone number 1")
    expect(source.locator("details", has_text="Problem files")).to_contain_text("docs/broken.pdf")
    source.get_by_text("Exact duplicates").click()
    expect(source.get_by_role("link", name="docs/menu")).to_have_count(2)
    expect(operator.get_by_role("link", name="Open Dagster")).to_have_attribute("href", "http://localhost:3000")

    sources = office.config["sources"]
    with site.configured(sources=sources | {"docs": sources["docs"] | {"fresh_within": "0.001s"}}):
        expect(colleague.ask("When is soup served?").locator(".citation .badge").first).to_have_text("Stale")
        colleague.open("sources")
    expect(colleague.locator(".source header .badge")).to_have_text("Stale")
    expect(colleague.get_by_role("link", name="Open Dagster")).to_have_count(0)


def test_sources_show_their_readers_and_what_nobody_looks_after(visit, site):
    sources = site.office.config["sources"]
    changed = {"owner": "gone", "readers": ["everyone", "group:legal"]}
    with site.configured(sources=sources | {"docs": sources["docs"] | changed}):
        tab = visit(None)
        tab.open("sources")
        expect(tab.locator(".readers li")).to_have_text(["everyone, the group legal", "pay/** the group hr"])
        expect(tab.locator(".source .notice")).to_contain_text(["no owner: gone", "legal"])


def test_records_are_corrected_accepted_and_dropped(visit, site):
    office, fields = site.office, {"number": "text", "total": "number"}
    good = "".join(f"G{number},{number}\n" for number in range(12))
    office.write("docs/invoices.csv", f"number,total\n{good}A1,pending\nB2,unknown\nC3,later\n")
    with site.configured(tables={"invoices": {"source": "docs", "key": "number", "fields": fields}}):
        office.sync()
        flow.run(office.catalog, "invoices", force=True)
        reader, tab = visit("bo"), visit("ana")
        reader.open("review")
        expect(reader.get_by_text("reviewers decides this")).to_have_count(3)
        expect(reader.get_by_role("button", name="Drop")).to_have_count(0)

        tab.open("review")
        first, second, third = (tab.locator("section", has=tab.locator(f"[value={key}]")) for key in ("A1", "B2", "C3"))
        tab.press("docs/invoices.csv", first)
        expect(tab.locator("mark").first).to_have_text("A1")
        tab.keyboard.press("Escape")
        first.get_by_role("textbox", name="total").fill("still no number")
        tab.keyboard.press("Enter")
        expect(first.get_by_role("alert")).to_contain_text("The value for 'total'")
        first.get_by_role("textbox", name="total").fill("1200.50")
        tab.press("Accept", second)
        expect(second).to_have_count(0)
        tab.press("Drop", third)
        expect(third).to_have_count(0)
        tab.press("Save the correction", first)
        expect(tab.get_by_text("Nothing waits for you")).to_be_visible()
        rows = [row["values"] for row in site("ana").get("/v1/tables/invoices/rows").json()["rows"]]
    assert {row["number"]: row["total"] for row in rows if row["number"][0] != "G"} == {"A1": 1200.5, "B2": None}


def test_tool_calls_are_approved_and_rejected(visit, site):
    agents = {"support": {"purpose": "Refunds.", "tenant": "acme", "tools": ["refund"]}}
    refund = {"tenant": "acme", "users": ["everyone"], "purpose": "Refund an order.", "parameters": {"order": {}}}
    with standing_in(lambda _: {"refunded": True}) as shop, ScriptedModel() as model:
        tools = {"refund": refund | {"http": {"url": shop.url, "method": "POST"}}}
        with site.configured(llm=model.settings(), agents=agents, tools=tools):
            for order in ("first", "second"):
                model.script(calls("refund", order=order))
                site.office.ask(f"Refund the {order} order", "bo", agent="support")
            tab = visit(None)
            tab.open("review")
            tab.press("Reject", tab.locator("section", has_text="first"))
            expect(tab.locator(".outcome")).to_have_text("The call was rejected.")
            tab.locator("section", has_text="second").get_by_role("button", name="Approve").dblclick()
            expect(tab.locator(".outcome")).to_contain_text("approved and has run")
        assert [request.json for request in shop.requests.queue] == [{"order": "second"}]


def test_usage_charts_have_the_servers_figures_as_tables(visit, site):
    with (
        ScriptedModel(always="The hotel limit is 180 euros a night. [1]") as model,
        site.configured(llm=model.settings(), limits={"budgets": {"user:ana": 50_000}}),
    ):
        answer = site.office.ask("What is the hotel limit?", "ana")
        site("ana").post(f"/v1/answers/{answer['id']}/feedback", json={"rating": "good"})
        month = site("ana").get("/v1/usage").json()["months"][-1]
        tab = visit("ana")
        tab.open("usage")
    assert month["tokens"] > 0
    charts = {each.locator("h2").inner_text(): each for each in tab.locator(".chart").all()}
    assert list(charts) == ["Tokens", "Questions", "Answer rate", "Citation support", "Tool success", "Ratings"]
    expect(charts["Tokens"].get_by_role("img")).to_have_accessible_name(re.compile("of the budget of 50,000"))
    charts["Tokens"].get_by_text("Show as a table").click()
    expect(charts["Tokens"].get_by_role("cell").last).to_have_text(f"{month['tokens']:,}")
    expect(charts["Questions"].locator(".headline")).to_have_text(str(month["questions"]))
    expect(charts["Citation support"].locator(".headline")).to_have_text("100%")
    expect(charts["Tool success"]).to_contain_text("No tool was called")
    expect(charts["Ratings"]).to_contain_text("1 of 1 ratings")
    expect(tab.locator(".budgets")).to_contain_text(f"{month['tokens']:,} / 50,000")
