"""The lab's commands, against a running service."""

import csv
import io
import json
import os
import signal
import socket
import subprocess
import sys
import time
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from coenocount.cli import app, loading, times
from coenocount.errors import UsageError
from coenocount.settings import Settings
from coenocount.store.database import FILE_NAME
from tests.rig.helpers import refused
from tests.service.instrument import BROKER_AWAY
from tests.store.bench import ANY_SPACE


def run(*arguments, status=0, typed=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), typed, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def new_sample(*arguments):
    return json.loads(run("sample", "new", *arguments, "--json").stdout)["sample"]["id"][:8]


def test_a_day_at_the_bench(instrument, tmp_path):
    run("culture", "add", "=[b]1+1", "--strain", "obliquus")
    sample = new_sample("=[B]1+1", "--sample-ml", 1, "--diluent-ml", 9)
    run("sample", "loaded", sample)
    assert "settled" in run("sample", "list").stdout
    counted = run("loading", "count", sample, typed="l\n\n\n")
    assert counted.stderr.count("The upper view") == 2 and "The lower view" in counted.stderr
    assert "40,000,000 cells/mL" in counted.stdout and "=[b]1+1" in counted.stdout

    assert len(run("loading", "objects", sample, 1).stdout.splitlines()) == 2 + 100
    assert "404 cells" in run("loading", "set-object", sample, 1, 0, 8).stdout
    assert "384 cells" in run("loading", "exclude-square", sample, 1, 1, 1).stdout
    run("loading", "hand-count", sample, "4=90", "2=10")
    run("loading", "void", sample, 2, "--reason", "overfilled")
    run("sample", "correct", sample, "--sample-ml", 1, "--diluent-ml", 4)
    assert "Yes." in run("sample", "accept", sample).stdout

    [row] = csv.DictReader(io.StringIO(run("export", "--since", "2026-03-01").stdout))
    assert (row["culture"], row["fit"], float(row["cells_per_ml"])) == ("'=[b]1+1", "yes", 2e7)
    assert "objects: 96" in run("export", "-o", tmp_path / "set.zip").stdout
    assert "retracted" not in run("sample", "history").stdout
    run("sample", "void", sample)
    assert "retracted" in run("sample", "history").stdout


def test_a_harvest_is_logged_by_its_volumes_and_can_be_withdrawn(instrument):
    volumes = "--volume-ml", 100, "--removed-ml", 50, "--added-ml", 50
    assert "factor 2." in run("culture", "log", "a", "harvest", *volumes).stdout
    assert "harvest" in run("culture", "events", "A").stdout
    run("culture", "void-event", 1)
    assert instrument.ops.cultures.events("A") == []


def test_an_operator_who_walks_away_frees_the_rig(instrument):
    run("loading", "count", new_sample("A"), typed="\n", status=1)
    assert instrument.ops.monitor.status().rig.progress is None


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("sample new", "--blank"),
        ("sample new C", "no culture"),
        ("sample new A --diluent-ml 9", "--sample-ml"),
        ("sample new A --drawn-at 02/03/2026", "not a time"),
        ("sample new A --drawn-at 2030-01-01T09:00", "future"),
        ("sample show zzzz", "no sample"),
        ("sample show a", "4 characters"),
        ("loading hand-count {} 4=1,200", "no tally"),
        ("loading hand-count {} 4=10 4=12", "twice"),
        ("loading void {} 1", "no loading 1"),
        ("culture log A harvest --added-ml 5", "--volume-ml"),
        ("export -o upper.jpg", "end in .csv"),
        ("export --format training-set -o set.zip", "accepted"),
        ("restore missing.zip --yes", "cannot be read"),
    ],
)
def test_a_slip_is_named_and_changes_nothing(
    instrument, tmp_path_factory, monkeypatch, arguments, complaint
):
    monkeypatch.chdir(tmp_path_factory.mktemp("home"))
    sample, before = new_sample("A"), instrument.ops.monitor.status().changes
    assert complaint in run(*arguments.format(sample).split(), status=2).stderr
    assert (instrument.ops.monitor.status().changes, list(Path().iterdir())) == (before, [])


def test_a_mistyped_photo_is_no_failed_count_but_a_damaged_one_is(instrument, saved_pair, tmp_path):
    sample, photo = new_sample("A"), tmp_path / "upper.jpg"
    run("loading", "import", sample, photo, status=3)
    assert instrument.ops.samples.history()[0].verdict.status == "waiting"
    photo.write_bytes(saved_pair.photos[0].read_bytes()[:5000])
    assert "upper.jpg is truncated" in run("loading", "import", sample, photo, status=3).stdout
    assert instrument.ops.samples.history()[0].verdict.status == "failed"


def test_a_parked_message_is_shown_and_sent_again(instrument):
    instrument.start(settings=BROKER_AWAY)
    instrument.photograph(instrument.open())
    instrument.store.outbox.park(instrument.store.outbox.pending()[0].id, "Not authorised")
    assert "0 waiting, 1 parked" in run("status").stdout
    assert "Not authorised" in run("outbox").stdout
    run("outbox", "--send-again")
    assert "1 waiting, 0 parked" in run("status").stdout


