import itertools
import os
import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from qdrant_client import QdrantClient

from catalog.access import credentials
from catalog.schema.audit import audit_log
from governance.backup import copying, moving
from inference.embedder import Embedder
from tests.conftest import new_database
from tests.office import Office


@pytest.fixture
def used(office, cite):
    office.write("docs/leave.md", "# Leave\n\nIngrid Solvang approves ten days of leave.")
    office.write("docs/plan.md", "# Plan\n\nThe zeppelin purchase closes in autumn.")
    office.sync()
    office.answer = cite(office, "leave on my honeymoon", "bo")
    return office


@pytest.fixture
def elsewhere(tmp_path):
    with closing(Office(tmp_path / "elsewhere")) as office:
        (office.home / "ragtrail.yaml").unlink()
        yield office


def test_a_backup_restores_into_an_empty_folder_without_embedding(used, elsewhere, tmp_path, monkeypatch):
    file = used.json("backup", tmp_path)["file"]
    assert used.run("backup", file).status == 2
    monkeypatch.setattr(Embedder, "passages", None)
    assert elsewhere.json("restore", file)["answers"] == 1
    assert elsewhere.catalog.embedded and elsewhere.json("verify")["ok"]
    assert elsewhere.search("leave", "bo") == used.search("leave", "bo")
    assert elsewhere.json("audit", used.answer) == used.json("audit", used.answer)


def test_what_was_erased_since_stays_erased(used, elsewhere, tmp_path):
    file = used.json("backup", tmp_path)["file"]
    for target in (["--document", "docs/plan.md"], ["--subject", "Ingrid Solvang"], ["--user", "bo"]):
        used.json("erase", *target, "--yes")
    assert "--yes" in used.run("restore", file).err
    shutil.copytree(used.home / "docs", elsewhere.home / "docs", dirs_exist_ok=True)
    for office in (used, elsewhere):
        assert office.json("restore", file, "--yes")["erasures_repeated"] == 3
        office.sync()
        assert [hit["display"] for hit in office.search("leave")] == ["# Leave\n\n<ERASED> approves ten days of leave."]
        assert office.files_holding("zeppelin", "honeymoon") == []
        assert office.json("verify")["ok"]


@pytest.fixture(params=["in place", "elsewhere"])
def target(request, used, elsewhere):
    return used if request.param == "in place" else elsewhere


def test_an_account_that_was_closed_since_is_not_handed_to_a_namesake(used, target, tmp_path, cite):
    file = used.json("backup", tmp_path / "before")["file"]
    used.json("users", "remove", "bo")
    used.configure()  # someone else is now called bo
    target.json("restore", file, "--yes")
    assert target.run("audit", used.answer, "--as", "bo").status == 2
    assert target.json("audit", used.answer)["user"] == "bo" and target.json("search", "leave", "--as", "bo")["hits"]
    namesakes = cite(target, "leave", "bo")
    target.json("restore", target.json("backup", tmp_path / "after")["file"], "--yes")
    assert target.json("audit", namesakes, "--as", "bo")["user"] == "bo"


def test_closing_an_account_again_does_not_bring_back_an_erased_name(used, target, tmp_path):
    file = used.json("backup", tmp_path)["file"]
    used.json("users", "remove", "bo")
    used.json("erase", "--user", "bo", "--yes")
    target.json("restore", file, "--yes")
    target.json("status")
    with target.catalog.read() as db:
        assert "bo" not in db.scalars(sa.select(audit_log.c.user)).all()


def test_a_key_that_was_revoked_since_stays_revoked(used, target, tmp_path):
    leaked, kept = (used.client("bo").create_key() for _ in range(2))
    browser = credentials.sign_in(used.catalog, leaked.key)
    file = used.json("backup", tmp_path)["file"]
    used.json("key", "revoke", leaked.id)
    restored = target.json("restore", file, "--yes")
    assert [each["id"] for each in target.json("key", "list")["keys"]] == [kept.id]
    assert not credentials.is_valid(target.catalog, browser.id)
    assert restored["keys_unchecked"] == (0 if used.catalog.embedded or target is used else 1)


def test_a_key_is_revoked_also_where_that_cannot_be_noted(used, tmp_path, caplog):
    leaked, saved = used.client("bo").create_key(), used.json("backup", tmp_path)
    Path(saved["erasure_record"], "revoked").touch()  # no folder can be made there now
    assert used.json("key", "revoke", leaked.id) == {"revoked": 1}
    assert "could not be noted" in caplog.text
    used.json("restore", saved["file"], "--yes")
    assert used.json("key", "list")["keys"] == []


