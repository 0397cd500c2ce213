import io
import zipfile
from email.message import EmailMessage

import pytest

from catalog.access.rules import Rules
from catalog.settings.sources import ReadLimits, SourceSettings
from pipelines.parsers import UnreadableError
from pipelines.sources import open_source

CARDS = "Team wiki/Badges 7c1e5a90b3d24f68a0c4e6b8d2f1a3c5.md"
PAGES = {
    CARDS: "# Badges\n\nA lost badge costs 22 euros.",
    "Team wiki/Lunch.md": "# Lunch\n\nThe canteen opens at noon.",
    "Team wiki/pay/Bands.md": "# Pay bands\n\nBand C starts at 61,000.",
}


def zipped(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def mailbox(*messages):
    written = b""
    for subject, body in messages:
        message = EmailMessage()
        message["Subject"], message["Date"] = subject, "Mon, 04 May 2026 08:00:00 +0000"
        message.set_content(body)
        written += b"From desk@example.com Mon May  4 08:00:00 2026\n" + message.as_bytes() + b"\n"
    return written


@pytest.fixture
def source_of(tmp_path):
    def source_of(name, data, location=".", **settings):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
        return open_source(SourceSettings(location=location, owner="ana", **settings), tmp_path)

    return source_of


def outcomes(source):
    """What each entry comes to: its bytes, or the reason that there are none."""
    found = {}
    for entry in source.entries():
        try:
            found[entry.path] = entry.excluded or source.read(entry.path)
        except UnreadableError as error:
            found[entry.path] = str(error)
    return found


def test_members_of_nested_archives_are_files_and_clutter_is_excluded(source_of):
    inner = zipped({"a/page.md": "text", "a/": "", "__MACOSX/a/._page.md": "?", "__MACOSX/._a": "?", ".DS_Store": "?"})
    members = {"Part-1.zip": inner, "b\\c.md": "c", "/d//e.md": "e", "../f.md": "f", "drafts/g.md": "g"}
    assert outcomes(source_of("x.zip", zipped(members), exclude=["drafts/"])) == {
        "x.zip/Part-1.zip/a/page.md": b"text",
        "x.zip/Part-1.zip/__MACOSX": "a system folder",
        "x.zip/Part-1.zip/.DS_Store": "hidden",
        "x.zip/b/c.md": b"c",
        "x.zip/d/e.md": b"e",
        "x.zip/../f.md": "its name leads outside the archive",
        "x.zip/drafts": "matches the source's exclude patterns",
    }


@pytest.mark.parametrize("location", [".", "simplecache::file://{}"])
def test_a_member_is_read_without_a_listing_also_below_a_folder_named_like_an_archive(source_of, tmp_path, location):
    source = source_of("old.zip/x.zip", zipped({"a.md": "text"}), location.format(tmp_path))
    assert source.read("old.zip/x.zip/a.md") == b"text"


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("飞书/请假.md", "gbk"),
        ("考勤.md", "gbk"),
        ("員工手冊.md", "big5"),
        ("考勤.md", "utf-8"),
        ("Gebühren.md", "cp850"),
    ],
)
def test_names_in_an_unstated_encoding(source_of, name, encoding):
    raw = name.encode(encoding)
    data = zipped({"#" * len(raw): "text"}).replace(b"#" * len(raw), raw)
    assert outcomes(source_of("x.zip", data)) == {f"x.zip/{name}": b"text"}


def test_a_bad_member_costs_only_itself(source_of):
    deep = zipped({"2.zip": zipped({"3.zip": zipped({"a.md": "a"})})})
    members = {"good.md": "good", "bad.md": "spoilt", "cut.zip": zipped({"a.md": "a"})[:40], "1.zip": deep}
    found = outcomes(source_of("x.zip", zipped(members, zipfile.ZIP_STORED).replace(b"spoilt", b"SPOILT")))
    assert found.pop("x.zip/good.md") == b"good"
    assert {path: reason.partition(";")[0] for path, reason in found.items()} == {
        "x.zip/bad.md": "damaged inside its archive",
        "x.zip/cut.zip": "damaged, cut short or no ZIP archive",
        "x.zip/1.zip/2.zip/3.zip": "lies inside 3 other archives",
    }


@pytest.mark.parametrize(
    ("name", "data", "setting"),
    [
        ("x.zip", zipped({f"{n}.md": "" for n in range(4)}), "archive_members"),
        ("x.zip", zipped({f"{n}.md": "" for n in range(1100)}), "archive_members"),
        ("x.mbox", mailbox(*[("Hello", "text")] * 4), "archive_members"),
        ("x.zip", zipped({"a.md": " " * 600_000, "b.md": " " * 600_000}), "expanded_megabytes"),
    ],
    ids=["few", "many", "mailbox", "large"],
)
def test_an_archive_past_a_limit_is_refused(source_of, name, data, setting):
    source = source_of(name, data, limits=ReadLimits(archive_members=3, expanded_megabytes=1))
    assert outcomes(source)[name].endswith(f"limits.{setting}")