def test_backup_and_restore_while_the_service_runs(instrument, tmp_path):
    kept, backup = instrument.photograph(instrument.open()), tmp_path / "backup.zip"
    assert "Samples: 1, photos: 2" in run("backup", backup).stdout
    assert "exists already" in run("backup", backup, status=2).stderr
    instrument.open()
    run("restore", backup, typed="n\n", status=1)
    assert len(instrument.ops.samples.history()) == 2
    run("restore", backup, typed="y\n")
    assert instrument.ops.samples.history() == [kept]


def test_a_store_too_damaged_to_start_is_restored_without_the_service(instrument, tmp_path):
    kept, backup = instrument.photograph(instrument.open()), tmp_path / "backup.zip"
    run("backup", backup)
    instrument.stop()
    records = instrument.folder / FILE_NAME
    records.write_bytes(damaged := b"\xff" * 8192)
    with refused("store-damaged", "coenocount restore"):
        instrument.start()
    (tmp_path / "half.zip").write_bytes(backup.read_bytes()[:2000])
    run("restore", tmp_path / "half.zip", "--yes", status=3)
    assert records.read_bytes() == damaged
    run("restore", backup, "--yes")
    assert next(instrument.folder.glob(f"snapshots/*/{FILE_NAME}")).read_bytes() == damaged
    instrument.start()
    assert instrument.ops.samples.history() == [kept]


def test_the_doctor_finds_a_damaged_photo_and_a_backup_mends_it_alone(instrument, tmp_path):
    [counted] = instrument.photograph(instrument.open()).sample.loadings
    run("backup", backup := tmp_path / "backup.zip")
    instrument.store.photos.of(counted.id)[0].path.write_bytes(b"rot")
    checks = json.loads(run("doctor", "--store", "--json", status=3).stdout)["checks"]
    assert [check["name"] for check in checks if check["status"] == "failed"] == ["store"]
    later = instrument.photograph(instrument.open())
    assert "Photos restored: 1." in run("restore", "--photos", backup).stdout
    assert (instrument.ops.monitor.verify(), instrument.ops.samples.history()[0]) == ([], later)


def test_the_doctor_tells_why_no_service_runs(stopped, tmp_path, monkeypatch):
    (tmp_path / "settings.toml").write_text("[lamp]\npinn = 17\n")
    monkeypatch.setenv("COENOCOUNT_SETTINGS", str(tmp_path / "settings.toml"))
    assert "lamp.pinn" in run("doctor", status=3).stdout


def test_serve_reports_to_systemd_opens_no_port_and_stops_cleanly(stopped):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(address := str(stopped.socket.with_name("notify")))
        systemd.settimeout(60)
        command = [sys.executable, "-m", "coenocount", "serve", "--simulate"]
        with subprocess.Popen(command, env=os.environ | {"NOTIFY_SOCKET": address}) as service:
            try:
                heard = set()
                while not heard >= {b"READY=1", b"WATCHDOG=1"}:
                    heard.add(systemd.recv(100))
                assert stopped.ops.monitor.status().source == "simulator"
                files = [str(fd.resolve()) for fd in Path(f"/proc/{service.pid}/fd").iterdir()]
                sockets = [name.split("[")[1][:-1] for name in files if "socket:[" in name]
                tables = Path("/proc/net").glob("[tu][cd]p*")
                on_the_network = " ".join(table.read_text() for table in tables).split()
                assert sockets and not set(sockets) & set(on_the_network)
            finally:
                service.send_signal(signal.SIGTERM)
    assert (service.returncode, stopped.socket.exists()) == (0, False)
    assert (stopped.folder / "simulated" / FILE_NAME).exists()
    assert not (stopped.folder / FILE_NAME).exists()


@pytest.fixture
def in_berlin(monkeypatch):
    with monkeypatch.context() as zone:
        zone.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


def test_typed_times_are_local_and_a_last_day_is_included(in_berlin):
    assert times.moment("2026-07-01 09:30") == datetime(2026, 7, 1, 7, 30, tzinfo=UTC)
    assert times.moment("2026-07-01t09:30z") == datetime(2026, 7, 1, 9, 30, tzinfo=UTC)
    assert times.shown(times.moment("9:05")).endswith(" 09:05")
    assert times.bound("2026-01-31", is_end=True) == datetime(2026, 1, 31, 23, tzinfo=UTC)
    for text in ("2026-10-25T02:30", "2026-03-29T02:30"):
        with pytest.raises(UsageError, match="clocks changed"):
            times.moment(text)
    for text in ("2026-07-01", "25:00", "9.30"):
        with pytest.raises(UsageError, match="not a time"):
            times.moment(text)


def test_everyday_commands_load_no_image_library(instrument):
    sample = new_sample("A")
    program = (
        "import sys; from coenocount.cli import app\n"
        f"for line in ('status', 'sample new A', 'sample history', 'loading count {sample}'):\n"
        "    app(line.split(), standalone_mode=False)\n"
        "assert not {'numpy', 'cv2', 'PIL'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", program], input=b"\n\n", check=True)


def test_a_count_waits_for_the_timer(instrument, monkeypatch):
    instrument.start(settings=Settings(storage=ANY_SPACE))
    monkeypatch.setattr(loading, "time", SimpleNamespace(sleep=instrument.clock.advance))
    run("sample", "loaded", sample := new_sample("A"))
    instrument.clock.advance(40)
    counted = run("loading", "count", sample, "--json", typed="\n\n")
    assert "Waiting 200 s" in counted.stderr
    assert instrument.ops.samples.history()[0].verdict.status == "ok"
