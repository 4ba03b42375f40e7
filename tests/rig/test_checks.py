import re

import numpy as np
import pytest

from coenocount.clock import SimulatedClock
from coenocount.rig.assembly import open_rig
from coenocount.rig.checks import check_clock, check_rig
from coenocount.rig.stage import Carriage
from coenocount.settings import Settings, StageSettings
from tests.rig.helpers import quick_rig


@pytest.fixture
def rig():
    return quick_rig(0, motorised=True, field_um=(680, 520))


def troubles(rig):
    return {check.name: check for check in check_rig(rig) if check.status != "ok"}


def mount(rig, monkeypatch, matrix):
    move_by = rig.carriage.stage.move_by
    monkeypatch.setattr(
        rig.carriage.stage, "move_by", lambda x, y, z: move_by(*np.dot(matrix, (x, y)), z)
    )


def test_a_sound_rig_passes_and_is_left_as_it_was(rig):
    start_um = rig.bench.centre_um.copy()
    checks = {check.name: check for check in check_rig(rig)}
    assert list(checks) == ["camera", "lamp", "optics", "stage"]
    assert {check.status for check in checks.values()} == {"ok"}
    assert "6 photos" in checks["optics"].message
    assert rig.bench.centre_um == pytest.approx(start_um)
    assert not rig.bench.lamp_on


@pytest.mark.parametrize(
    ("fault", "value", "name", "status", "remedy"),
    [
        ("camera_unplugged", True, "camera", "failed", "Plug it in"),
        ("stage_unplugged", True, "stage", "failed", "Plug it in"),
        ("lamp_power", 0, "lamp", "failed", "wiring"),
        ("lamp_power", 0.3, "lamp", "warning", "Calibrate"),
        ("centre_um", np.array([-3000.0, -3000]), "stage", "warning", "into view"),
    ],
)
def test_a_fault_fails_only_its_own_check(rig, fault, value, name, status, remedy):
    setattr(rig.bench, fault, value)
    found = troubles(rig)
    check = found.pop(name)
    assert check.status == status and remedy in check.message
    assert all(other.status == "warning" for other in found.values())


def test_a_lamp_that_stays_on_is_noticed(rig, monkeypatch):
    monkeypatch.setattr(rig.lamp, "switch", lambda on: None)
    rig.carriage = None
    assert "lamp.active_high" in troubles(rig)["lamp"].message


@pytest.mark.parametrize("matrix", [[[-1, 0], [0, 1]], [[0, 1], [-1, 0]]])
def test_the_directions_that_the_doctor_gives_mend_the_stage(rig, monkeypatch, matrix):
    mount(rig, monkeypatch, matrix)
    wrong = StageSettings(settle_s=0, x_moves="down", y_moves="left")
    rig.carriage = Carriage(rig.carriage.stage, wrong)
    keys = dict(re.findall(r'stage\.(\w+) = "(\w+)"', troubles(rig)["stage"].message))
    rig.carriage = Carriage(rig.carriage.stage, StageSettings(settle_s=0, **keys))
    assert not troubles(rig)


@pytest.mark.parametrize(("scale", "went"), [(0, "go 0 µm"), (1.4, "go 60 µm"), (5, "seemed")])
def test_a_wrong_scale_is_measured(rig, monkeypatch, scale, went):
    mount(rig, monkeypatch, scale * np.eye(2))
    assert went in troubles(rig)["stage"].message


def test_a_new_camera_asks_for_calibration(hardware, tmp_path):
    rig = open_rig(Settings(), tmp_path)
    assert "not calibrated" in troubles(rig)["camera"].message
    rig.calibrate()
    assert list(troubles(rig)) == ["optics"]


def test_the_clock_must_be_synchronised():
    assert check_clock(SimulatedClock()).status == "ok"
    check = check_clock(SimulatedClock(synchronised=False))
    assert check.status == "warning" and "timedatectl" in check.message
