"""A real knowledge base in a temporary folder, and short ways to do what its users do."""

import contextlib
import io
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from ruamel.yaml import YAML

import ragtrail
from governance.syncing import sync
from ragtrail import cli
from ragtrail.api.hosting import for_a_model

COMMAND = str(Path(sys.executable).parent / "ragtrail")
_SEARCH = """
import json, pathlib, sys

values, found = json.load(sys.stdin), []
for path in pathlib.Path(sys.argv[1]).rglob("*"):
    if path.is_file():
        data = path.read_bytes().lower()
        found += [(path.name, value) for value in values if value.encode().lower() in data]
print(json.dumps(found))
"""


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Office:
    """Starts with tenant acme (ana in hr; bo; cy, an auditor) and a source `docs` that everyone may read."""

    def __init__(self, home, storage=None):
        self.home = home
        (home / "docs").mkdir(parents=True)
        users = {"ana": {"groups": ["hr"], "roles": ["pii-reader"]}, "bo": {}, "cy": {"roles": ["auditor"]}}
        self.config = {
            "tenants": {"acme": {"users": users}},
            "sources": {"docs": {"location": "./docs", "tenant": "acme", "owner": "ana", "readers": ["everyone"]}},
            "storage": storage or {},
        }
        self.configure()
        self._base = None

    def configure(self, **sections):
        """Save `config`, with these top-level sections replaced."""
        self.config.update(sections)
        YAML().dump(self.config, self.home / "ragtrail.yaml")

    def source(self, name="docs", **settings):
        """Add a source, or change one."""
        (self.home / name).mkdir(exist_ok=True)
        default = {"location": f"./{name}", "tenant": "acme", "owner": "ana", "readers": ["everyone"]}
        self.config["sources"].setdefault(name, default).update(settings)
        self.configure()

    def write(self, name, content):
        """`name` is SOURCE/PATH."""
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    @property
    def opened(self):
        self._base = self._base or ragtrail.open(self.home)
        return self._base

    @property
    def base(self):
        return self.opened.parts

    def client(self, user=None, tenant="acme"):
        return self.opened.as_operator(tenant=tenant) if user is None else self.opened.as_user(user, tenant=tenant)

    @property
    def catalog(self):
        return self.base.catalog

    def identity(self, user=None, tenant="acme"):
        return self.client(user, tenant).backend.identity()

    def sync(self, source="docs", *, may_fail=False, **options):
        self.catalog.reload_settings()
        assert self.catalog.settings_problem is None
        batch = sync(self.catalog, self.base.projection, source, **options).to_json()
        assert may_fail or not batch["error"], batch["error"]
        return batch

    def search(self, question, user=None, tenant="acme", limit=10, for_people=True, **options):
        client = self.client(user, tenant) if for_people else for_a_model(self.client(user, tenant))
        return client.search(question, k=limit, **options).to_json()["hits"]

    def found(self, question, user=None, tenant="acme", limit=10):
        return [hit["document"] for hit in self.search(question, user, tenant, limit)]

    def ask(self, question, user=None, tenant="acme", **options):
        return self.client(user, tenant).ask(question, **options).to_json()

    @property
    def environment(self):
        """For running `COMMAND` as a process of its own."""
        return os.environ | {"RAGTRAIL_HOME": str(self.home)}

    def run(self, *arguments):
        """A command line, in this process so that the models stay loaded."""
        out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True) for _ in range(2))
        with (
            mock.patch.dict(os.environ, self.environment),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
        ):
            status = cli.run([str(argument) for argument in arguments])
        return Outcome(status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())

    def json(self, *arguments):
        outcome = self.run(*arguments, "--json")
        assert outcome.status == 0, outcome.err
        return outcome.json

    def files_holding(self, *values, folder=None):
        """Search every byte of the state folder, blind to letter case. Returns (file, value) pairs.

        In a process of its own: closing a file drops all of a process's locks on it, SQLite's too. The next command
        would then take itself for the catalog's last user, and delete the log that this process still writes to.
        """
        command = [sys.executable, "-I", "-S", "-c", _SEARCH, folder or self.home / ".ragtrail"]
        done = subprocess.run(command, input=json.dumps(values), stdout=subprocess.PIPE, text=True, check=True)
        return [tuple(pair) for pair in json.loads(done.stdout)]

    def close(self):
        if self._base:
            self._base.close()
            self._base = None
