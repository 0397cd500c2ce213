import base64
from email.message import EmailMessage

import pytest

from catalog.settings.sources import ReadLimits
from pipelines.parsers.formats import parse
from pipelines.parsers.structure.numerals import numeral

HTML = {
    "<p>Now <s>30</s><span style='text-decoration: line-through'>35</span>45</p>": "Now 45",
    "<style>p .old, b {text-decoration:line-through} @media print {i {text-decoration:line-through}}</style>"
    "<p>Now <span class=old>30</span><i>45</i></p>": "Now 45",
    "<style>.up{vertical-align:super}</style>10<span class=up>-3</span> m<sup>2</sup> x<sub>i</sub>": "10^-3 m^2 x_i",
    "<p>$90<sup><a href='#n'>1</a></sup></p><p>Next</p><ol><li id=n>Net. <a href='#r'>↩</a></ol>": (
        "$90[^1]\n\n[^1]: Net.\n\nNext"
    ),
    "<input type=checkbox> Yes <input type=radio checked> No <input type=password value=x>": "☐ Yes ☒ No",
    "<table><tr><td>Yes<td><input type=checkbox checked><td>No<td>☐</table>": "Yes ☒ No ☐",
    "Size: <select><option>S<option selected>M</select>": "Size: M",
    "<ul class=inline-task-list><li class=checked>Pack<li>Ship</ul>": "- ☒ Pack\n- ☐ Ship",
    "<ul><li><div class='checkbox checkbox-on'></div><span style='text-decoration:line-through'>Pack</span></ul>": (
        "- ☒ Pack"
    ),
    "<ol type=A start=3><li>x<ol style='list-style-type: lower-roman'><li value=4>y</ol><li>z</ol>": (
        "C. x\n  iv. y\nD. z"
    ),
    "<ol reversed><li>x<li>y</ol>": "2. x\n1. y",
    "<table><tr><th rowspan=2>Site<th colspan=2>2031<tr><th>Plan<th>Actual<tr><td>Oulu<td>10<td>11</table>": (
        "| Site | 2031 / Plan | 2031 / Actual |\n| --- | --- | --- |\n| Oulu | 10 | 11 |"
    ),
    "<table><tr><th>Item<th>Prices<tr><td>Coat<td><table><tr><th>Size<th>Euros<tr><td>S<td>70</table></table>": (
        "| Item | Prices |\n| --- | --- |\n| Coat | Size: S, Euros: 70 |"
    ),
    "<table><tr><th>Model<td>K2<tr><th>Tested<td><img alt=Yes src=tick.png></table>": (
        "|  |  |\n| --- | --- |\n| Model | K2 |\n| Tested | Yes |"
    ),
    "<table><tr><td>姓名<td colspan=3>某<td>性别<td colspan=2>女<tr><td colspan=2>部门<td colspan=5>销售"
    "<tr><td colspan=3>年份<td colspan=2>学校<td colspan=2>学位<tr><td colspan=3>2019"
    "<td colspan=2>甲<td colspan=2>乙": (
        "|  |  |  |  |\n| --- | --- | --- | --- |\n| 姓名 | 某 | 性别 | 女 |\n| 部门 | 销售 |  |  |"
        "\n\n| 年份 | 学校 | 学位 |\n| --- | --- | --- |\n| 2019 | 甲 | 乙 |"
    ),
    "<table><tr><td colspan=2>Size<td>Euros<tr><td>S<td colspan=2>70<p>Net</p></td><p>Stray</table>": (
        "Stray\n\n| Size | Euros |\n| --- | --- |\n| S | 70 Net |"
    ),
    "<svg><text>Order</text><text>Ship</text></svg>": "Order Ship",
}
MARKDOWN = {
    "Now ~~30~~<del>35</del>45, 10<sup>4</sup>, 3~5 days, `~~a~~`": "Now 45, 10^4, 3~5 days, `~~a~~`",
    "价格~~30元，~~45元": "价格45元",
    "- [x] Pack\n- [ ] Ship": "- ☒ Pack\n- ☐ Ship",
    "1. a\n1. b\n1. c": "1. a\n2. b\n3. c",
    "$90[^n]\n\nNext\n\n[^n]: Net.": "$90[^n]\n\n[^n]: Net.\n\nNext",
    "---\ntitle: Leave\n---\n{% include top.html %}\nSee {{ page.title }}.\n{: .note }": "# Leave\n\nSee Leave.",
    'A {{< ref "b" >}}[link]({{< ref "c.md" >}}).{% comment %}\n\nDraft\n{% endcomment %}': "A link.",
    '{{< figure\n  src="a.png"\n  caption="The yard" >}}\n\n{{% note %}}Mind it.{{% /note %}}': "The yard\n\nMind it.",
    "| a |\n| - |\n{% if x %}\n| 1 |\n{% endif %}": "| a |\n| --- |\n| 1 |",
    "`{{ a }}` {% raw %}{{ b }}{% endraw %} $x^{{a}}$": "`{{ a }}` {{ b }} $x^{{a}}$",
    "{% a %}\n```\n{% c %}\n```": "```\n{% c %}\n```",
    "{% highlight sh %}\necho {{ a }}\n{% endhighlight %}": "```sh\necho {{ a }}\n```",
}


