"""A Raspberry Pi camera, through picamera2."""

import errno
import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from coenocount.errors import Refusal
from coenocount.rig.camera import Frame
from coenocount.rig.records import Exposure
from coenocount.settings import CameraSettings

BUFFERS = 2  # more can exhaust the contiguous memory of a Pi 4
MAX_SETTLING_FRAMES = 12  # a changed control shows after about BUFFERS + 4
ROUNDING = 0.02
LINE_TIME_US = 35  # a sensor exposes for whole lines
CHECK_CABLE = "Shut the Pi down, reseat the ribbon cable at both ends, and start it again."


class PiCamera:
    def __init__(self, settings: CameraSettings) -> None:
        self._settings = settings
        self._device: Any = None
        self._exposure = Exposure()

    def open(self) -> str:
        picamera2 = _import_picamera2()
        with _refusing():
            # libcamera reads the tuning once, when the cameras are first listed, and forgets it
            # only when the last one closes. So the sensor is named by a camera opened for that.
            probe = self._construct(picamera2, None)
            sensor = str(probe.camera_properties["Model"])
            probe.close()
            self._device = self._construct(picamera2, self._fixed_tuning(picamera2, sensor))
            mode = _choose_mode(self._device.sensor_modes, self._settings.min_width_px)
            self._device.configure(
                self._device.create_still_configuration(
                    main={"size": mode["size"], "format": "RGB888"},  # which is blue first
                    sensor={"output_size": mode["size"], "bit_depth": mode["bit_depth"]},
                    buffer_count=BUFFERS,
                    queue=False,
                )
            )
            self.lock(self._exposure)
            self._device.start()
        return sensor

    def lock(self, exposure: Exposure) -> Exposure:
        with _refusing():
            offered = self._device.camera_controls
            self._exposure = exposure = replace(
                exposure,
                time_us=_clamp(exposure.time_us, offered["ExposureTime"]),
                gain=_clamp(exposure.gain, offered["AnalogueGain"]),
            )
            controls = {
                "AeEnable": False,
                "AwbEnable": False,
                "AfMode": 0,
                "NoiseReductionMode": 0,  # a Pi 5 would mix in frames from before a move
                "ExposureTime": exposure.time_us,
                "AnalogueGain": exposure.gain,
                "ColourGains": (exposure.red_gain, exposure.blue_gain),
            }
            self._device.set_controls({k: v for k, v in controls.items() if k in offered})
        return exposure

    def frame(self) -> Frame:
        with _refusing():
            wait_s = self._settings.timeout_s
            for _ in range(MAX_SETTLING_FRAMES):
                with self._device.captured_request(wait=wait_s, flush=True) as request:
                    if self._is_locked(request.get_metadata()):
                        return Frame(request.make_array("main"), self._exposure)
        raise Refusal(
            "exposure-not-held",
            "The camera does not hold the exposure that it was given. "
            "Run `sudo apt full-upgrade` to update picamera2, then calibrate again.",
        )

    def close(self) -> None:
        device, self._device = self._device, None
        if device is not None:
            with suppress(RuntimeError, OSError):  # a dead camera may fail to close, too
                device.cancel_all_and_flush()  # or closing queues behind a capture that timed out
                device.close()

    def _construct(self, picamera2: Any, tuning: dict[str, Any] | None) -> Any:
        try:
            return picamera2(camera_num=self._settings.number, tuning=tuning)
        except (RuntimeError, IndexError):
            raise self._why_not_opened(picamera2) from None

    def _why_not_opened(self, picamera2: Any) -> Refusal:
        number = self._settings.number
        if number >= len(picamera2.global_camera_info()):
            return Refusal(
                "no-camera",
                f"Camera {number} is not found. {CHECK_CABLE} "
                "`rpicam-hello --list-cameras` should then list it.",
            )
        return Refusal(
            "camera-busy",
            "The camera cannot be opened. Stop any other program that uses it, "
            "and check that this user is in the group `video`.",
        )

    def _fixed_tuning(self, picamera2: Any, sensor: str) -> dict[str, Any]:
        """The stock tuning, without the shading and contrast that adapt to the scene."""
        name = self._settings.tuning_file or f"{sensor}.json"
        try:
            tuning: dict[str, Any] = picamera2.load_tuning_file(name)
        except (RuntimeError, ValueError):
            message = f"libcamera has no usable tuning file {name}. Set camera.tuning_file."
            raise Refusal("no-tuning", message) from None
        for algorithm, key in (("rpi.alsc", "n_iter"), ("rpi.contrast", "ce_enable")):
            with suppress(StopIteration, KeyError):  # scientific tunings leave these out
                picamera2.find_tuning_algo(tuning, algorithm)[key] = 0
        return tuning

    def _is_locked(self, metadata: dict[str, Any]) -> bool:
        wanted = self._exposure
        gains = [(metadata.get("AnalogueGain", 0), wanted.gain)]
        if "ColourGains" in self._device.camera_controls:  # a monochrome sensor has none
            colour_gains = metadata.get("ColourGains", (0, 0))
            gains += zip(colour_gains, (wanted.red_gain, wanted.blue_gain), strict=True)
        time_us = metadata.get("ExposureTime", math.inf)
        return math.isclose(
            time_us, wanted.time_us, rel_tol=ROUNDING, abs_tol=LINE_TIME_US
        ) and all(math.isclose(got, asked, rel_tol=ROUNDING) for got, asked in gains)


def _import_picamera2() -> Any:
    try:
        from picamera2 import Picamera2
    except (ImportError, ValueError) as error:  # a numpy that is not the system's gives ValueError
        raise Refusal(
            "no-picamera2",
            f"picamera2 does not load ({error}). On a Raspberry Pi, run `sudo ./install.sh`. "
            "Elsewhere, use `coenocount serve --simulate`.",
        ) from None
    return Picamera2


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise Refusal("camera-silent", f"The camera sends no frames. {CHECK_CABLE}") from None
    except (RuntimeError, OSError, IndexError) as error:
        if getattr(error, "errno", None) == errno.ENOMEM:
            raise Refusal(
                "camera-memory",
                "There is too little memory for the camera's buffers. Lower camera.min_width_px, "
                "or add `,cma-512` to the vc4 overlay in /boot/firmware/config.txt.",
            ) from None
        raise Refusal("camera-fault", f"The camera failed ({error}). {CHECK_CABLE}") from None


def _choose_mode(modes: list[dict[str, Any]], min_width_px: int) -> dict[str, Any]:
    """The smallest mode that is wide enough, among those that do not crop the field."""
    raw = [mode for mode in modes if "crop_limits" in mode]
    if not raw:
        message = "This is not a Raspberry Pi camera. Set camera.number to one that is."
        raise Refusal("no-camera", message)
    areas = [math.prod(mode["crop_limits"][2:]) for mode in raw]
    whole = [mode for mode, area in zip(raw, areas, strict=True) if area >= 0.98 * max(areas)]
    width_px = min(min_width_px, max(mode["size"][0] for mode in whole))
    wide = [mode for mode in whole if mode["size"][0] >= width_px]
    return min(wide, key=lambda mode: (mode["size"][0], -mode["bit_depth"]))


def _clamp(value: Any, limits: tuple[Any, Any, Any]) -> Any:
    low, high, _ = limits
    return max(low, min(value, high or value))  # 0 stands for no upper limit
