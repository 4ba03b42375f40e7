"""The installed plug-in inside the real pioreactor package. Only the GPIO pins are mocks."""

import json
import sqlite3
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from msgspec import yaml
from pioreactor import structs
from pioreactor.background_jobs.dosing_automation import start_dosing_automation
from pioreactor.background_jobs.leader.mqtt_to_db_streaming import MqttToDBStreamer, source_to_sinks
from pioreactor.cli.run import run
from pioreactor.plugin_management import get_plugins
from pioreactor.plugin_management import package_operations as installer
from pioreactor.web.app import create_app

from tests.telemetry.mosquitto import until

MANUAL = (Path(__file__).parents[2] / "docs" / "mqtt.md").read_text()
EXAMPLE = json.loads(MANUAL.split("```json")[1].split("```")[0])  # held to the rig's schema
CULTURE, TOPIC = "Flask A 5% CO2", "coenocount/rig-1/cultures/Flask%20A%205%25%20CO2/count"
JOB = "pioreactor/pio1/now/dosing_automation"
# The leader's own tables come with its disk image, not with the package.
LEADER_TABLES = """
CREATE TABLE experiments (experiment TEXT PRIMARY KEY);
INSERT INTO experiments VALUES ('before'), ('now');
CREATE TABLE experiment_worker_assignments_history (
    pioreactor_unit, experiment, assigned_at, unassigned_at
);
INSERT INTO experiment_worker_assignments_history VALUES
    ('pio1', 'before', '2020-01-01T00:00:00.000Z', strftime('%Y-%m-%dT%H:%M:%fZ', 'now', '-1 day')),
    ('pio1', 'now', strftime('%Y-%m-%dT%H:%M:%fZ', 'now', '-1 day'), NULL);
"""


def count(value, age_minutes=0, **changes):
    sampled_at = (datetime.now(UTC) - timedelta(minutes=age_minutes)).isoformat()
    interval = {"value": value, "low": 0.9 * value, "high": 1.1 * value}
    names = {"id": uuid.uuid4().hex, "revision": 1, "rig": "rig-1", "culture": CULTURE}
    return EXAMPLE | names | {"sampled_at": sampled_at, "cells_per_ml": interval} | changes


def retraction(record):
    reason = {"code": "retracted", "message": "", "remedy": ""}
    withdrawn = {"status": "retracted", "fit": False, "unfit_reason": reason, "cells_per_ml": None}
    return record | withdrawn | {"revision": record["revision"] + 1}


@pytest.fixture(scope="module", autouse=True)
def installed(home):
    """The steps of `pio plugins install` that need no sudo, and calibrated pumps."""
    assert "pioreactor-coenocount" in get_plugins()
    with closing(sqlite3.connect(home / "leader.sqlite")) as database:
        database.executescript(LEADER_TABLES)
    site = installer.get_site_packages_dir()
    folder = installer.get_plugin_install_folder("pioreactor-coenocount", site)
    for _ in ("install", "upgrade"):
        installer.merge_plugin_ui_assets(folder, home)
        installer.merge_additional_config(folder, home, is_leader=True)
        assert installer.apply_additional_sql(folder, home / "leader.sqlite")
        assert installer.merge_exportable_dataset_assets(folder, home)
    for pump in ("media_pump", "waste_pump"):
        structs.SimplePeristalticPumpCalibration(
            calibration_name="fast",
            calibrated_on_pioreactor_unit="pio1",
            created_at=datetime.now(UTC),
            curve_data_=structs.PolyFitCoefficients([10.0, 0.0]),
            recorded_data={"x": [0.0, 10.0], "y": [0.0, 100.0]},
            hz=100,
            dc=60,
            voltage=-1,
        ).set_as_active_calibration_for_device(pump)


@pytest.fixture
def start(home):
    """Options come as text, as they do from the command line."""
    (home / "coenocount_doses.sqlite").unlink(missing_ok=True)

    def start(**changes):
        options = {"rig": "rig-1", "culture": CULTURE, "target_cells_per_ml": "1e7"} | changes
        job = start_dosing_automation(
            "coenocount_density", "pio1", "now", current_volume_ml="14", **options
        )
        time.sleep(0.3)  # a job does not wait for its subscriptions
        return job

    return start


@pytest.fixture
def pumps(broker):
    return broker.listen("pioreactor/pio1/now/dosing_events")


def media_ml(pumps):
    return sum(each["volume_change"] for each in pumps.records() if each["event"] == "add_media")


def outcome(job, pumps, *records):
    job.latest_event = None
    for record in records:
        pumps.publish(TOPIC, record)
    return until(lambda: job.latest_event and job.latest_event.message)


def test_the_web_interface_accepts_the_forms(home):
    web = create_app().test_client()
    assert "coenocount_density" in [c["chart_key"] for c in web.get("/api/charts/descriptors").json]
    forms = web.get("/unit_api/automations/descriptors/dosing").json
    assert [form["automation_name"] for form in forms] == ["coenocount_density"]
    assert "coenocount_density=1" in (home / "config.ini").read_text()
    dataset = home / "plugins/exportable_datasets/coenocount_counts.yaml"
    assert yaml.decode(dataset.read_bytes(), type=structs.Dataset).table == "coenocount_counts"


