import random
import re

import pytest
from playwright.sync_api import expect

from tests.scripted_model import ScriptedModel
from tests.serving import standing_in

pytestmark = pytest.mark.processes

DRAW = """async (cases) => {
    const { drawDocument } = await import("./scripts/reading/markdown.js");
    const { h } = await import("./scripts/dom.js");
    return cases.map(([text, start, end]) => {
        const drawn = h("div", drawDocument(text, [{ start, end, name: "passage" }]));
        const texts = (selector) => [...drawn.querySelectorAll(selector)].map((each) => each.textContent);
        const tags = [...drawn.children].map((each) => each.localName);
        return { all: drawn.textContent, marked: texts("mark").join(""), cells: texts("th, td"), tags };
    });
}"""


def test_a_hostile_document_and_model_stay_text(visit, site):
    """The Content-Security-Policy is switched off here, so that the page is shown not to lean on it."""
    office, script = site.office, "<script>window.ran = 1</script>"
    with standing_in(lambda _: {}) as remote:
        remote_url = remote.url.replace("127.0.0.1", "localhost")  # an IP address would be scrubbed
        image = f'<img src="{remote_url}/a.png" onerror="window.ran = 1">'
        sentence = (
            f"The zebra enclosure opens at nine {script} {image} ![chart]({remote_url}/b.png) [map]({remote_url}/c)."
        )
        targets = ("javascript:window.ran=1", " JaVaScRiPt:window.ran=1", "data:text/html,x", remote_url[5:])
        links = " ".join(f"[here]({target})" for target in targets)
        name = "docs/<img src=x onerror=window.ran=1>.txt"
        office.write(name, f"{sentence}\n\n{links}\n\n| {script} | b |\n| --- | --- |\n| {image} | d |\n")
        office.write("docs/zebra.md", "---\nurl: javascript:window.ran=1\n---\n# Okapi\n\nThe okapi is fed at dusk.\n")
        office.sync()
        tab = visit("bo", bypass_csp=True)
        with ScriptedModel(always=f"{sentence} [1]") as model, site.configured(llm=model.settings()):
            turn = tab.ask(f"When does the zebra enclosure open? {image}")
        assert model.requests
        expect(turn.locator(".answer-text")).to_contain_text(script)
        expect(turn.locator(".answer-text a")).to_have_count(0)
        turn.locator(".citation").first.click()
        reader = tab.get_by_role("dialog", name=name)
        for text in (script, image, "here here here here"):
            expect(reader).to_contain_text(text)
        expect(reader.locator(".document a")).to_have_text(["map"])
        expect(reader.locator(".document a")).to_have_attribute("rel", "noopener noreferrer")
        assert_inert(tab)
        tab.keyboard.press("Escape")
        turn.get_by_role("link", name="Trail").click()
        expect(tab.locator(".graph")).to_contain_text("<img src=x")
        assert_inert(tab)
        tab.open("ask")
        tab.ask("When is the okapi fed?").locator(".citation").first.click()
        expect(tab.locator(".document")).to_contain_text("dusk")
        assert_inert(tab)
        tab.open("search?text=zebra enclosure")
        expect(tab.locator(".passages")).to_contain_text(script)
        assert_inert(tab)
        tab.open("audit")
        expect(tab.locator(".entries")).to_contain_text(image)
        assert_inert(tab)
        assert remote.requests.empty()


def assert_inert(tab):
    assert tab.evaluate("window.ran") is None
    assert tab.locator(":is(main, dialog) :is(script, img, iframe, object, style, [onerror])").count() == 0
    assert {"http:"} >= set(tab.evaluate("[...document.links].map((link) => link.protocol)"))


def test_the_dialect_looks_like_a_document(visit):
    text = "# Title\n\nname: a\nprice: 2 *3* 4\n\n- one\n  1. two\n\n"
    text += "|a|b\\|c|\n| --- | --- |\n|-|d|\n\n```\n# kept\n\n**so**\n```"
    (drawn,) = visit(False).evaluate(DRAW, [[text, 0, 0]])
    assert drawn["tags"] == ["h3", "p", "ul", "div", "pre"]
    assert drawn["cells"] == ["a", "b|c", "-", "d"]
    assert all(kept in drawn["all"] for kept in ("name: a\nprice: 2 *3* 4", "1.two", "# kept\n\n**so**"))


def test_a_highlight_covers_exactly_its_words_wherever_it_falls(visit):
    """Words are made of letters that no markup uses, so that they can be told from it."""
    chance = random.Random(7)
    forms = ["# {}", "- {}\n  - {}", "| {} | {} |\n| --- | --- |\n| {} | {} |", "```\n{}\n\n{}\n```", "{}\n{}"]
    spans = ["{}", "`{}`", "[{}](https://a.test/b)", "[{}](other)", "![{}](a)", "{} \\| *"]
    letters = "XYZ年假𠮷🙂"

    def phrase():
        return " ".join(chance.choice(spans).format("".join(chance.choices(letters, k=3))) for _ in range(3))

    def words(text):
        return re.sub(f"[^{letters}]", "", text)

    cases, expected = [], []
    for _ in range(300):
        text = "\n\n".join(chance.choice(forms).format(*(phrase() for _ in range(4))) for _ in range(4))
        start, end = sorted(chance.choices(range(len(text) + 1), k=2))
        cases.append([text, *(len(text[:offset].encode("utf-16-le")) // 2 for offset in (start, end))])
        expected.append((words(text), words(text[start:end])))
    assert [(words(each["all"]), words(each["marked"])) for each in visit(False).evaluate(DRAW, cases)] == expected


def test_a_long_document_is_drawn_around_its_passage(visit):
    text = "| n | word |\n| --- | --- |\n" + "\n".join(f"| {number} | {'x' * 200} |" for number in range(5000))
    start = text.index("| 2500 |")
    shown = {"document": "docs/long.csv", "version": 1, "owner": "ana", "modified": "2026-01-01T00:00:00+00:00"}
    shown |= {"display": text, "highlight": {"start_utf16": start, "end_utf16": start + 7}}
    tab = visit("bo")
    tab.route("**/v1/document?*", lambda route: route.fulfill(json=shown))  # indexing it would take minutes
    tab.evaluate(
        "async (shown) => (await import('./scripts/reading/reader.js')).openDocument({ roles: [] }, shown)", shown
    )
    expect(tab.locator("mark")).to_have_text("2500")
    expect(tab.locator("mark")).to_be_in_viewport()
    expect(tab.locator("th")).to_have_text(["n", "word"])
    rows = tab.locator("tr").count()
    tab.press("Show later text")
    assert rows < tab.locator("tr").count() < 1500