def read(name, content):
    return parse(name, content.encode() if isinstance(content, str) else content, ReadLimits())


def book(chapters, **files):
    items = "".join(
        f'<item id="{name}" href="{name}" media-type="text/html"/><itemref idref="{name}"/>' for name in chapters
    )
    container = '<container><rootfile full-path="p.opf"/></container>'
    return {"META-INF/container.xml": container, "p.opf": f"<package>{items}</package>", **chapters, **files}


@pytest.mark.parametrize(("source", "expected"), HTML.items())
def test_html_reads_as_it_looks_in_pages_mail_and_books(zipped, source, expected):
    mail = EmailMessage()
    mail.set_content(source, subtype="html")
    files = {"a.html": source, "a.eml": mail.as_bytes(), "a.epub": zipped(book({"a.html": source}))}
    assert {name: read(name, content).text for name, content in files.items()} == dict.fromkeys(files, expected)


@pytest.mark.parametrize(("source", "expected"), MARKDOWN.items())
def test_markdown_reads_as_it_looks(source, expected):
    assert read("a.md", source).text == expected


def test_a_variable_without_a_value_is_reported():
    parsed = read("a.html", "<p>Ask {{ site.desk }} first.</p><pre><code>{{ kept }}</code></pre>")
    assert parsed.text == "Ask first.\n\n```\n{{ kept }}\n```"
    assert "template's variable" in parsed.warning


def test_a_book_has_its_style_sheets_and_notes_in_other_files(zipped):
    text = '<link rel="stylesheet" href="css"/>'
    text += '<p><i>30</i>45<a epub:type="noteref" href="notes.html#a">1</a></p><p>End</p>'
    chapters = {"one.html": text, "notes.html": '<aside id="a"><p>Net.</p></aside>'}
    parsed = read("a.epub", zipped(book(chapters, css="i { text-decoration: line-through }")))
    assert parsed.text == "45[^1]\n\n[^1]: Net.\n\nEnd"


def test_pictures_in_markdown_pages_books_and_mail(text_of, zipped, picture):
    file = picture("Gate closes at 19:45")
    url, mail = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}", EmailMessage()
    mail.add_related(file.getvalue(), "image", "png", cid="<a>")
    files = {"a.md": f"![][a]\n\n[a]: <{url}>", "a.html": f"<img src='{url}'>", "a.eml": mail.as_bytes()}
    files["a.epub"] = zipped(book({"a.html": "<img src='png'/>"}, png=file.getvalue()))
    assert {text_of(name, content) for name, content in files.items()} == {"Gate closes at 19:45"}


def test_an_archive_attached_to_a_mail_is_read(zipped):
    mail = EmailMessage()
    mail.add_attachment(zipped({"a.md": "Ten days.", "b.exe": "?"}), "application", "zip", filename="docs.zip")
    parsed = read("a.eml", mail.as_bytes())
    assert parsed.text == "## Attachment: docs.zip\n\n### a.md\n\nTen days.\n\n### b.exe"
    assert parsed.warning.startswith("attachment 1: file 2: unsupported")


@pytest.mark.parametrize(
    ("style", "written"),
    [
        ("chineseCounting", {10: "十", 11: "十一", 20: "二十", 101: "一百零一", 110: "一百一十", 1005: "一千零五"}),
        ("upperRoman", {4: "IV", 49: "XLIX", 0: "0"}),
        ("lowerLetter", {26: "z", 28: "bb"}),
        ("upperAlpha", {28: "AB"}),
        ("ordinal", {2: "2nd", 12: "12th"}),
        ("decimalEnclosedCircle", {3: "③", 21: "21"}),
    ],
)
def test_numerals(style, written):
    assert {number: numeral(number, style) for number in written} == written
