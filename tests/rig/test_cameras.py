"""What every camera must do."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from coenocount.errors import Refusal
from coenocount.rig.imager import Imager
from coenocount.rig.pi_camera import PiCamera
from coenocount.rig.records import Exposure
from coenocount.rig.replay import ReplayCamera
from coenocount.rig.simulated import SimulatedCamera
from coenocount.settings import CameraSettings
from tests.rig.helpers import quick_rig


def pi(hardware, _folder):
    return SimpleNamespace(
        camera=PiCamera(CameraSettings()),
        change_scene=lambda: setattr(hardware, "scene", 200),
        plug=lambda plugged: setattr(hardware, "plugged_in", plugged),
    )


def replay(_hardware, folder):
    def show(level):
        cv2.imwrite(str(folder / "a.png"), np.full((48, 64), level, np.uint8))

    show(100)
    return SimpleNamespace(
        camera=ReplayCamera(folder / "a.png"),
        change_scene=lambda: show(200),
        plug=lambda plugged: show(100) if plugged else (folder / "a.png").unlink(),
    )


def simulated(_hardware, _folder):
    bench = quick_rig(0, field_um=(200, 150)).bench
    return SimpleNamespace(
        camera=SimulatedCamera(bench, np.random.default_rng(0)),
        change_scene=lambda: setattr(bench, "centre_um", bench.centre_um + 20),
        plug=lambda plugged: setattr(bench, "camera_unplugged", not plugged),
    )


@pytest.fixture(params=[pi, replay, simulated])
def setup(request, hardware, tmp_path):
    setup = request.param(hardware, tmp_path)
    setup.imager = Imager(setup.camera, exposure=Exposure())
    yield setup
    setup.camera.close()
    assert not hardware.open_cameras


def test_a_frame_is_8_bit_colour_at_the_locked_exposure(setup):
    assert setup.camera.open()
    locked = setup.camera.lock(Exposure(time_us=3000, gain=2.0))
    frame = setup.camera.frame()
    assert frame.exposure == locked == Exposure(time_us=3000, gain=2.0)
    assert frame.colour.dtype == frame.grey.dtype == np.uint8
    assert frame.colour.shape == (*frame.grey.shape, 3)


def test_the_first_frame_after_a_change_shows_it(setup):
    before = setup.imager.frame().colour
    setup.change_scene()
    first, second = setup.imager.frame().colour, setup.imager.frame().colour
    assert np.array_equal(first, second)
    assert cv2.absdiff(first, before).max() > 50


def test_a_pulled_cable_is_refused_until_it_is_back(setup):
    before = setup.imager.frame().colour
    setup.plug(False)
    for _ in range(2):
        with pytest.raises(Refusal):
            setup.imager.frame()
    setup.plug(True)
    assert np.array_equal(setup.imager.frame().colour, before)


def test_closing_is_safe_in_any_state(setup):
    setup.imager.close()
    before = setup.imager.frame().colour
    setup.imager.close()
    setup.imager.close()
    assert np.array_equal(setup.imager.frame().colour, before)
