"""Operations on the rig. Each waits for its turn on the working loop."""

from __future__ import annotations

from typing import TYPE_CHECKING

from coenocount.lab.entries import check_range
from coenocount.lab.revision import Revision
from coenocount.rig.records import Exposure
from coenocount.service.records import Captured, Live, Picture, Progress

if TYPE_CHECKING:  # a client reads only the signatures, and should start quickly
    from coenocount.arrays import Colour
    from coenocount.service.loop import WorkingLoop
    from coenocount.service.station import Station

MAX_PREVIEW_PX = 2000


class RigOperations:
    def __init__(self, loop: WorkingLoop, station: Station) -> None:
        self._loop = loop
        self._station = station

    def begin(self, sample_id: str) -> Progress:
        """A chamber filled with this sample is on the stage. Any unfinished loading is dropped."""
        return self._loop.run(lambda: self._station.begin(sample_id))

    def preview(self, width_px: int = 320, zoom: float = 1.0) -> Live:
        """A new frame, with guidance to the next view. `zoom` shows only its middle."""
        check_range(width_px, 8, MAX_PREVIEW_PX, "preview's width in pixels")
        check_range(zoom, 1, 16, "zoom")
        station = self._station
        preview, progress = self._loop.run(lambda: (station.preview(), station.state.progress))
        sight = preview.sight
        return Live(
            picture=Picture.of(_middle(preview.frame.colour, width_px, zoom)),
            focus=preview.focus,
            focus_on=preview.focus_on,
            um_per_px=float(sight.um_per_px) if sight else None,
            whole_squares=sight.whole_squares if sight else 0,
            squares=sight.squares if sight else (),
            on_target=preview.on_target,
            hint=preview.hint,
            progress=progress,
        )

    def capture(self, sample_id: str, finish: bool = False) -> Captured:
        """Photograph the next view, or all with a motor stage, and count after the last.

        After a Refusal nothing is recorded, and the same call can be tried again. `finish` closes
        the sample in the revision that brings its count.
        """
        return self._loop.run(lambda: self._station.capture(sample_id, finish))

    def count(self, sample_id: str, finish: bool = False) -> Revision:
        """A whole loading without an operator. A fault of the rig is recorded as a failure."""
        return self._loop.run(lambda: self._station.count(sample_id, finish))

    def cancel(self, sample_id: str | None = None) -> None:
        """Leave the loading or the preview. With a sample, another's loading is left alone."""

        def end() -> None:
            progress = self._station.state.progress
            if progress is None or sample_id in (None, progress.sample_id):
                self._station.end()

        self._loop.run(end)

    def calibrate(self) -> Exposure:
        """Set the exposure on the chamber in view. Drift is measured afresh from here."""
        return self._loop.run(self._station.calibrate)

    def jog(self, right_um: float = 0, down_um: float = 0, focus_um: float = 0) -> None:
        def move() -> None:
            with self._station.using(None):
                self._station.rig.jog(right_um, down_um, focus_um)

        self._loop.run(move)


def _middle(colour: Colour, width_px: int, zoom: float) -> Colour:
    import cv2

    top, left = (int(side * (1 - 1 / zoom) / 2) for side in colour.shape[:2])
    part = colour[top : -top or None, left : -left or None]
    size_px = width_px, max(1, round(width_px * part.shape[0] / part.shape[1]))
    return cv2.resize(part, size_px, interpolation=cv2.INTER_AREA)
