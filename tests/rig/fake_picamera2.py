"""A stand-in for picamera2 with the habits of the real one that a driver must allow for."""

import copy
import errno
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

CONTROL_DELAY_FRAMES = 5
LINE_US = 14.3
STOCK_TUNING = {
    "version": 2.0,
    "algorithms": [{"rpi.alsc": {"n_iter": 100}}, {"rpi.contrast": {"ce_enable": 1}}],
}


def _mode(size, bit_depth, crop):
    return {"size": size, "bit_depth": bit_depth, "crop_limits": crop}


MODES = {
    "imx477": [
        _mode((1332, 990), 10, (696, 528, 2664, 1980)),
        _mode((2028, 1080), 12, (0, 440, 4056, 2160)),
        _mode((2028, 1520), 10, (0, 0, 4056, 3040)),
        _mode((2028, 1520), 12, (0, 0, 4056, 3040)),
        _mode((4056, 3040), 12, (0, 0, 4056, 3040)),
    ],
    "imx219": [
        _mode((1640, 1232), 10, (0, 0, 3280, 2464)),
        _mode((1920, 1080), 10, (680, 692, 1920, 1080)),
        _mode((3280, 2464), 10, (0, 0, 3280, 2464)),
    ],
    "imx296": [_mode((1456, 1088), 10, (0, 0, 1456, 1088))],
    "webcam": [{"format": "MJPEG"}],
}


@dataclass
class Hardware:
    """The camera and what is before it. Each frame carries `scene` in its first pixel."""

    sensor: str = "imx477"
    monochrome: bool = False
    light: tuple[float, float, float] = (0.3, 1.0, 0.7)  # blue, green, red
    scene: int = 0
    plugged_in: bool = True
    stalled: bool = False  # until the camera is opened again
    busy: bool = False
    short_of_memory: bool = False
    ignores_exposure: bool = False
    tuning: dict | None = None  # the one that libcamera has loaded
    open_cameras: list = field(default_factory=list)


class Request:
    def __init__(self, hardware, controls, scene, pixel_format):
        self._hardware, self._controls = hardware, controls
        self._scene, self._format = scene, pixel_format

    def get_metadata(self):
        controls = self._controls
        metadata = {
            "ExposureTime": int(controls["ExposureTime"] // LINE_US * LINE_US),
            "AnalogueGain": 1024 / round(1024 / controls["AnalogueGain"]),
        }
        if not self._hardware.monochrome:
            metadata["ColourGains"] = tuple(np.float32(controls["ColourGains"]).tolist())
        return metadata

    def make_array(self, name):
        metadata, light = self.get_metadata(), np.array(self._hardware.light)
        if self._hardware.monochrome:
            linear = light[[1, 1, 1]]
        else:
            red, blue = metadata["ColourGains"]
            balanced = light * (blue, 1, red)
            linear = 1.7 * balanced - 0.7 * balanced.mean()  # the colour matrix
        linear = linear * metadata["ExposureTime"] * metadata["AnalogueGain"] / 20_000
        levels = (255 * linear.clip(0, 1) ** (1 / 2.2)).round()
        pixels = np.full(
            (48, 64, 3), levels if self._format == "RGB888" else levels[::-1], np.uint8
        )
        pixels[0, 0] = self._scene
        return pixels


def make_picamera2(hardware):
    class Picamera2:
        def __init__(self, camera_num=0, tuning=None):
            if hardware.tuning is None:
                hardware.tuning = tuning or STOCK_TUNING
            if camera_num >= len(self.global_camera_info()):
                raise RuntimeError(f"No camera number {camera_num} found")
            if hardware.busy or hardware.open_cameras:
                raise RuntimeError("Camera __init__ sequence did not complete.")
            hardware.open_cameras.append(self)
            hardware.stalled = False
            self.camera_properties = {"Model": hardware.sensor}
            self._asked = {"ExposureTime": 33_000, "AnalogueGain": 4.0, "ColourGains": (1.5, 1.5)}
            self._config = self._pipeline = None
            self._scene_in_flight, self._has_dead_job = hardware.scene, False

        @staticmethod
        def global_camera_info():
            hardware.tuning = hardware.tuning or STOCK_TUNING
            return [{"Model": hardware.sensor, "Num": 0}] * hardware.plugged_in

        @staticmethod
        def load_tuning_file(tuning_file):
            if tuning_file.removesuffix(".json") not in MODES:
                raise RuntimeError("Tuning file not found")
            return copy.deepcopy(STOCK_TUNING)

        @staticmethod
        def find_tuning_algo(tuning, name):
            return next(entry[name] for entry in tuning["algorithms"] if name in entry)

        @property
        def sensor_modes(self):
            assert self._config is None, "reading the modes undoes the configuration"
            return MODES[hardware.sensor]

        @property
        def camera_controls(self):
            controls = {"ExposureTime": (60, 0, 20_000), "AnalogueGain": (1.12, 16.0, 1.0)}
            controls |= {"AeEnable": (False, True, True), "NoiseReductionMode": (0, 4, 0)}
            if not hardware.monochrome:
                controls |= {"AwbEnable": (False, True, True), "ColourGains": (0.0, 32.0, None)}
            return controls

        def create_still_configuration(self, main, sensor, buffer_count, queue):
            return {"main": main, "sensor": sensor, "buffer_count": buffer_count, "queue": queue}

        def configure(self, camera_config):
            if hardware.short_of_memory:
                raise OSError(errno.ENOMEM, "Cannot allocate memory")
            self._config = camera_config

        def set_controls(self, controls):
            for name in controls.keys() - self.camera_controls.keys():
                raise RuntimeError(f"Control {name} is not advertised by libcamera")
            if not hardware.ignores_exposure:
                self._asked = self._asked | controls

        def start(self):
            self._pipeline = [self._asked] * CONTROL_DELAY_FRAMES

        @contextmanager
        def captured_request(self, wait=None, flush=None):
            if hardware.stalled or not hardware.plugged_in:
                assert type(wait) in (int, float) and wait > 0, "this would wait for ever"
                self._has_dead_job = True
                raise TimeoutError
            scene = hardware.scene if flush else self._scene_in_flight
            self._scene_in_flight = hardware.scene
            self._pipeline.append(self._asked)
            yield Request(hardware, self._pipeline.pop(0), scene, self._config["main"]["format"])

        def cancel_all_and_flush(self):
            self._has_dead_job = False

        def close(self):
            assert not self._has_dead_job, "this would wait for ever behind the capture"
            hardware.open_cameras.remove(self)
            hardware.tuning = None

    return Picamera2
