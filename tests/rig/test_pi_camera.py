import sys
from dataclasses import replace
from itertools import cycle

import numpy as np
import pytest

from coenocount.rig.assembly import open_rig
from coenocount.rig.exposure import TARGET_LEVEL, background, find_exposure
from coenocount.rig.pi_camera import PiCamera
from coenocount.rig.records import Exposure
from coenocount.settings import CameraSettings, Settings
from tests.rig.helpers import refused


@pytest.fixture
def rig(hardware, tmp_path):
    return open_rig(Settings(), tmp_path)


@pytest.mark.parametrize(
    ("sensor", "min_width_px", "size", "bit_depth"),
    [
        ("imx477", 1600, (2028, 1520), 12),
        ("imx477", 640, (2028, 1520), 12),
        ("imx477", 3000, (4056, 3040), 12),
        ("imx219", 1600, (1640, 1232), 10),
        ("imx219", 1900, (3280, 2464), 10),
        ("imx296", 1600, (1456, 1088), 10),
    ],
)
def test_the_mode_never_crops_the_field(hardware, sensor, min_width_px, size, bit_depth):
    hardware.sensor = sensor
    assert PiCamera(CameraSettings(min_width_px=min_width_px)).open() == sensor
    assert hardware.open_cameras[0]._config["sensor"] == {
        "output_size": size,
        "bit_depth": bit_depth,
    }


def test_nothing_adapts_to_the_scene(hardware, rig):
    rig.capture()
    shading, contrast = hardware.tuning["algorithms"]
    assert shading["rpi.alsc"]["n_iter"] == contrast["rpi.contrast"]["ce_enable"] == 0
    asked = hardware.open_cameras[0]._asked
    assert not (asked["AeEnable"] or asked["AwbEnable"] or asked["NoiseReductionMode"])


def test_a_frame_waits_for_a_changed_control_and_has_blue_first(hardware):
    hardware.light = (0.5, 1.0, 0.5)
    camera = PiCamera(CameraSettings())
    camera.open()
    camera.lock(replace(Exposure(), blue_gain=3.0))
    blue, green, red = background(camera.frame().colour)
    assert blue > green + 20 and red == green


@pytest.mark.parametrize("power", [0.04, 0.3, 1, 7, 30])
@pytest.mark.parametrize("tint", [(0.3, 1, 0.7), (0.15, 1, 1.4), (1.1, 1, 0.3), None])
def test_calibration_gives_a_neutral_background_under_any_lamp(hardware, rig, power, tint):
    hardware.monochrome = tint is None
    hardware.light = tuple(power * share for share in tint or (1, 1, 1))
    rig.calibrate()
    assert background(rig.capture().colour) == pytest.approx([TARGET_LEVEL] * 3, rel=0.065)


def test_the_exposure_stays_through_a_restart_and_a_change_of_light(hardware, rig, tmp_path):
    exposure = rig.capture().exposure
    rig.close()
    hardware.light = tuple(share / 2 for share in hardware.light)
    frame = open_rig(Settings(), tmp_path).capture()
    assert frame.exposure == exposure
    assert background(frame.colour)[1] < 0.8 * TARGET_LEVEL


def test_another_sensor_does_not_inherit_the_exposure(hardware, rig, tmp_path):
    rig.calibrate()
    rig.close()
    hardware.sensor = "imx219"
    assert open_rig(Settings(), tmp_path).imager.exposure() is None


def test_a_preview_follows_the_light_until_calibration_and_saves_nothing(hardware, rig, tmp_path):
    for power in (0.1, 5):
        hardware.light = (0.3 * power, power, 0.7 * power)
        assert background(rig.preview().frame.colour)[1] == pytest.approx(TARGET_LEVEL, rel=0.04)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("light", "reason"),
    [((0, 0, 0), "too-dark"), ((3e3,) * 3, "too-bright")],
)
def test_a_failed_calibration_keeps_the_earlier_one(hardware, rig, light, reason):
    exposure, good_light = rig.calibrate(), hardware.light
    hardware.light = light
    with refused(reason):
        rig.calibrate()
    hardware.light = good_light
    assert rig.capture().exposure == exposure


def test_a_lamp_too_tinted_to_balance_still_calibrates(hardware, rig):
    hardware.light = (0.01, 1, 0.01)
    assert background(rig.capture().colour)[1] == pytest.approx(TARGET_LEVEL, rel=0.04)


def test_a_flickering_lamp_is_refused(hardware, rig):
    powers = cycle((0.5, 1.0))

    def flickering(exposure):
        hardware.light = tuple(next(powers) * np.array([0.3, 1, 0.7]))
        return rig.imager.frame_at(exposure)

    with refused("unsteady-light"):
        find_exposure(flickering)


def test_a_white_view_is_explained(hardware, rig):
    rig.calibrate()
    hardware.light = tuple(9 * share for share in hardware.light)
    assert "calibrate" in rig.preview().hint


def test_a_damaged_exposure_file_is_named_and_calibration_mends_it(rig, tmp_path):
    (tmp_path / "exposure-imx477.json").write_text('{"time_us": 12')
    with refused("exposure-unreadable", "exposure-imx477.json"):
        rig.capture()
    assert rig.calibrate() == rig.capture().exposure


def test_an_exposure_that_cannot_be_saved_is_not_used(hardware, tmp_path):
    with refused("exposure-unsaved"):
        open_rig(Settings(), tmp_path / "missing").capture()


def test_a_stalled_stream_is_reopened_within_the_call(hardware, rig):
    exposure = rig.capture().exposure
    hardware.stalled = True
    assert rig.capture().exposure == exposure


@pytest.mark.parametrize(
    ("fault", "value", "reason"),
    [
        ("plugged_in", False, "no-camera"),
        ("sensor", "webcam", "no-camera"),
        ("sensor", "imx999", "no-tuning"),
        ("busy", True, "camera-busy"),
        ("short_of_memory", True, "camera-memory"),
        ("ignores_exposure", True, "exposure-not-held"),
    ],
)
def test_each_fault_is_named_and_passes(hardware, rig, fault, value, reason):
    sound = getattr(hardware, fault)
    setattr(hardware, fault, value)
    with refused(reason):
        rig.capture()
    assert not hardware.open_cameras
    setattr(hardware, fault, sound)
    assert background(rig.capture().colour)[1] == pytest.approx(TARGET_LEVEL, rel=0.04)


def test_a_computer_without_picamera2_is_pointed_to_the_simulator(rig, monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    with refused("no-picamera2", "--simulate"):
        rig.preview()
