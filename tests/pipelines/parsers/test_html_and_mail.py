import base64
import io
from datetime import UTC, datetime
from email.message import EmailMessage

from PIL import Image


def test_a_page_loses_its_navigation_and_keeps_its_content(text_of):
    page = """<title>Leave</title><script>track()</script><body class="has-sidebar"><nav>Home</nav>
    <div class="top-menu"><a href="/a">Products</a> <a href="/b">Contact</a></div>
    <div class="menu">Soup and <a href="/c">bread</a> daily</div><p style="display: none">Unseen
    <p>Ten <b>da</b>ys &amp; 10<sup>2</sup><br>a year<ol start=3><li><p>Ask<ul><li>early</ul></ol>
    <table><tr><td><table><caption>Rates</caption>
    <tr><th>Team<th>Grade<tr><td rowspan=2>Sales<td>A<tr><td>B</table></table>
    <pre><code>a  = 1</code></pre><p># of days<footer>© Acme</footer></body></html><p>After the end"""
    assert text_of("a.html", page).split("\n\n") == [
        "# Leave",
        "Soup and [bread](/c) daily",
        "Ten days & 10^2\na year",
        "3. Ask\n  - early",
        "Rates",
        "| Team | Grade |\n| --- | --- |\n| Sales | A |\n| Sales | B |",
        "```\na  = 1\n```",
        "\\# of days",
        "After the end",
    ]


def test_unclosed_tags_lose_nothing(text_of):
    text = text_of("a.html", "".join(f"<div><font>line {number}" for number in range(600)))
    assert text.split("\n\n") == [f"line {number}" for number in range(600)]


def test_mail_with_alternatives_and_attachments(pool):
    forwarded = EmailMessage()
    forwarded["Subject"] = "Earlier"
    forwarded.set_content("Old text.")
    message = EmailMessage()
    message["Subject"], message["From"] = "年假申请", "张三 <zhang@example.com>"
    message["Date"] = "Sat, 01 Mar 2025 09:00:00 +0800"
    message.set_content("Ten days")
    message.add_alternative("<p>Ten <b>days</b></p>", subtype="html")
    message.add_attachment("天数,人\n10,李四\n".encode("gbk"), "application", "octet-stream", filename="表.csv")
    message.add_attachment(b"not a PDF", "application", "pdf", filename="ana-lopez.pdf")
    Image.new("L", (40, 40)).save(logo := io.BytesIO(), "PNG")
    message.add_attachment(logo.getvalue(), "image", "png", filename="logo.png")
    message.add_attachment(forwarded)
    parsed = pool.parse("a.eml", message.as_bytes())
    assert parsed.text.split("\n\n") == [
        "# 年假申请",
        "From: 张三 <zhang@example.com>\nDate: 2025-03-01 09:00+08:00",
        "Ten days",
        "## Attachment: 表.csv",
        "| 天数 | 人 |\n| --- | --- |\n| 10 | 李四 |",
        "## Attachment: ana-lopez.pdf",
        "## Attachment: message.eml",
        "### Earlier",
        "Old text.",
    ]
    assert parsed.modified == datetime(2025, 3, 1, 1, tzinfo=UTC)
    assert parsed.warning.startswith("attachment 2: damaged")
    assert "ana-lopez" not in parsed.warning


def test_mail_that_mislabels_its_chinese(text_of):
    subject = base64.b64encode("朱镕的年假".encode("gbk"))
    raw = b"Subject: =?gb2312?B?%b?=\r\nContent-Type: text/plain; charset=gb2312\r\n\r\n" % subject
    assert text_of("a.eml", raw + "请朱镕审批。".encode("gbk")) == "# 朱镕的年假\n\n请朱镕审批。"
