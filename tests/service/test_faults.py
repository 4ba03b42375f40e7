import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from coenocount.errors import Refusal
from coenocount.lab.policy import StoragePolicy
from coenocount.service import counter
from coenocount.store.photos import PhotoFile
from coenocount.store.store import Store
from tests.rig.helpers import quick_rig, refused
from tests.service.crashes import kill_repeatedly
from tests.service.instrument import SETTINGS, HandRig
from tests.store.bench import ANY_SPACE, codes
from tests.telemetry.mosquitto import until


@pytest.mark.parametrize(
    ("cable", "reason"),
    [("camera_unplugged", "camera-silent"), ("stage_unplugged", "stage-disconnected")],
)
def test_a_pulled_cable_is_a_failure_and_mends_without_a_restart(
    stopped, instant_analysis, cable, reason
):
    stopped.start(quick_rig(10, motorised=True))
    ops, sample = stopped.ops, stopped.open()
    setattr(stopped.rig.bench, cable, True)
    verdict = ops.rig.count(sample, finish=True).verdict
    assert (verdict.status, verdict.result, verdict.failure.code) == ("failed", None, reason)
    assert ops.monitor.status().rig.fault.code == reason
    setattr(stopped.rig.bench, cable, False)
    until(lambda: ops.monitor.status().rig.fault is None)
    assert ops.rig.count(sample, finish=True).verdict.result.cells == 400


def test_a_camera_fault_between_two_views_keeps_the_first(instrument):
    ops, sample = instrument.ops, instrument.open()
    ops.rig.begin(sample)
    ops.rig.capture(sample)
    instrument.rig.camera.fault = Refusal("camera-silent", "No frame.")
    with refused("camera-silent"):
        ops.rig.capture(sample)
    instrument.rig.camera.fault = None
    assert len(ops.rig.capture(sample).revision.sample.loadings) == 1


def test_the_service_starts_without_its_camera_and_says_so(stopped):
    rig = HandRig()
    rig.camera.fault = Refusal("no-camera", "No camera was found.")
    stopped.start(rig)
    assert until(lambda: stopped.ops.monitor.status().rig.fault).code == "no-camera"
    checks = {check.name: check.status for check in stopped.ops.monitor.doctor()}
    assert checks.keys() >= {"camera", "lamp", "stage", "model", "disk", "clock", "broker"}
    assert (checks["camera"], checks["model"]) == ("failed", "ok")


def test_low_space_warns_then_refuses_and_keeps_the_photos_for_later(instrument, monkeypatch):
    instrument.start(settings=SETTINGS.model_copy(update={"storage": StoragePolicy()}))
    disk = SimpleNamespace(free=1_000_000_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: disk)
    ops, sample = instrument.ops, instrument.open()
    assert ops.monitor.status().space.level == "low"
    ops.rig.begin(sample)
    ops.rig.capture(sample)
    disk.free = 100_000_000
    for refusing in (ops.rig.capture, ops.rig.begin):
        with refused("disk-full", "Only 100 MB"):
            refusing(sample)
    disk.free = 1_000_000_000
    assert ops.rig.capture(sample).revision.verdict.status == "ok"


def test_a_count_that_met_a_full_disk_is_stored_once_there_is_room(instrument, monkeypatch):
    database, analyse = instrument.store._database, counter.analyse

    def fill_the_disk(*given):
        monkeypatch.setattr(counter, "analyse", analyse)
        monkeypatch.setattr(counter, "MAX_RETRIES", 1000)
        database.rows("PRAGMA max_page_count = 1")  # SQLite raises this to the present size
        return analyse(*given)

    monkeypatch.setattr(counter, "analyse", fill_the_disk)
    sample = instrument.open()
    with refused("disk-full"):
        instrument.photograph(sample)
    assert instrument.ops.samples.get(sample).sample.loadings == ()
    database.rows("PRAGMA max_page_count = 100000")
    assert until(lambda: instrument.ops.samples.get(sample).verdict.result).cells == 400
    assert instrument.ops.monitor.verify() == []


def test_a_clock_jump_flags_one_sample(instrument):
    sample = instrument.open()
    instrument.clock.jump(7200)
    assert codes(instrument.photograph(sample).verdict.flags) == ["clock-jump"]
    instrument.open()
    assert instrument.photograph(instrument.open()).verdict.flags == ()


def test_a_bug_in_the_analysis_costs_one_loading(instrument, monkeypatch):
    sample = instrument.open()
    with monkeypatch.context() as broken:
        broken.setattr(counter, "analyse", lambda *_: 1 / 0)
        failed = instrument.photograph(sample)
    assert (failed.verdict.status, failed.verdict.failure.code) == ("failed", "internal")
    again = instrument.ops.loadings.reanalyse(sample, failed.sample.loadings[0].id)
    assert again.verdict.result.cells == 400


def test_photos_that_stopped_the_service_again_and_again_are_given_up(stopped):
    with Store(stopped.folder, stopped.clock, storage=ANY_SPACE) as store:
        sample = store.samples.open(None).sample.id
        capture = store.loadings.save_photos(sample, [PhotoFile("a.jpg", b"huge")], "import")
        for _ in range(counter.MAX_RETRIES):
            store.loadings.note_retry(capture.loading_id)
    stopped.start()
    assert until(lambda: stopped.ops.samples.get(sample).verdict.failure).code == "interrupted"


def test_a_hung_camera_starves_the_watchdog(instrument, monkeypatch):
    beats, hanging, released = [], threading.Event(), threading.Event()
    instrument.start(heartbeat=lambda: beats.append(1))
    until(lambda: len(beats) > 3)
    frame = instrument.rig.camera.frame
    monkeypatch.setattr(
        instrument.rig.camera, "frame", lambda: hanging.set() or (released.wait(20) and frame())
    )
    with ThreadPoolExecutor() as pool:
        pool.submit(instrument.ops.rig.preview)
        assert hanging.wait(20)
        fed = len(beats)
        released.wait(0.2)  # ten ticks
        instrument.ops.monitor.status()
        starved = len(beats) == fed
        released.set()
    assert starved


def test_kills_at_random_moments_lose_nothing():
    assert kill_repeatedly(4).acknowledged > 0
