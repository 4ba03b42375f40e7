"""A camera held at its saved exposure, and opened again after a fault."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from coenocount.errors import Refusal
from coenocount.rig.camera import Camera, Frame
from coenocount.rig.exposure import find_exposure, is_well_exposed, load_exposure, save_exposure
from coenocount.rig.records import Exposure

T = TypeVar("T")


class Imager:
    def __init__(
        self, camera: Camera, state_folder: Path | None = None, exposure: Exposure | None = None
    ) -> None:
        """`exposure` is for a camera that needs no calibration."""
        self._camera = camera
        self._state_folder = state_folder
        self._is_open = False
        self._sensor = ""
        self._exposure = exposure
        self._provisional = Exposure()  # for previews before the first calibration

    def sensor(self) -> str:
        return self._with_camera(lambda: self._sensor)

    def exposure(self) -> Exposure | None:
        """The calibrated exposure of the sensor that is connected, if it has one."""
        path = self._file(self.sensor())
        if self._exposure is None and path is not None:
            self._exposure = load_exposure(path)
        return self._exposure

    def is_calibrated(self) -> bool | None:
        """As far as is known without asking the camera. None before it has first answered."""
        if self._exposure is not None:
            return True
        return bool((path := self._file(self._sensor)) and path.exists()) if self._sensor else None

    def calibrate(self) -> Exposure:
        """A failure leaves the earlier exposure in force."""
        exposure = find_exposure(self.frame_at)
        if path := self._file(self._sensor):
            save_exposure(path, exposure)
        self._exposure = exposure
        return exposure

    def frame(self) -> Frame:
        """At the calibrated exposure. A new camera is calibrated first."""
        return self.frame_at(self.exposure() or self.calibrate())

    def preview_frame(self) -> Frame:
        """Before a calibration this follows the light, since the chamber may not be in yet."""
        if exposure := self.exposure():
            return self.frame_at(exposure)
        frame = self.frame_at(self._provisional)
        if not is_well_exposed(frame):
            with suppress(Refusal):  # a black or white frame tells the operator what is wrong
                self._provisional = find_exposure(self.frame_at)
                return self.frame_at(self._provisional)
        return frame

    def close(self) -> None:
        self._is_open = False
        self._camera.close()

    def _file(self, sensor: str) -> Path | None:
        return self._state_folder / f"exposure-{sensor}.json" if self._state_folder else None

    def frame_at(self, exposure: Exposure) -> Frame:
        def take() -> Frame:
            self._camera.lock(exposure)
            return self._camera.frame()

        return self._with_camera(take)

    def _with_camera(self, action: Callable[[], T]) -> T:
        if self._is_open:
            try:
                return action()
            except Refusal:
                self.close()  # a stream that has stalled never resumes, but a new one may run
        try:
            self._sensor = self._camera.open()
            self._is_open = True
            return action()
        except Refusal:
            self.close()
            raise
