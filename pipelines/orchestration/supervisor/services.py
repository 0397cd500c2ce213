"""What `ragtrail up` runs: the API, and Dagster's code server, UI and daemon."""

import json
import os
import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

import httpx
import sqlalchemy as sa
from filelock import FileLock, Timeout

from catalog.database import Database
from catalog.store import Catalog
from pipelines.orchestration.instance import configuration, named_history
from pipelines.orchestration.supervisor.processes import ProcessGroup
from ragtrail.common.environment import expand
from ragtrail.common.errors import UnavailableError, UsageError, install_hint

HOST = "127.0.0.1"

_LOCATION = "ragtrail"
_RELOAD = f'mutation {{ reloadRepositoryLocation(repositoryLocationName: "{_LOCATION}") {{ __typename }} }}'


@dataclass(frozen=True)
class Services:
    processes: ProcessGroup
    url: str
    dagster_url: str

    def reload(self) -> bool:
        """Have Dagster read ragtrail.yaml again. Runs that are under way go on."""
        with suppress(httpx.HTTPError):
            reply = httpx.post(f"{self.dagster_url}/graphql", json={"query": _RELOAD}, timeout=180, trust_env=False)
            return reply.is_success
        return False


@contextmanager
def running(catalog: Catalog, host: str, port: int, dagster_port: int) -> Iterator[Services]:
    """Yield once everything answers. `host` is the API's alone: Dagster has no sign-in, so it stays on loopback."""
    reached = HOST if host == "0.0.0.0" else host
    folder = catalog.state / named_history.FOLDER
    url, dagster_url = f"http://{reached}:{port}", f"http://{HOST}:{dagster_port}"
    environment = os.environ | configuration.environment(catalog.home, catalog.settings)
    environment |= {"DAGSTER_HOME": str(folder), "RAGTRAIL_DAGSTER_URL": dagster_url}
    with _only_one(catalog), tempfile.TemporaryDirectory() as temporary, ProcessGroup(environment) as processes:
        _check_ports(port, dagster_port)
        _check_database(catalog)
        configuration.configure(catalog)
        serve = ["-m", "ragtrail", "serve", "--host", host, "--port", str(port)]
        processes.start("The API", serve, Path.cwd(), quiet=False)
        _start_dagster(processes, folder, Path(temporary), dagster_port)
        for address in ((reached, port), (HOST, dagster_port)):
            _wait_for(processes, socket.AF_INET, address)
        yield Services(processes, url, dagster_url)


def _start_dagster(processes: ProcessGroup, folder: Path, temporary: Path, port: int) -> None:
    """The UI and the daemon share one code server, which is reached through a private socket rather than a port."""
    address, workspace = str(temporary / "code"), temporary / "workspace.yaml"
    workspace.write_text(json.dumps({"load_from": [{"grpc_server": {"socket": address, "location_name": _LOCATION}}]}))
    code = ["--socket", address, "-m", "pipelines.orchestration.definitions", "--location-name", _LOCATION]
    processes.start("Dagster's set-up", ["-m", configuration.__name__], folder)
    processes.finish("Dagster's set-up")
    processes.start("Dagster's code server", _command("dagster", "code-server", "start", *code), folder)
    _wait_for(processes, socket.AF_UNIX, address)
    processes.start("Dagster's daemon", _command("dagster-daemon", "run", "-w", workspace), folder)
    processes.start("Dagster's UI", _command("dagster-webserver", "-w", workspace, "-h", HOST, "-p", port), folder)


def _command(name: str, *arguments: object) -> list[str]:
    """Python's arguments for an installed command, whose script need not be on the PATH."""
    (script,) = set(entry_points(group="console_scripts", name=name))
    return ["-c", f"from {script.module} import {script.attr} as main; main()", *map(str, arguments)]


def _only_one(catalog: Catalog) -> AbstractContextManager[object]:
    try:
        return FileLock(catalog.state / "up.lock").acquire(blocking=False)
    except Timeout:
        raise UsageError("`ragtrail up` is already running for this knowledge base; stop that one first.") from None


def _check_ports(port: int, dagster_port: int) -> None:
    if port == dagster_port:
        raise UsageError("--port and --dagster-port must differ.")
    for option, number in (("--port", port), ("--dagster-port", dagster_port)):
        try:
            socket.create_server((HOST, number)).close()
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise UsageError(f"Port {number} cannot be used ({cause}); choose another with {option}.") from None


def _check_database(catalog: Catalog) -> None:
    if workers := catalog.settings.workers:
        if not find_spec("dagster_postgres"):
            raise UsageError(f"Workers need the `cluster` extra: {install_hint('cluster')}.")
        try:
            with closing(Database(expand(workers.database), catalog.state)) as database:
                database.engine.connect().close()
        except sa.exc.OperationalError as error:
            cause = str(error.orig).splitlines()[0]
            raise UnavailableError(f"Dagster's database failed ({cause}); check workers.database.") from None


def _wait_for(processes: ProcessGroup, kind: socket.AddressFamily, address: str | tuple[str, int]) -> None:
    while True:
        processes.check()
        with socket.socket(kind) as probe:
            if probe.connect_ex(address) == 0:
                return
        time.sleep(0.2)
