import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import dagster as dg
import pytest
import sqlalchemy as sa

from catalog.schema.base import now
from catalog.schema.knowledge import batches, sources
from catalog.settings.file import load
from pipelines import sync
from pipelines.orchestration.names import table_steps
from privacy.scrubber import Scrubber


def values(record):
    return {name: each.value for name, each in record.asset_materialization.metadata.items()}


def failed_checks(result):
    return {each.check_name: each for each in result.get_asset_check_evaluations() if not each.passed}


def test_a_run_indexes_and_reports_counts_but_no_text(office, stage):
    office.write("docs/leave.md", "Staff get ten days of leave. Write to zed@corp.example.")
    result = stage.run()
    assert result.success
    assert not failed_checks(result)
    assert len(result.get_asset_check_evaluations()) == 6
    (hit,) = office.search("leave")
    reported = {step: values(stage.materialisations(step)[0]) for step in sync.STEPS}
    assert all(each["batch"] == hit["batch"] and each["seconds"] >= 0 for each in reported.values())
    assert (reported["indexed"]["added"], reported["scrubbed"]["values"]) == (1, {"EMAIL_ADDRESS": 1})
    assert not office.files_holding("ten days", "zed@corp", folder=office.home / ".ragtrail" / "dagster")


def test_bad_files_fail_their_checks_and_the_rest_is_indexed(office, stage, monkeypatch):
    scrub = Scrubber.scrub
    monkeypatch.setattr(Scrubber, "scrub", lambda self, text: 1 / 0 if "salary" in text else scrub(self, text))
    office.write("docs/leave.md", "Staff get ten days of leave.")
    office.write("docs/pay.md", "The salary list.")
    office.write("docs/zed@corp.example.pdf", b"%PDF-1.7 cut short")
    result = stage.run()
    failed = failed_checks(result)
    assert result.success
    assert set(failed) == {"no_personal_data_left", "no_unreadable_files", "coverage"}
    (held,) = failed["no_personal_data_left"].metadata["files"].records
    assert held.data["reason"].startswith("held back") and held.data["files"] == 1
    office.sync()
    stage.tick("report")
    assert not office.files_holding("pay.md", ".pdf", folder=office.home / ".ragtrail/dagster")
    assert len(values(stage.materialisations("indexed")[0])["problem_files"].records) == 2
    assert office.found("salary leave") == ["docs/leave.md"]
    assert not office.files_holding("zed@corp")


def test_a_value_that_the_detector_misses_gives_a_warning(office, stage, monkeypatch):
    monkeypatch.setattr("privacy.detection.detector.phones", lambda layout, contacts: [])
    office.write("docs/desk.md", "The night desk is on +44 20 7946 0958.")
    (check,) = failed_checks(stage.run()).values()
    assert (check.check_name, check.severity) == ("no_personal_data_left", dg.AssetCheckSeverity.WARN)
    assert "PHONE_NUMBER" in check.description
    assert not office.files_holding("desk.md", "7946 0958", "79460958", folder=office.home / ".ragtrail/dagster")
    verified = office.json("verify")
    assert verified["ok"]
    assert verified["warnings"] == ["docs/desk.md may still hold personal data: PHONE_NUMBER."]


def test_an_index_that_lost_points_fails_its_check(office, stage):
    office.write("docs/leave.md", "Staff get ten days of leave.")
    office.sync()
    projection = office.base.projection
    projection.index(projection.current()).replace({"source": ["docs"]}, [])
    assert set(failed_checks(stage.run())) == {"catalog_and_index_agree"}


@pytest.mark.parametrize("place", ["pipelines.steps.chunks.run", "governance.status.status"])
def test_an_exception_that_quotes_a_document_does_not_reach_dagster(office, stage, monkeypatch, place):
    path = office.write("docs/plan.md", "Project Bluebird closes the plant.")

    def fail(*_):
        raise ValueError(path.read_text())

    monkeypatch.setattr(place, fail)
    (failure,) = stage.run().get_step_failure_events()
    assert "Unexpected ValueError" in failure.step_failure_data.error.message
    assert not office.files_holding("Bluebird", folder=office.home / ".ragtrail" / "dagster")


def test_a_command_that_starts_during_a_run_waits_and_both_end_well(office, stage, monkeypatch):
    office.write("docs/leave.md", "Staff get ten days of leave.")
    step, commands = sync.STEPS["chunks"], []

    def start_a_command(batch, projection):
        if threading.current_thread() is threading.main_thread():
            commands.append(threads.submit(office.sync))
            with pytest.raises(TimeoutError):
                commands[0].result(timeout=0.5)
        return step(batch, projection)

    monkeypatch.setitem(sync.STEPS, "chunks", start_a_command)
    with ThreadPoolExecutor(1) as threads:
        assert stage.run().success
    assert (commands[0].result()["unchanged"], values(stage.materialisations("indexed")[0])["added"]) == (1, 1)


