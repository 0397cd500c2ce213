"""The Dagster instance that `ragtrail up` keeps in the state folder. Run as a module, this readies it for use."""

import json
import os
import re
from pathlib import Path

from catalog.settings import Settings
from catalog.store import Catalog
from pipelines.orchestration import private
from pipelines.orchestration.instance import named_history
from ragtrail.common.environment import expand
from ragtrail.common.files import write_atomically

_DATABASE_VARIABLE = "RAGTRAIL_DAGSTER_DATABASE"


def environment(home: Path, settings: Settings) -> dict[str, str]:
    """What every Dagster process needs. The database's URL may hold a password, so it is never written down."""
    variables = {"RAGTRAIL_HOME": str(home), "DAGSTER_DISABLE_TELEMETRY": "1"}
    if settings.workers:
        variables[_DATABASE_VARIABLE] = re.sub(r"^[\w+]+", "postgresql+psycopg2", expand(settings.workers.database))
    if key_file := os.environ.get("RAGTRAIL_KEY_FILE"):
        variables["RAGTRAIL_KEY_FILE"] = str(Path(key_file).resolve())
    return variables


def configure(catalog: Catalog) -> None:
    folder, settings = catalog.state / named_history.FOLDER, catalog.settings
    storage = {"storage": {"postgres": {"postgres_url": {"env": _DATABASE_VARIABLE}}}} if settings.workers else {}
    write_atomically(folder / "dagster.yaml", json.dumps(_configuration() | storage, indent=2).encode())
    named_history.clear(catalog)


def _configuration() -> dict[str, object]:
    one_at_a_time = {"key": "ragtrail/source", "value": {"applyLimitPerUniqueValue": True}, "limit": 1}
    limits = [one_at_a_time, one_at_a_time | {"key": "ragtrail/rights"}, {"key": "ragtrail/source", "limit": 3}]
    return {
        "telemetry": {"enabled": False},
        "nux": {"enabled": False},
        # What libraries print is not scrubbed, so it is not kept.
        "compute_logs": private.NO_CAPTURED_OUTPUT,
        # A run uses every core, but with one alone a long sync would starve all other sources.
        # The fourth place is for refreshing rights, which must not wait for syncs.
        "concurrency": {"runs": {"max_concurrent_runs": 4, "tag_concurrency_limits": limits}},
        "run_queue": {"dequeue_interval_seconds": 2},
        "run_monitoring": {"enabled": True, "start_timeout_seconds": 600},
        "freshness": {"enabled": True},
        "auto_materialize": {"enabled": False, "use_sensors": False},
        "retention": {"sensor": {"purge_after_days": {"skipped": 1, "failure": 30}}},
    }


def _ready() -> None:
    """Create the storage before several processes race to, and end the runs that died with the last `up`."""
    import dagster as dg

    status = dg.DagsterRunStatus
    under_way = dg.RunsFilter(statuses=[status.STARTING, status.STARTED, status.CANCELING])
    with dg.DagsterInstance.get() as instance:
        for run in instance.get_run_records(under_way):
            private.fail_run(instance, run.dagster_run, "`ragtrail up` stopped while this was running.")


if __name__ == "__main__":
    _ready()
