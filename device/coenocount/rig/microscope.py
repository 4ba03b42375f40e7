"""The rig as the service uses it: preview, plan the views, go to each, capture, rest."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Literal

import numpy as np

from coenocount.arrays import Floats
from coenocount.errors import Refusal, UsageError
from coenocount.rig.camera import Frame
from coenocount.rig.exposure import DARK_LEVEL, WHITE_LEVEL, background, too_dark
from coenocount.rig.focus import algae_focus, image_focus
from coenocount.rig.imager import Imager
from coenocount.rig.lamp import Lamp
from coenocount.rig.records import Exposure, View
from coenocount.rig.stage import Carriage
from coenocount.rig.views import AREA_UM, Sight, guide, plan_views, read_sight
from coenocount.vision.ruling import find_ruling

SEARCH_STEP_UM = 200.0  # less than any field that can cover the area, so no edge is stepped over
TOO_BRIGHT = "The view is white. Dim the lamp, or calibrate the camera again."


@dataclass(frozen=True, eq=False)
class Preview:
    frame: Frame
    focus: float  # higher is sharper; 0 with nothing to focus on
    focus_on: Literal["algae", "image"]  # the image until the ruling is found; the scales differ
    sight: Sight | None  # None where the ruling is not found
    on_target: bool | None  # None without a view to aim at, or an edge to tell by
    hint: str  # what the operator should do next; may be empty


class Rig:
    """Use it from one thread at a time."""

    source: Literal["camera", "replay", "simulated"] = "camera"

    def __init__(self, imager: Imager, lamp: Lamp, carriage: Carriage | None = None) -> None:
        self.imager = imager
        self.lamp = lamp
        self.carriage = carriage
        self.heartbeat: Callable[[], object] = lambda: None  # called at each frame and move
        self._corner_um: Floats | None = None  # the carriage position of the area's upper left
        self._start_um: Floats | None = None  # where the carriage stood before this load's moves

    @property
    def motorised(self) -> bool:
        return self.carriage is not None

    def calibrate(self) -> Exposure:
        """Set the exposure and white balance on the chamber in view, and save them."""
        self.lamp.switch(True)
        return self.imager.calibrate()

    def preview(self, view: View | None = None) -> Preview:
        """A live frame, with guidance towards `view`."""
        frame = self._take(self.imager.preview_frame)
        try:
            _check_lit(frame)
            ruling = find_ruling(frame.grey)
        except Refusal as refusal:
            on_target = False if view else None
            hint = TOO_BRIGHT if background(frame.colour)[1] >= WHITE_LEVEL else refusal.message
            return Preview(frame, image_focus(frame.grey), "image", None, on_target, hint)
        sight = read_sight(ruling)
        on_target, hint = guide(sight, view) if view else (None, "")
        return Preview(frame, algae_focus(frame.grey, ruling), "algae", sight, on_target, hint)

    def plan(self) -> tuple[View, ...]:
        """The views to photograph for the load in place. Part of the central area must be in view.

        A motor stage may move, to find the area's edges.
        """
        self._corner_um = None
        sight = self.look()
        views = plan_views(sight.outline_um)
        if self.carriage is not None:
            if self._start_um is None:
                self._start_um = self.carriage.position_um
            corner_um = self._find_corner(self.carriage, sight)
            for view in views:
                self.carriage.check_reach(corner_um + np.append(view.centre_um, 0))
            self._corner_um = corner_um
        return views

    def go_to(self, view: View) -> None:
        """Drive a motor stage to a view of the last plan. A manual stage is the operator's task."""
        if self.carriage is None:
            return
        if self._corner_um is None:
            raise Refusal("no-plan", "The stage has lost its place. Start this loading again.")
        target_um = self.carriage.position_um  # keeps the operator's focus
        target_um[:2] = self._corner_um[:2] + view.centre_um
        self._move(self.carriage, target_um)

    def capture(self) -> Frame:
        """A fresh frame at the calibrated exposure."""
        frame = self._take(self.imager.frame)
        _check_lit(frame)
        return frame

    def look(self) -> Sight:
        frame = self._take(self.imager.preview_frame)
        _check_lit(frame)
        return read_sight(find_ruling(frame.grey))

    def jog(self, right_um: float = 0, down_um: float = 0, focus_um: float = 0) -> None:
        if self.carriage is None:
            raise UsageError("This stage has no motors. Move it by hand.")
        step_um = np.array([right_um, down_um, focus_um], float)
        if not np.isfinite(step_um).all():
            raise UsageError("A move is a number of micrometres.")
        self._move(self.carriage, self.carriage.position_um + step_um)

    def rest(self) -> None:
        """After a load or a preview: the lamp goes off, and a motor stage goes back."""
        self._corner_um = None
        self.lamp.switch(False)  # its heat dries the chamber
        if self.carriage is not None and self._start_um is not None:
            self._start_um[2] = self.carriage.position_um[2]
            self._move(self.carriage, self._start_um)
            self._start_um = None

    def close(self) -> None:
        with ExitStack() as closing:
            closing.callback(self.imager.close)
            closing.callback(self.lamp.close)
            if self.carriage is not None:
                closing.callback(self.carriage.stage.close)

    def _take(self, take: Callable[[], Frame]) -> Frame:
        self.lamp.switch(True)
        frame = take()
        self.heartbeat()
        return frame

    def _move(self, carriage: Carriage, target_um: Floats) -> None:
        doubt_um = carriage.doubt_um
        try:
            carriage.move_to(target_um, self.heartbeat)
        finally:
            if carriage.doubt_um > doubt_um:
                self._corner_um = None

    def _find_corner(self, carriage: Carriage, sight: Sight) -> Floats:
        for _ in range(round(AREA_UM / SEARCH_STEP_UM)):
            x_um, y_um = sight.centre_um
            if x_um is not None and y_um is not None:
                corner_um: Floats = carriage.position_um - (x_um, y_um, 0)
                return corner_um
            step_um = SEARCH_STEP_UM * np.array([x_um is None, y_um is None, 0])
            self._move(carriage, carriage.position_um - step_um)
            sight = self.look()
        raise Refusal(
            "no-edge",
            "The stage moved across the central area without finding its edge. "
            "Run `coenocount doctor` to check that the stage moves as the settings say.",
        )


def _check_lit(frame: Frame) -> None:
    if max(background(frame.colour)) < DARK_LEVEL:
        raise too_dark()
