"""An owner's documents and an admin's users, over HTTP."""

import pytest

import ragtrail
from ragtrail.common.errors import ForbiddenError, GateError, NotFoundError, TooLargeError, UsageError
from tests.serving import furnish, serving

GYM = b"# Gym\n\nThe gym opens at seven, and the wing is called Ocelot.\n"


@pytest.fixture(scope="module")
def site(open_office):
    """ana owns docs, but may not read its folder `board`. dee is an admin."""
    with open_office() as office:
        office.config["tenants"]["acme"]["users"] |= {"dee": {"roles": ["admin"]}, "eve": {}}
        office.write("docs/board/plan.md", "# Plan\n\nThe plan is secret.")
        furnish(office)
        rules = [*office.config["sources"]["docs"]["rules"], {"path": "board/**", "readers": ["user:eve"]}]
        office.source("docs", uploads=True, rules=rules, limits={"file_megabytes": 2})
        office.source("inner", location="./docs/inner", owner="bo")
        (office.home / "docs/inner").mkdir()
        (office.home / "docs/out").symlink_to(office.home / "wiki")
        (office.home / "docs/link.md").symlink_to(office.home / "wiki/parking.md")
        office.sync()
        with serving(office) as running:
            yield running


@pytest.fixture(scope="module")
def client(site):
    made = {user: ragtrail.connect(site.url, site.key(user)) for user in ("ana", "bo", "cy", "dee")}
    yield made.get
    for each in made.values():
        each.close()


def names(listing):
    return [each.document for each in listing.documents]


def test_owners_and_admins_list_what_they_may_read(site, client):
    site.office.write("docs/broken.pdf", b"no PDF")
    site.office.sync()
    client("bo").ask("What is the hotel limit?")
    first = client("ana").documents(order="cited", limit=1).documents[0]
    assert (first.document, first.cited_by, first.readers) == ("docs/travel.md", 1, ["everyone"])
    assert names(client("ana").documents(only="problems")) == ["docs/broken.pdf"]
    assert "docs/travel.md" not in names(client("ana").documents(only="unused"))
    assert names(client("ana").documents(text="BONUS pay")) == ["docs/pay/bonus.md"]
    assert client("dee").documents().total == client("ana").documents().total - 1
    assert "docs/board/plan.md" not in names(client("ana").documents())
    assert (client("cy").documents().total, client("cy").documents().sources) == (0, [])


def test_a_retired_document_leaves_answers_until_that_is_undone(site, client):
    with pytest.raises(ForbiddenError):
        client("bo").retire_document("docs/leave.md")
    with pytest.raises(NotFoundError):
        client("ana").retire_document("docs/board/plan.md")
    answer = client("bo").ask("How many days of annual leave do employees get?").id
    assert client("ana").retire_document("docs/leave.md").retired
    assert [(each.answer, each.new) for each in client("bo").notices().notices] == [(answer, None)]
    with site.configured(models={"chunk_tokens": 128}):
        site.office.sync()
        assert "docs/leave.md" not in site.office.found("annual leave") and site.office.json("verify")["ok"]
        assert names(client("ana").documents(only="retired")) == ["docs/leave.md"]
        assert not client("dee").retire_document("docs/leave.md", undo=True).retired
        assert site.office.found("annual leave")[0] == "docs/leave.md" and site.office.json("verify")["ok"]
    site.office.sync()
    assert client("bo").notices().notices == []
    log = [(each.kind, each.user) for each in client("cy").audit_log().records]
    assert {("document retired", "ana"), ("document reinstated", "dee")} <= set(log)


def test_an_upload_is_served_at_once_and_a_replaced_file_is_kept(site, client):
    done = client("ana").upload("docs/健身/gym.md", GYM)
    assert (done.synced, done.document.version, site.office.found("Ocelot")[0]) == (True, 1, "docs/健身/gym.md")
    longer = GYM.replace(b"seven", b"eight") + b" " * 1_200_000  # more than any other request may be
    with pytest.raises(GateError):
        client("ana").upload("docs/健身/gym.md", longer)
    done = client("ana").upload("docs/健身/gym.md", longer, replace=True)
    assert (site.office.home / "docs" / done.kept_as).read_bytes() == GYM
    assert ["eight" in hit["text"] for hit in site.office.search("Ocelot") if "Ocelot" in hit["text"]] == [True]
    assert client("ana").upload("docs/scan.pdf", b"no PDF").document.problem


@pytest.mark.parametrize(
    ("user", "name", "content", "error"),
    [
        *(("ana", f"docs/{path}", GYM, UsageError) for path in ("../x.md", "/x.md", "a\\b.md", ".x.md", "", "x.exe")),
        *(("ana", f"docs/{path}", GYM, UsageError) for path in ("out/x.md", "leave.md/x.md", "a" * 300 + ".md")),
        ("ana", "docs/x.md", b"", UsageError),
        ("ana", "docs/link.md", GYM, GateError),
        ("ana", "docs/x.md", GYM * 40_000, TooLargeError),
        *(("ana", name, GYM, ForbiddenError) for name in ("docs/board/plan.md", "docs/inner/x.md", "wiki/x.md")),
        ("dee", "docs/pay/bonus.md", GYM, ForbiddenError),
        ("bo", "docs/x.md", GYM, ForbiddenError),
        ("bo", "inner/x.md", GYM, ForbiddenError),
    ],
    ids=lambda each: each[:20] if isinstance(each, str) else "",
)
def test_a_refused_upload_changes_no_file(site, client, user, name, content, error):
    def files():
        found = (each for each in site.office.home.rglob("*") if ".ragtrail" not in each.parts)
        return {each: each.is_file() and each.read_bytes() for each in found}

    before = files()
    with pytest.raises(error):
        client(user).upload(name, content, replace=True)
    assert files() == before


def test_the_command_line_uploads_lists_and_retires(site, tmp_path):
    (file := tmp_path / "pool.md").write_text("# Pool\n\nThe pool is heated.")
    assert site.office.json("upload", file, "docs", "--as", "ana", "--tenant", "acme")["name"] == "docs/pool.md"
    assert "is retired" in site.office.run("retire", "docs/pool.md").out
    assert "docs/pool.md" in site.office.run("documents", "docs", "--only", "retired").out


def test_an_admin_makes_links_but_gains_no_right_by_them(site, client):
    users = {each.user: each.may_sign_in for each in client("dee").users().users}
    assert users == {"ana": False, "bo": True, "cy": False, "dee": False, "eve": False}
    browser = site.client()
    browser.post("/v1/sign-in", json={"token": client("dee").create_link_for("bo").link.partition("=")[2]})
    assert browser.get("/v1/me").json()["user"] == "bo"
    assert ("link made", "dee") in [(each.kind, each.user) for each in client("cy").audit_log().records]
    for maker, user in [("dee", "ana"), ("dee", "eve"), ("dee", "gus"), ("dee", "dee"), ("ana", "bo")]:
        with pytest.raises(ForbiddenError):
            client(maker).create_link_for(user)
    with pytest.raises(ForbiddenError):
        client("ana").users()
    with site.configured(server={"admins_sign_in": "anyone"}):
        assert client("dee").create_link_for("ana").user == "ana"
