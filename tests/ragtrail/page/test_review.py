from contextlib import contextmanager

import pytest
import sqlalchemy as sa
from playwright.sync_api import expect

from catalog.schema.agents import tool_calls
from tests.agent.shop import Shop
from tests.scripted_model import ScriptedModel, calls

pytestmark = pytest.mark.processes


@pytest.fixture
def shop(site):
    """`shop.ask` queues a refund."""
    agents = {"support": {"purpose": "Refunds.", "tenant": "acme", "tools": ["refund"], "sources": ["docs"]}}
    refund = {"tenant": "acme", "users": ["everyone"], "approvers": ["user:cy"], "purpose": "Refund an order."}
    with Shop() as server, ScriptedModel() as model:

        def ask(order, user="bo", question=None):
            model.script(calls("refund", order=order))
            return site.office.ask(question or f"Refund order {order}", user, agent="support")["approval"]

        server.ask = ask
        tools = {"refund": refund | {"parameters": {"order": {}}, "http": {"url": server.url, "method": "POST"}}}
        with site.configured(llm=model.settings(), agents=agents, tools=tools):
            yield server
    with site.office.catalog.write() as db:
        db.execute(sa.delete(tool_calls))


def centre(control):
    """Where a person would click, once the control takes clicks."""
    control.click(trial=True)
    box = control.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@contextmanager
def requests_sent(tab, method):
    sent = []

    def note(request):
        if request.method == method:
            sent.append(request.url.rpartition("/")[2])

    tab.on("request", note)
    yield sent
    tab.evaluate("fetch('v1/me').then(() => null)")  # whatever was sent before it has been noted
    tab.remove_listener("request", note)


@pytest.mark.parametrize("choice", ["Approve", "Reject"])
def test_no_card_slides_under_the_pointer_or_the_focus(visit, shop, choice):
    first, *_ = [shop.ask(order) for order in ("11", "12", "13")]
    tab = visit("cy", viewport={"width": 1200, "height": 1600})
    tab.open("review")
    last = tab.get_by_role("button", name=choice).last
    aim, before = centre(tab.get_by_role("button", name=choice).first), centre(last)
    with requests_sent(tab, "POST") as decided:
        tab.mouse.click(*aim)
        expect(tab.get_by_text("2 items wait")).to_be_visible()
        assert abs(centre(last)[1] - before[1]) < 80  # by the line that said "Working…"
        for key in ("Enter", "Space"):
            tab.keyboard.press(key)
        tab.mouse.dblclick(*aim)
    assert decided == [first]


def test_a_card_that_has_just_moved_takes_no_click(visit, shop):
    shop.ask("11")
    tab = visit("cy")
    tab.open("review")
    approve = tab.get_by_role("button", name="Approve")
    centre(approve)
    with requests_sent(tab, "POST") as decided:
        approve.evaluate("""(button) => {
            button.closest("section").style.paddingTop = "9rem";
            button.dispatchEvent(new MouseEvent("click", { detail: 1, bubbles: true }));
        }""")
    assert decided == []
    approve.click()
    expect(tab.locator(".outcome")).to_contain_text("has run")


def test_a_double_click_ends_one_conversation(visit, site):
    for _ in range(2):
        site.office.ask("What is the hotel limit?", "cy", new_session=True)
    tab = visit("cy")
    entries = tab.locator(".sessions li")
    entries.first.hover()
    count, aim = entries.count(), centre(entries.first.get_by_role("button"))
    with requests_sent(tab, "DELETE") as ended, requests_sent(tab, "POST") as restored:
        tab.mouse.click(*aim)
        expect(entries.get_by_role("link")).to_have_count(count - 1)
        expect(entries.first.get_by_role("button")).to_have_text("Undo")
        tab.mouse.down(click_count=2)
        tab.mouse.up(click_count=2)
    assert (len(ended), restored) == (1, [])


@pytest.mark.parametrize(
    ("locale", "approve", "unknown", "retry", "done", "repeat"),
    [
        ("en-GB", "Approve", "outcome is unknown", "Send again", "It took effect", "may be a repeat"),
        ("zh-CN", "批准", "结果未知", "重新发送", "已生效", "可能是重复调用"),
    ],
    ids=["en", "zh"],
)
def test_an_unknown_outcome_is_retried_and_settled(visit, shop, locale, approve, unknown, retry, done, repeat):
    shop.status, call = 500, shop.ask("11")
    tab = visit("cy", locale=locale)
    tab.open("review")
    for choice in (approve, retry):
        tab.press(choice)
    expect(tab.locator(".decided")).to_contain_text([unknown] * 2)
    again = shop.ask("11", "ana")
    tab.press(done)
    expect(tab.locator(f"[data-call={again}] .notice", has_text=repeat)).to_contain_text("bo")
    assert [each.headers["Idempotency-Key"] for each in shop.requests] == [call] * 2


def test_an_approver_reads_the_request_gives_a_reason_and_sees_the_tools_error(visit, shop):
    shop.status, shop.reply = 422, "Order 11 is <b>closed</b>."
    shop.ask("11", question="Refund order 11, it came broken")
    tab = visit("cy")
    tab.open("review")
    expect(tab.get_by_role("blockquote")).to_have_text("Refund order 11, it came broken")
    tab.get_by_label("Reason").fill("The photo shows it.")
    tab.press("Approve")
    expect(tab.locator(".outcome")).to_contain_text("The tool said: Order 11 is <b>closed</b>.")
    tab.get_by_role("link", name="Decisions").click()
    expect(tab.get_by_role("region", name="refund").locator("dd, .said")).to_contain_text(["The photo", "closed"])


def test_a_lost_reply_to_an_approval_is_not_called_a_failure(visit, shop):
    shop.ask("11")
    tab = visit("cy")
    tab.open("review")
    tab.route("**/v1/review/*", lambda route: (route.fetch(), route.abort()))
    tab.press("Approve")
    expect(tab.locator(".outcome")).to_contain_text("may or may not have been carried out")
    expect(tab.get_by_text("Nothing waits for you")).to_be_visible()


def test_a_withheld_value_is_neither_shown_nor_approved(visit, shop):
    call = shop.ask("Kingfisher", "ana", "Refund the bonus plan for directors")
    tab = visit("cy")
    tab.open("review")
    expect(tab.locator(f"[data-call={call}]")).to_contain_text(f"/share {call}")
    expect(tab.locator(f"[data-call={call}]").get_by_role("button")).to_have_text(["Reject"])
    assert "Kingfisher" not in tab.content()


def test_a_question_for_a_person_is_shown_to_its_owner_and_closed(site, visit):
    with ScriptedModel("NEEDS_HUMAN") as model, site.configured(llm=model.settings()):
        site.office.ask("May I get <b>more</b> leave?", "bo")
    tab = visit("ana")
    tab.open("review")
    expect(tab.get_by_role("heading", name="May I get <b>more</b> leave?")).to_be_visible()
    tab.get_by_role("button", name="Close the question").click()
    expect(tab.get_by_text("The question was closed.").first).to_be_visible()
    assert not [each for each in site.office.client("ana").review().items if each.kind == "question"]
