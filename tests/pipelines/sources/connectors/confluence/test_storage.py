import pytest

from catalog.settings.sources import ReadLimits
from pipelines.parsers.markup import html
from pipelines.parsers.structure.blocks import Skipped
from pipelines.parsers.structure.rendering import render
from pipelines.sources.connecting import UnreadableError
from pipelines.sources.connectors.confluence.storage import to_html


def document(storage):
    return html.read(to_html("Leave <2026>", storage, lambda ids: dict.fromkeys(ids, "Bo <b>")), ReadLimits())


def text(storage):
    return render(document(storage)).text.partition("\n")[2].strip()


def macro(macro_name, body="", **parameters):
    given = "".join(f'<ac:parameter ac:name="{key}">{value}</ac:parameter>' for key, value in parameters.items())
    return f'<ac:structured-macro ac:name="{macro_name}" ac:macro-id="7f3a">{given}{body}</ac:structured-macro>'


def rich(words):
    return f"<ac:rich-text-body><p>{words}</p></ac:rich-text-body>"


def plain(words):
    return f"<ac:plain-text-body><![CDATA[{words}]]></ac:plain-text-body>"


def task(status, words):
    parts = f"<ac:task-id>9</ac:task-id><ac:task-status>{status}</ac:task-status><ac:task-body>{words}</ac:task-body>"
    return f"<ac:task>{parts}</ac:task>"


PAGE = '<ri:page ri:space-key="HR" ri:content-title="Sick pay"/>'
LOOKS = {
    "entities": ("<p>Caf&eacute; &amp; 年假 &lt;5 &nope;\x0b</p>", "Café & 年假 <5 &nope;"),
    "braces": ("<p>Write {{ name }} there.</p>", "Write {{ name }} there."),
    "headings": ("<h1>Days</h1><p>Ten.</p>", "## Days\n\nTen."),
    "code": (macro("code", plain("if a < b &amp; c:\n  go()"), language="py"), "```\nif a < b &amp; c:\n  go()\n```"),
    "panel": (macro("warning", rich("Ask first."), title="Mind", icon="false"), "Mind\n\nAsk first."),
    "nested": (macro("expand", rich(macro("info", rich("Inner.")))), "Inner."),
    "an app's macro": (macro("ui-tab", rich("Shown."), colour="red"), "Shown."),
    "status": (f"<p>It is{macro('status', colour='Green', title='Approved')}now.</p>", "It is Approved now."),
    "issue": (f"<p>See {macro('jira', server='Jira', serverId='1f', key='HR-7')}.</p>", "See HR-7."),
    "file": (macro("view-file", name='<ri:attachment ri:filename="form.pdf"/>', height="250"), "form.pdf"),
    "generated": (macro("toc", maxLevel="2") + macro("anchor", name="top") + macro("children"), ""),
    "hidden": (macro("excerpt", rich("Unseen."), hidden="true"), ""),
    "for some readers": (macro("show-if", rich("Pay."), group="hr"), "[A part for certain readers is left out.]"),
    "html": (macro("html", plain('<p class="a">Hello</p><script>x()</script>')), "Hello"),
    "placeholder": ("<p><ac:placeholder>Type here</ac:placeholder></p>", ""),
    "link": (f"<p>See <ac:link>{PAGE}</ac:link>.</p>", "See Sick pay."),
    "link with words": (f"<ac:link>{PAGE}<ac:link-body><b>rules</b></ac:link-body></ac:link>", "rules"),
    "mention": ('<ac:link><ri:user ri:account-id="1"/></ac:link>', "@Bo <b>"),
    "date": ('<p>By <time datetime="2026-05-04"/>.</p>', "By 2026-05-04."),
    "comment": ('<p>A <ac:inline-comment-marker ac:ref="1">long</ac:inline-comment-marker> day</p>', "A long day"),
    "tasks": (
        f"<ac:task-list>{task('complete', 'Sign')}{task('incomplete', 'Send')}</ac:task-list>",
        "- ☒ Sign\n- ☐ Send",
    ),
    "caption": ('<ac:image><ri:attachment ri:filename="a.png"/><ac:caption><p>Map</p></ac:caption></ac:image>', "Map"),
    "columns": ("<ac:layout-cell>Left</ac:layout-cell><ac:layout-cell>Right</ac:layout-cell>", "Left\n\nRight"),
    "new editor": (
        '<ac:adf-extension><ac:adf-node><ac:adf-attribute key="panel-type">note</ac:adf-attribute>'
        "<ac:adf-content>Once</ac:adf-content></ac:adf-node><ac:adf-fallback>Once</ac:adf-fallback></ac:adf-extension>",
        "Once",
    ),
    "table": (
        '<table><tr><th>Who</th><th>May</th></tr><tr><td>Staff</td><td><ac:emoticon ac:name="tick"/></td></tr></table>',
        "| Who | May |\n| --- | --- |\n| Staff | ✓ |",
    ),
}


@pytest.mark.parametrize("storage, look", LOOKS.values(), ids=LOOKS)
def test_markup_is_read_as_it_looks(storage, look):
    assert text(storage) == look


def test_an_included_page_is_reported_and_not_read():
    storage = macro("include", page=f"<ac:link>{PAGE}</ac:link>")
    assert "Sick" not in text(storage)
    assert any(isinstance(block, Skipped) for block in document(storage).blocks)


@pytest.mark.parametrize("storage", ["<p>Unclosed", "<div>" * 5000 + "</div>" * 5000], ids=["damaged", "deep"])
def test_markup_that_cannot_be_read_whole_is_refused(storage):
    with pytest.raises(UnreadableError, match="damaged or too deep"):
        text(storage)