def test_a_command_line_sync_shows_once_under_its_own_time(office, stage):
    office.write("docs/leave.md", "Staff get ten days of leave.")
    batch, then = office.sync(), now() - timedelta(days=2)
    with office.catalog.write() as db:
        db.execute(sa.update(batches).values(started=then))
    for _ in range(2):
        stage.tick("report")
    (record,) = stage.materialisations("indexed")
    assert values(record).items() >= {"batch": batch["id"], "added": 1, "started_by": "command"}.items()
    assert record.timestamp == pytest.approx(then.timestamp() + batch["seconds"], abs=0.1)
    second = office.sync()
    stage.run()
    stage.tick("report")
    assert [values(each)["batch"] for each in stage.materialisations("indexed")][1:] == [second["id"], batch["id"]]


def test_a_failed_command_line_sync_shows_as_a_failed_check(office, stage):
    shutil.rmtree(office.home / "docs")
    office.sync(may_fail=True)
    for _ in range(2):
        stage.tick("report")
    key = dg.AssetCheckKey(dg.AssetKey(["docs", "indexed"]), "last_sync_succeeded")
    (record,) = stage.instance.event_log_storage.get_asset_check_execution_history(key, 10)
    assert "cannot list" in record.evaluation.description
    assert not record.evaluation.passed
    assert not stage.materialisations("indexed")


def invoices(office, *totals):
    office.configure(
        tables={"发票": {"source": "docs", "key": "number", "fields": {"number": "text", "total": "number"}}}
    )
    office.write("docs/invoices.csv", "number,total\n" + "".join(f"A-{n},{each}\n" for n, each in enumerate(totals)))
    return table_steps(load(office.home), "发票")


def test_a_table_follows_its_source_through_both_doors(office, stage):
    handoff, table = invoices(office, 10, 20)
    (report,) = office.sync()["tables"]
    assert report["rows"] == 2
    for _ in range(2):
        stage.tick("report")
    assert [len(stage.materialisations(step)) for step in (handoff, table)] == [1, 1]
    invoices(office, 10, 20, 30)
    assert stage.run().success
    stage.tick("report")
    read, cleaned = (values(stage.materialisations(step)[0]) for step in (handoff, table))
    assert (cleaned["rows"], cleaned["handoffs"]) == (3, read["handoffs"])


def test_a_table_that_stops_fails_both_doors_but_the_documents_are_indexed(office, stage):
    _, table = invoices(office, *["plenty"] * 12)
    assert not stage.run().success
    assert stage.materialisations("indexed")
    assert not stage.materialisations(table)
    outcome = office.run("sync")
    assert outcome.status == 1
    assert "stopped" in outcome.err


def test_the_fresh_check_turns_while_nothing_runs(office, stage):
    stage.run()
    with office.catalog.write() as db:
        db.execute(sa.update(sources).values(last_success=now() - timedelta(hours=25)))
    for _ in range(2):
        stage.tick("report")
    key = dg.AssetCheckKey(dg.AssetKey(["docs", "indexed"]), "fresh")
    records = stage.instance.event_log_storage.get_asset_check_execution_history(key, 10)
    assert [record.evaluation.passed for record in records] == [False, True]


def test_old_runs_go_but_the_last_success_stays(office, stage, monkeypatch):
    first, last = stage.run(), stage.run()
    stage.tick("report")
    assert stage.instance.get_runs_count() == 2
    monkeypatch.setattr("pipelines.orchestration.instance.history.KEEP_FOR", timedelta(seconds=-5))
    stage.tick("report")
    assert stage.instance.get_run_ids() == [last.run_id]
    assert not list(office.home.rglob(f"{first.run_id}*"))
    assert len(stage.materialisations("indexed")) == 1


def test_a_sync_under_a_wrong_clock_is_not_fresh_and_hides_no_later_one(office, stage, monkeypatch):
    office.write("docs/leave.md", "Staff get ten days of leave.")
    with monkeypatch.context() as patch:
        patch.setattr("pipelines.batch.now", lambda: now() + timedelta(days=400))
        office.sync()
    stage.tick("report")
    key = dg.AssetCheckKey(dg.AssetKey(["docs", "indexed"]), "fresh")
    assert not stage.instance.get_latest_asset_check_evaluation_record(key).evaluation.passed
    assert len(stage.tick()) == 1
    batch = office.sync()["id"]
    stage.tick("report")
    assert [values(each)["batch"] for each in stage.materialisations("indexed")] == [batch]
