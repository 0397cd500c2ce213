"""One server and one browser for all the page's tests. Each visit also checks that the page stayed well-behaved."""

import os
import shutil
from collections import defaultdict

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.serving import furnish, serving

FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
NAMES = ("chromium", "chromium-browser", "google-chrome")
PATIENCE = 60_000  # milliseconds; the first question loads the models


@pytest.fixture(scope="package")
def browser():
    path = os.environ.get("RAGTRAIL_TEST_CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    if not path:
        pytest.skip("There is no chromium on PATH; install it, or set RAGTRAIL_TEST_CHROMIUM to its executable.")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=FLAGS) as launched:
        yield launched


@pytest.fixture(scope="package")
def site(browser, open_office):
    """A server of its own, since these tests add and change documents."""
    with open_office() as office:
        furnish(office)
        with serving(office) as running:
            yield running


class Visit:
    """A browser profile with one tab. What it lacks is the Playwright page's."""

    def __init__(self, site, context):
        context.set_default_timeout(PATIENCE)
        self.site, self.page, self.faults = site, context.new_page(), []
        context.on("request", lambda request: request.url.startswith(f"{site.url}/") or self.faults.append(request.url))
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("console", self._note)

    def _note(self, message):
        """A breach of the Content-Security-Policy shows here; so does each refusal by the API, which is no fault."""
        if message.type == "error" and not message.location["url"].startswith(f"{self.site.url}/v1/"):
            self.faults.append(message.text)

    def __getattr__(self, name):
        return getattr(self.page, name)

    def open(self, view):
        self.page.goto(f"{self.site.url}/#/{view}")
        tab = {"document": "sources"}.get(name := view.replace("?", "/").partition("/")[0], name)
        expect(self.locator(f".tabs [href='#/{tab}']")).to_have_attribute("aria-current", "page")
        expect(self.locator("[aria-busy]")).to_have_count(0)

    def press(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).click()

    def type_question(self, question):
        self.locator("textarea").fill(question)
        self.keyboard.press("Enter")

    def ask(self, question):
        """Returns the new turn, once its answer has come."""
        expect(self.locator(".turns [aria-busy]")).to_have_count(0)
        turn = self.locator(".turns .turn").nth(self.locator(".turns .turn").count())
        self.type_question(question)
        expect(turn).to_be_visible()
        return turn

    def forget(self):
        """Leave nothing for the next test. The changed address makes its visit load the page afresh."""
        self.page.unroute_all()
        self.context.set_offline(False)
        self.context.clear_cookies()
        self.page.evaluate("localStorage.clear(); history.replaceState(null, '', '?forgotten')")


@pytest.fixture(scope="package")
def spare_tabs():
    """By their options. A new profile costs more CPU than most of these tests do."""
    return defaultdict(list)


@pytest.fixture
def visit(site, browser, spare_tabs):
    """Open the page by a user's link: the operator's for None, and none for False. Options are Playwright's."""
    visits, defaults = [], {"locale": "en-GB", "reduced_motion": "reduce"}

    def start(user, **options):
        spare = spare_tabs[repr(options)]
        tab = spare.pop() if spare else Visit(site, browser.new_context(**defaults | options))
        visits.append((tab, spare))
        tab.faults.clear()
        tab.goto(site.url if user is False else site.link(user))
        expect(tab.locator(".sign-in" if user is False else ".tabs")).to_be_visible()
        return tab

    yield start
    for tab, spare in visits:
        tab.forget()
        spare.append(tab)
    assert [fault for tab, _ in visits for fault in tab.faults] == []
