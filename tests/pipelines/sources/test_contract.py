import getpass
import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import pytest
import sqlalchemy as sa

from ragtrail.common.errors import UnavailableError
from ragtrail.common.waiting import until
from tests.pipelines.sources import contract, wiki


class Files:
    def __init__(self, root, location):
        self.root, self.settings = root, {"location": location}
        root.mkdir()

    def put(self, name, text):
        (self.root / f"{name}.md").write_text(text)

    def remove(self, name):
        (self.root / f"{name}.md").unlink()

    @contextmanager
    def broken(self):
        away = self.root.rename(self.root.with_name("away"))
        yield
        away.rename(self.root)


class Table:
    def __init__(self, url):
        self.settings = {"location": url, "sql": {"query": "select * from rules", "key": "name"}}
        self.run("create table rules (name varchar(20) primary key, body text)")

    def run(self, statement, **values):
        with sa.create_engine(self.settings["location"], poolclass=sa.NullPool).begin() as db:
            db.execute(sa.text(statement), values)

    def put(self, name, text):
        self.run("replace into rules values (:name, :text)", name=name, text=text)

    def remove(self, name):
        self.run("delete from rules where name = :name", name=name)

    @contextmanager
    def broken(self):
        self.run("alter table rules rename to away")
        yield
        self.run("alter table away rename to rules")


class TestFolder(contract.SourceContract):
    @pytest.fixture
    def site(self, tmp_path):
        return Files(tmp_path / "docs", "./docs")


class TestSqlite(contract.SourceContract):
    @pytest.fixture
    def site(self, tmp_path):
        return Table(f"sqlite:///{tmp_path}/rules.db")


@pytest.fixture(scope="module")
def mariadb():
    if not (server := shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")):
        pytest.skip("needs MariaDB")
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        options = ["--no-defaults", f"--datadir={folder}", f"--socket={folder}/socket", f"--user={getpass.getuser()}"]
        options += [
            "--skip-networking",
            "--skip-grant-tables",
            "--character-set-server=utf8mb4",
            "--innodb-log-file-size=8M",
        ]
        with subprocess.Popen([server, *options], stderr=subprocess.DEVNULL) as process:
            try:
                assert until(Path(folder, "socket").exists, 60)
                yield sa.make_url("mysql+pymysql://reader@/").update_query_dict({"unix_socket": f"{folder}/socket"})
            finally:
                process.kill()


class TestMariaDb(contract.SourceContract):
    @pytest.fixture
    def site(self, mariadb):
        with sa.create_engine(mariadb, poolclass=sa.NullPool).connect() as db:
            db.exec_driver_sql("create or replace database handbook")
        return Table(str(mariadb.set(database="handbook")))

    def test_its_own_types_are_read_as_people_write_them(self, site, tmp_path):
        site.run("create table rooms (id int, name text, price decimal(6,2), opens time, seen datetime, who json)")
        site.run(
            """insert into rooms values (1, '会议室 🙂 100%', 12.5, '09:30', '2026-03-01 09:00', '["group:it"]')"""
        )
        query = "select * from rooms where name like '%100%'"
        site.settings["sql"] = {"query": query, "key": "id", "changed_at": "seen", "readers": "who"}
        [entry] = (source := contract.opened(site, tmp_path)).entries()
        assert (entry.readers, entry.modified) == (("group:it",), datetime(2026, 3, 1, 9, tzinfo=UTC))
        row = json.loads(source.read("1"))
        assert (row["name"], row["price"], row["opens"]) == ("会议室 🙂 100%", 12.5, "9:30:00")

    @pytest.mark.parametrize(
        ("query", "message"),
        [
            ("select * from rule", "table that does not"),
            ("select nam from rules", "column that does not"),
            ("selec", "syntax"),
        ],
    )
    def test_mistakes_are_named(self, site, tmp_path, query, message):
        site.settings["sql"]["query"] = query
        with pytest.raises(UnavailableError, match=message):
            list(contract.opened(site, tmp_path).entries())

    @pytest.mark.parametrize("query", ["drop table rules", "delete from rules returning name"])
    def test_a_query_changes_nothing_although_this_database_commits_by_itself(self, filled, tmp_path, query):
        filled.run("alter table rules engine = MyISAM")
        reading, filled.settings["sql"]["query"] = filled.settings["sql"]["query"], query
        with pytest.raises(UnavailableError):
            list(contract.opened(filled, tmp_path).entries())
        filled.settings["sql"]["query"] = reading
        assert len(contract.listed(contract.opened(filled, tmp_path))) == len(contract.NAMES)


class TestConnectorOfAnotherPackage(contract.RightsContract):
    @pytest.fixture
    def site(self, tmp_path, monkeypatch):
        with wiki.installed(tmp_path, monkeypatch) as running:
            yield running
