"""Holds the stand-in for picamera2, and so the driver that runs on it, to the real library.

.ci/deploy-checks installs picamera2 for this. Its own dependencies need a Pi, and are mocked.
"""

import importlib.util
import inspect
import json
import sys
from unittest.mock import MagicMock, patch

import pytest

from coenocount.rig.pi_camera import PiCamera
from coenocount.settings import CameraSettings
from tests.rig import fake_picamera2 as fake

PI_ONLY = (
    "av kms libcamera pidng pidng.camdefs pidng.core piexif prctl pykms simplejpeg v4l2 videodev2"
)


@pytest.fixture(scope="module")
def real():
    if importlib.util.find_spec("picamera2") is None:
        pytest.skip("picamera2 is not installed")
    with patch.dict(sys.modules, {name: MagicMock() for name in PI_ONLY.split()}):
        yield importlib.import_module("picamera2")


def test_the_stand_in_accepts_no_call_that_the_library_would_reject(real):
    pairs = [
        (fake.make_picamera2(fake.Hardware()), real.Picamera2),
        (fake.Request, real.CompletedRequest),
    ]
    checked = 0
    for ours, theirs in pairs:
        names = [name for name in vars(ours) if not name.startswith("_")]
        for name in names + ["__init__"] * (theirs is real.Picamera2):
            mine, true = getattr(ours, name), getattr(theirs, name)
            if isinstance(mine, property):
                assert isinstance(true, property), name
            else:
                inspect.signature(true).bind(**dict.fromkeys(inspect.signature(mine).parameters))
            checked += 1
    assert checked > 12
    assert isinstance(real.Picamera2.camera_properties, property)
    assert real.TimeoutError is TimeoutError


def test_the_library_keeps_the_drivers_configuration(real, hardware):
    PiCamera(CameraSettings()).open()
    asked = hardware.open_cameras[0]._config
    camera = MagicMock(sensor_resolution=(4056, 3040), sensor_format="SRGGB12_CSI2P")
    camera._make_initial_stream_config = real.Picamera2._make_initial_stream_config
    camera.align_stream = real.Picamera2.align_stream
    configuration = real.Picamera2.create_still_configuration(camera, **asked)
    assert configuration["main"].items() >= asked["main"].items()
    assert real.formats.is_RGB(configuration["main"]["format"])
    assert set(asked["sensor"]) <= set(real.configuration.SensorConfiguration._ALLOWED_FIELDS)


@pytest.mark.parametrize("kept", [2, 1])
def test_the_library_edits_a_tuning_file_as_the_driver_expects(real, hardware, tmp_path, kept):
    tuning = fake.STOCK_TUNING | {"algorithms": fake.STOCK_TUNING["algorithms"][-kept:]}
    (tmp_path / "imx477.json").write_text(json.dumps(tuning))
    stand_in = sys.modules["picamera2"].Picamera2
    stand_in.load_tuning_file = lambda name: real.Picamera2.load_tuning_file(name, str(tmp_path))
    stand_in.find_tuning_algo = real.Picamera2.find_tuning_algo
    PiCamera(CameraSettings()).open()
    assert len(hardware.tuning["algorithms"]) == kept
    assert hardware.tuning["algorithms"][-1] == {"rpi.contrast": {"ce_enable": 0}}
