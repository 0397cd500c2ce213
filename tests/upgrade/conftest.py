"""The knowledge base that release 0.1.0 left behind (see make_0_1_0.py), as today's code finds it."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from ruamel.yaml import YAML

from tests.scripted_model import ScriptedModel
from tests.serving import serving

ARCHIVE = Path(__file__).with_name("0.1.0.tar.xz")
REPOSITORY = Path(__file__).parents[2]


@pytest.fixture(scope="module", params=["opened", "restored"])
def old(request, open_office, tmp_path_factory):
    """Either the folder as it was, or its files with the earlier backup restored. The tests share it, and a server."""
    folder = tmp_path_factory.mktemp("released")
    shutil.unpack_archive(ARCHIVE, folder)
    facts = json.loads((folder / "facts.json").read_text(encoding="utf-8"))
    with pytest.MonkeyPatch.context() as patch, ScriptedModel() as model, open_office() as office:
        patch.delenv("RAGTRAIL_KEY")
        patch.setenv("RAGTRAIL_KEY_FILE", str(folder / "keys/key"))
        patch.setenv("MODEL_URL", model.url)
        _move_in(office, folder / "home")
        if request.param == "opened":
            _open(office)
        else:
            _restore(office, folder / "earlier.backup")
        with serving(office) as site:
            yield SimpleNamespace(
                office=office, site=site, model=model, is_restored=request.param == "restored", **facts
            )


def _move_in(office, home):
    storage = office.config["storage"]
    shutil.rmtree(office.home)
    home.rename(office.home)
    office.config = YAML().load(office.home / "ragtrail.yaml")
    if storage:
        office.configure(storage=storage)


def _open(office):
    catalog = office.home / ".ragtrail/catalog.db"
    _keep_calls_recent(catalog)
    if url := office.config.get("storage", {}).get("catalog"):
        _copy_to_postgresql(catalog, url)
        catalog.unlink()


def _restore(office, backup):
    shutil.rmtree(office.home / ".ragtrail")
    _keep_calls_recent(backup)
    restored = office.json("restore", backup)
    # All chunks are embedded, since the default embedder is another.
    assert (restored["erasures_repeated"], restored["chunks_embedded"]) == (3, 11)


def _keep_calls_recent(catalog):
    """A call waits for seven days, and no setting changes that."""
    with closing(sqlite3.connect(catalog)) as db, db:
        db.execute("UPDATE tool_calls SET created = datetime('now', '-2 hours')")
        db.execute("UPDATE tool_calls SET decided = datetime('now', '-1 hours') WHERE decided IS NOT NULL")


def _copy_to_postgresql(catalog, url):
    (baseline,) = REPOSITORY.glob("catalog/**/0001_baseline.py")
    with closing(sqlite3.connect(catalog)) as source, sa.create_engine(url, poolclass=sa.NullPool).begin() as target:
        config = Config(attributes={"connection": target})
        config.set_main_option("script_location", str(baseline.parents[1]))
        command.upgrade(config, "0001")
        schema = sa.MetaData()
        schema.reflect(target, only=lambda name, _: name != "alembic_version")
        for table in schema.sorted_tables:
            names = ", ".join(f'"{column.name}"' for column in table.c)
            places = ", ".join("%s::int::bool" if isinstance(each.type, sa.Boolean) else "%s" for each in table.c)
            for row in source.execute(f'SELECT {names} FROM "{table.name}"'):
                target.exec_driver_sql(f'INSERT INTO "{table.name}" ({names}) VALUES ({places})', row)
