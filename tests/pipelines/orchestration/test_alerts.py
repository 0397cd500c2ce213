"""What Dagster's steps and sensors queue for the webhook is delivered without waiting for anything else."""

import dagster as dg
import pytest

from tests.governance.test_alerts import hook  # noqa: F401


@pytest.fixture
def heard(hook):  # noqa: F811
    return lambda: [each.body["kind"] for each in hook.heard]


def test_a_table_that_stops_is_told(office, heard, stage):
    office.configure(tables={"bills": {"source": "docs", "key": "id", "fields": {"id": "text", "total": "number"}}})
    office.write("docs/bills.csv", "id,total\n" + "".join(f"A-{number},plenty\n" for number in range(12)))
    assert not stage.run().success
    assert "table_failed" in heard()


def test_a_broken_configuration_is_told(office, heard, stage):
    sensor = stage.definitions.get_repository_def().get_sensor_def("report")
    sensor.evaluate_tick(dg.build_sensor_context(stage.instance))
    office.write("ragtrail.yaml", "sources: [")
    with pytest.raises(dg.Failure):
        sensor.evaluate_tick(dg.build_sensor_context(stage.instance))
    assert heard() == ["configuration_broken"]
