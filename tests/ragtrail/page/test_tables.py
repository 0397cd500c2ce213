import pytest
from playwright.sync_api import expect

from pipelines.tables import flow

pytestmark = pytest.mark.processes

FIELDS = {"bill": "text", "contact": {"required": False}, "amount": "number"}
FILES = {
    "docs/bills-a.csv": "bill,contact,amount\nB1,kim@example.com,1,200.50\nB2,,20\nB3,=1+1,30\n",
    "docs/bills-b.csv": "bill,contact,amount\nB2,,25\nB3,,soon\n",
}


@pytest.fixture
def bills(site):
    for name, text in FILES.items():
        site.office.write(name, text)
    with site.configured(tables={"bills": {"source": "docs", "key": "bill", "fields": FIELDS}}):
        site.office.sync()
        flow.run(site.office.catalog, "bills", force=True)
        yield


def test_a_reviewer_mends_records_exports_the_table_and_undoes_a_decision(visit, bills):
    tab = visit("ana")
    tab.open("review")
    comma, duplicate = (tab.locator("section", has=tab.locator(f"[value={key}]")) for key in ("B1", "B3"))
    comma.get_by_role("textbox", name="amount").fill("1200.50")
    comma.get_by_role("group", name="contact").get_by_label("This value is right").check()
    tab.press("Save the correction", comma)
    expect(tab.get_by_text("2 items wait")).to_be_visible()

    tab.press("Accept", duplicate)
    expect(tab.get_by_role("dialog")).to_contain_text("=1+1")
    tab.press("Cancel")
    expect(duplicate.get_by_role("status")).to_have_count(0)
    tab.press("Drop", duplicate)
    expect(tab.get_by_text("1 item waits")).to_be_visible()

    older = tab.get_by_role("group", name="docs/bills-a.csv")
    older.locator(".origin-link").click()
    expect(tab.locator("dialog mark").first).to_have_text("B2")
    tab.keyboard.press("Escape")
    tab.press("Use this one", older)
    expect(tab.get_by_text("Nothing waits for you")).to_be_visible()

    tab.get_by_role("link", name="Tables").click()
    tab.press("bill")
    expect(tab.locator("tbody td:nth-child(3)")).to_have_text(["11200.5", "20", "30"])
    expect(tab.locator("tbody del")).to_have_text("1")
    tab.press("Filter")
    tab.get_by_label("Field").select_option("amount")
    tab.get_by_label("Comparison").select_option("is at least")
    tab.get_by_role("textbox", name="Value").fill("30")
    tab.keyboard.press("Enter")
    expect(tab.locator("tbody td:first-child")).to_have_text(["B1", "B3"])
    with tab.expect_download() as saved:
        tab.press("Export as CSV")
    lines = saved.value.path().read_text("utf-8-sig").splitlines()
    assert len(lines) == 3 and lines[2].startswith("B3,'=1+1,30,docs/bills-a.csv")

    tab.get_by_role("link", name="Decisions").click()
    tab.press("Undo", tab.get_by_role("region", name="bills B2"))
    tab.press("Take it out")
    expect(tab.locator(".sections .count").first).to_have_text("1")