def test_a_backup_is_one_moment_although_a_sync_runs(used, elsewhere, tmp_path, monkeypatch, cite):
    column, steps = copying._column, itertools.count()

    def meanwhile():
        monkeypatch.undo()
        used.write("docs/plan.md", "# Plan\n\nThe purchase is off.")
        worker = threading.Thread(target=lambda: (used.sync(), cite(used, "purchase")))
        worker.start(), worker.join()

    def row_by_row(each):
        if each.table.name == "documents":
            meanwhile()
        return column(each)

    @sa.event.listens_for(used.catalog.engine, "before_cursor_execute")
    def by_sqlite(db, cursor, statement, *_):
        if statement.startswith("VACUUM INTO"):
            cursor.connection.set_progress_handler(lambda: next(steps) == 500 and meanwhile(), 1)

    monkeypatch.setattr(copying, "_column", row_by_row)
    elsewhere.json("restore", used.client(tenant=None).backup(tmp_path).file)
    assert [office.json("show", "docs/plan.md")["version"] for office in (used, elsewhere)] == [2, 1]
    assert elsewhere.json("verify")["checked"]["answers"] == 1


def test_a_wrong_key_a_damaged_file_and_a_newer_release_are_refused(used, elsewhere, tmp_path, monkeypatch):
    file = tmp_path / "good"
    used.json("backup", file)
    with monkeypatch.context() as patch:
        patch.setenv("RAGTRAIL_KEY", "another key of the right length")
        assert "another key" in elsewhere.run("restore", file).err
    for content in (b"", b"no database at all" * 99, file.read_bytes()[:20_000]):
        (tmp_path / "bad").write_bytes(content)
        assert "damaged" in elsewhere.run("restore", tmp_path / "bad").err
    newer = "UPDATE alembic_version SET version_num = '9999'"
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        db.execute(newer)
    assert "newer release" in elsewhere.run("restore", file).err
    assert not (elsewhere.home / ".ragtrail").exists()
    with used.catalog.write() as db:
        db.execute(sa.text(newer))
    outcome = used.run("status")
    assert outcome.status == 2 and "newer release" in outcome.err


@pytest.fixture
def qdrant(monkeypatch):
    client = QdrantClient(":memory:")
    monkeypatch.setattr(client, "close", lambda: None)
    monkeypatch.setattr("retrieval.index.server.connect", lambda url: client)
    return client


def test_the_index_moves_to_a_server_without_embedding(used, qdrant, monkeypatch):
    before = used.found("zeppelin")
    monkeypatch.setattr(Embedder, "passages", None)
    used.json("move", "--qdrant", "http://qdrant.invalid:6333")
    assert len(qdrant.get_collections().collections) == 1
    assert not [path for path in (used.home / ".ragtrail/index").iterdir() if path.is_dir()]
    assert used.found("zeppelin") == before and used.sync()["unchanged"] == 2
    assert used.json("verify")["ok"]


@pytest.mark.skipif(not os.environ.get("RAGTRAIL_TEST_POSTGRES"), reason="needs a PostgreSQL server")
def test_an_embedded_catalog_moves_into_postgresql(tmp_path, qdrant, cite):
    with new_database() as url, closing(Office(tmp_path)) as office:
        office.write("docs/leave.md", "Ingrid Solvang approves ten days of leave.")
        office.sync()
        answer, before = cite(office, "leave"), office.search("leave")
        target = sa.make_url(url)
        target = target.set(password=target.password or "hunter2")
        options = ("--catalog", target.render_as_string(hide_password=False), "--qdrant", "http://qdrant.invalid")
        assert "Another process" in office.run("move", *options).err
        office.close()
        assert office.json("move", *options)["chunks_embedded"] == 0
        assert f":{target.password}@" not in (office.home / "ragtrail.yaml").read_text()
        assert not office.catalog.embedded and not office.files_holding("approves")
        assert office.search("leave") == before
        office.write("docs/leave.md", "Leave is now twelve days.")
        office.sync()
        assert office.json("impact")["answers"][0]["id"] == answer and office.json("verify")["ok"]


@pytest.mark.parametrize(
    ("given", "saved"),
    [
        ("postgresql://me:p@ss:w/rd@db:5432/kb", "postgresql://me@db:5432/kb"),
        ("postgresql://db/kb?password=x&sslmode=require", "postgresql://db/kb?sslmode=require"),
        ("postgresql://me:${SECRET}@db/kb", "postgresql://me:${SECRET}@db/kb"),
    ],
)
def test_no_password_is_saved(given, saved):
    assert moving._without_password(given) == saved