def test_messages_keep_their_names_and_stamps_when_others_come_and_go(source_of):
    lift, drill = ("电梯 A/B", "From Monday on, walk.\n>From the desk"), ("Drill", "At ten.")
    before = {(entry.path, entry.stamp) for entry in source_of("x.mbox", mailbox(drill, lift)).entries()}
    source = source_of("x.mbox", mailbox(lift, ("New", "Hello"), lift))
    first, _, copy = source.entries()
    assert (first.path, first.stamp) in before
    assert first.path.startswith("x.mbox/2026-05-04 电梯 A B [")
    assert copy.path == first.path.replace(".eml", " (2).eml")
    assert source.read(first.path).endswith(b"From Monday on, walk.\nFrom the desk\n")


@pytest.mark.parametrize("data", [b"", b"Subject: one mail\n", mailbox(("A", "a"), ("B", "b")).replace(b"\n", b"\r")])
def test_what_is_no_mailbox_is_listed_and_hides_the_messages_from_before(source_of, data):
    (entry,) = (source := source_of("x.mbox", data)).entries()
    assert entry.hides_members
    assert "export it again" in outcomes(source)["x.mbox"]


def test_a_zipped_copy_of_a_restricted_folder_stays_restricted(office):
    rules = [{"path": "pay/**", "readers": ["group:hr"]}, {"path": "open/**", "readers": ["everyone"]}]
    office.source(rules=rules, readers=["user:ana", "user:bo"])
    grant = Rules(office.catalog.settings, "docs").grant
    assert grant("copy.zip/docs/pay/a.md").readers == ("user:ana",)
    assert grant("copy.zip/open/a.md").readers == grant("old/pay/a.md").readers == ("user:ana", "user:bo")


def test_members_are_documents_like_any_other(office):
    office.source(rules=[{"path": "wiki.zip/**/pay/**", "readers": ["group:hr"]}])
    office.write("docs/wiki.zip", zipped(PAGES | {"broken.docx": "?"}))
    office.write("docs/lunch.md", PAGES["Team wiki/Lunch.md"])
    office.write("docs/desk.mbox", mailbox(("Roof", "The roof terrace is shut until 2 July.")))
    batch = office.sync()
    assert (batch["added"], batch["failed"], batch["duplicates"]) == (5, 1, 1)
    assert office.found("lost badge")[0] == f"docs/wiki.zip/{CARDS}"
    assert office.found("roof terrace")[0].startswith("docs/desk.mbox/2026-05-04 Roof")
    bands = "docs/wiki.zip/Team wiki/pay/Bands.md"
    assert bands in office.found("pay band", "ana")
    assert bands not in office.found("pay band", "bo")

    office.json("erase", "--document", bands, "--yes")
    edited = zipped(PAGES | {CARDS: "# Badges\n\nA lost badge costs 25 euros."})
    office.write("docs/wiki.zip", edited)
    batch = office.sync()
    assert (batch["changed"], batch["added"], batch["chunks_embedded"]) == (1, 0, 1)
    assert bands not in office.found("pay band")

    office.write("docs/wiki.zip", edited[:100])
    assert office.sync()["deleted"] == 0
    assert "25 euros" in office.search("lost badge")[0]["text"]
    problems = {each["document"]: each["reason"] for each in office.json("status")["sources"][0]["problems"]}
    assert problems["docs/wiki.zip"].startswith("damaged")
    office.write("docs/wiki.zip", edited)
    batch = office.sync()
    assert (batch["unchanged"], batch["failed"], batch["chunks_embedded"]) == (4, 0, 0)
    assert not office.json("status")["sources"][0]["problems"]


def test_a_page_is_read_with_the_style_sheets_of_its_own_source_only(office):
    page = '<link rel="stylesheet" href="{}"><h1>Parking</h1><p>It costs <span class="old">40</span> 55 euros.'
    sheet = ".old { text-decoration: line-through }"
    office.source()
    office.write("docs/wiki.zip", zipped({"a/fee.html": page.format("../site.css?v=2"), "site.css": sheet}))
    office.write("docs/fee.html", page.format("../site.css?v=2"))
    office.write("site.css", sheet)
    office.sync()
    assert "It costs 55 euros" in office.json("show", "docs/wiki.zip/a/fee.html")["text"]
    assert "It costs 40 55 euros" in office.json("show", "docs/fee.html")["text"]
    assert "linked style sheet is not in the source" in str(office.json("status"))
