"""The code location that Dagster loads: everything in it comes from ragtrail.yaml."""

import os
from pathlib import Path

import dagster as dg

from catalog.settings import Settings, file
from catalog.settings.schedule import MANUAL
from pipelines.orchestration.assets import downstream
from pipelines.orchestration.assets.sources import sync_assets
from pipelines.orchestration.names import SOURCE_TAG, Pipeline, all_pipelines
from pipelines.orchestration.triggers import rights, sensors
from pipelines.sources.opening import has_rights
from ragtrail.common import environment

_EXAMPLES = Path(__file__).parents[2] / "examples"


def find_home() -> Path:
    """A checkout with no knowledge base of its own shows the example company."""
    home = environment.find_home()
    is_chosen = os.environ.get("RAGTRAIL_HOME") or (home / file.FILE_NAME).exists()
    return home if is_chosen or not (_EXAMPLES / file.FILE_NAME).exists() else _EXAMPLES


def build(home: Path) -> dg.Definitions:
    settings = file.load(home)
    return dg.Definitions.merge(
        *(_of_source(home, settings, pipeline) for pipeline in all_pipelines(settings)),
        *(rights.definitions(home, pipeline) for pipeline in all_pipelines(settings) if has_rights(pipeline.source)),
        dg.Definitions(
            assets=downstream.agents(settings),
            sensors=[sensors.report_sensor(home)],
            executor=dg.in_process_executor,  # a step uses every core, and a second process would load the models again
            resources={"io_manager": dg.mem_io_manager},  # steps hand over through the catalog
        ),
    )


def _of_source(home: Path, settings: Settings, pipeline: Pipeline) -> dg.Definitions:
    assets = [sync_assets(home, pipeline), *downstream.tables(home, settings, pipeline)]
    job = dg.define_asset_job(
        pipeline.job_name, assets, description=f"Sync source '{pipeline.name}'.", tags={SOURCE_TAG: pipeline.slug}
    )
    line = pipeline.source.schedule
    return dg.Definitions(
        assets=assets,
        jobs=[job],
        schedules=[] if line == MANUAL else [sensors.schedule(f"schedule_{pipeline.slug}", pipeline.job_name, line)],
        sensors=[sensors.source_sensor(home, pipeline)],
    )


@dg.definitions
def ragtrail() -> dg.Definitions:
    return build(find_home())