def test_the_leader_stores_each_revision_once_and_charts_the_last(home, pumps):
    def stored():
        with closing(sqlite3.connect(home / "leader.sqlite")) as database:
            return database.execute(
                "SELECT experiment FROM coenocount_counts ORDER BY rowid"
            ).fetchall()

    first, withdrawn = count(1e6, 60), count(3e6, 30)
    corrected = count(2e6, 60, id=first["id"], revision=2)
    outdated = {"fit": False, "unfit_reason": {"code": "outdated"}, "revision": 3}
    others = [corrected | outdated, count(4e6, 48 * 60), count(5e6, culture="unbound")]
    with MqttToDBStreamer("pio1", "$experiment", source_to_sinks) as leader:
        time.sleep(0.3)
        for record in (first, corrected, first, b"[]", withdrawn, retraction(withdrawn), *others):
            pumps.publish(TOPIC, record)
        until(lambda: len(stored()) == 7)
        assert leader._database_write_errors_in_last_60s == 0
    assert [name for (name,) in stored()] == ["now"] * 5 + ["before", None]
    path = "/api/experiments/now/time_series/coenocount_densities/cells_per_ml?lookback=100"
    chart = create_app().test_client().get(path).json
    assert chart["series"] == ["pio1"] and [point["y"] for point in chart["data"][0]] == [2e6]


def test_it_doses_once_and_alarms_on_a_correction(start, pumps, broker):
    logs, dense = broker.listen("pioreactor/pio1/now/logs/+/error"), count(1.1e7)
    with start() as job:
        assert "Exchanged 1.33 mL" in outcome(job, pumps, b"rubbish", dense, dense)
        notices = broker.listen(TOPIC.replace("/count", "/dilutions"))
        [told] = until(lambda: notices.records(1)[-1])
        assert told["factor"] == pytest.approx(1.1, abs=0.001)
    with start() as job:
        assert "before the last dose had mixed" in outcome(job, pumps, dense, count(1.2e7))
        pumps.publish(TOPIC, retraction(dense))
        assert "no longer fit (retracted)" in until(lambda: job.alarm)
        until(lambda: any("no longer fit" in text for text in logs.texts()))
    assert media_ml(pumps) == pytest.approx(1.334, abs=0.01)


def test_stale_retained_and_retracted_counts_dose_nothing(start, pumps):
    pumps.publish(TOPIC, count(2e7), retain=True)
    with start() as job:
        pumps.publish(TOPIC, b"", retain=True)
        backlog = [count(2e7, age_minutes=31), fresh := count(2e7), retraction(fresh)]
        message = outcome(job, pumps, *backlog)
    assert "31 minutes old" in message and "already been revised" in message
    assert media_ml(pumps) == 0


def test_a_dose_by_hand_outdates_a_sample(start, pumps):
    with start() as job:
        pumps.publish("pioreactor/pio1/now/dosing_events", {"event": "add_alt_media"})
        assert "had mixed" in outcome(job, pumps, count(2e7, age_minutes=5))


def test_the_target_can_be_changed_and_a_dose_is_capped(start, pumps):
    with start(max_dose_ml="0.5", target_cells_per_ml="3e7") as job:
        pumps.publish(f"{JOB}/target_cells_per_ml/set", "1e7")
        pumps.publish(f"{JOB}/target_cells_per_ml/set", "0")
        outcome(job, pumps, count(2e7))
        assert job.target_cells_per_ml == 1e7
    assert media_ml(pumps) == pytest.approx(0.5, abs=0.01)


def test_the_manuals_command_line_doses(start, pumps, broker, monkeypatch):
    def operator():
        try:
            until(lambda: "ready" in states.texts())
            pumps.publish(TOPIC, count(5.2e6))
            until(lambda: media_ml(pumps))
        finally:
            pumps.publish(f"{JOB}/$state/set", "disconnected")

    monkeypatch.setenv("EXPERIMENT", "now")
    states = broker.listen(f"{JOB}/$state")
    options = ["--rig", "rig-1", "--culture", CULTURE, "--target-cells-per-ml", "5e6"]
    with ThreadPoolExecutor() as threads:
        dosed = threads.submit(operator)
        command = ["dosing_automation", "--automation-name", "coenocount_density", *options]
        run.main(command, standalone_mode=False)
    assert dosed.exception() is None


def test_it_alarms_on_silence(start):
    with start(silence_hours="0.0002") as job:
        assert "No fresh, fit count" in until(lambda: job.alarm)


@pytest.mark.parametrize("options", [{"max_dose": "1"}, {"max_dose_ml": "1,5"}, {"rig": "+"}])
def test_wrong_options_stop_the_start(start, options):
    with pytest.raises(ValueError, match=r"max_dose|one rig"):
        start(**options)
