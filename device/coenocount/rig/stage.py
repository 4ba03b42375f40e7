"""Motor stages: what the rig asks of a driver, and the limits that hold for all of them."""

import math
import time
from collections.abc import Callable
from typing import Protocol

import numpy as np

from coenocount.arrays import Floats
from coenocount.errors import Refusal
from coenocount.settings import DIRECTIONS, StageSettings

LONGEST_LEG_S = 10.0  # longer moves are split, so that the service's watchdog can be fed


class Stage(Protocol):
    """A fault is a Refusal, after which `connect` starts afresh."""

    def connect(self) -> None:
        """Make sure that the controller answers, opening it again if it does not."""

    def move_by(self, x_um: float, y_um: float, z_um: float) -> None:
        """Move along the stage's own axes, and return once it has arrived."""

    def close(self) -> None:
        """Safe in any state."""


class Carriage:
    """Moves the view: x to the right and y down, as the photos show the chamber, and z to focus.

    Positions count from where the stage stood at the start. They are kept here because a
    controller forgets its own when its cable is pulled.
    """

    def __init__(self, stage: Stage, settings: StageSettings) -> None:
        self.stage = stage
        self.settings = settings
        self._to_stage = np.eye(3)
        self._to_stage[:2, :2] = DIRECTIONS[settings.x_moves], DIRECTIONS[settings.y_moves]
        self._travel_um = np.array([settings.travel_um] * 2 + [settings.focus_travel_um])
        self._at_um = np.zeros(3)
        self._doubt_um = np.zeros(3)  # how far interrupted moves may have left it from there

    @property
    def position_um(self) -> Floats:
        return self._at_um.copy()

    @property
    def doubt_um(self) -> float:
        return float(self._doubt_um.sum())

    def check_reach(self, target_um: Floats) -> None:
        """Refuse a move that could pass the travel limits."""
        for stop_um in self._stops(target_um):
            inside = np.abs(stop_um) + self._doubt_um <= self._travel_um
            if not (inside | (np.abs(stop_um) <= np.abs(self._at_um))).all():
                raise Refusal(
                    "stage-limit",
                    "That move could pass the stage's travel limits. Put the chamber nearer to "
                    "where the stage started, or centre the stage and restart the service. "
                    "The limits are stage.travel_um and stage.focus_travel_um.",
                )

    def move_to(self, target_um: Floats, heartbeat: Callable[[], object] = lambda: None) -> None:
        if np.allclose(target_um, self._at_um):
            return
        self.check_reach(target_um)
        self.stage.connect()
        for stop_um in self._stops(target_um):
            seconds = np.abs(stop_um - self._at_um).sum() / self.settings.pace_um_per_s
            legs = math.ceil(seconds / LONGEST_LEG_S)
            for end_um in np.linspace(self._at_um, stop_um, legs + 1)[1:]:
                self._travel(end_um - self._at_um)
                heartbeat()
        time.sleep(self.settings.settle_s)

    def _travel(self, step_um: Floats) -> None:
        try:
            self.stage.move_by(*(self._to_stage @ step_um).tolist())
        except Refusal:
            self._at_um += step_um / 2
            self._doubt_um += np.abs(step_um) / 2
            raise
        self._at_um += step_um

    def _stops(self, target_um: Floats) -> list[Floats]:
        """Sideways moves all end in the same direction, which takes up the gears' play."""
        overshoot_um = self.settings.backlash_um * (target_um < self._at_um) * [1, 1, 0]
        return [target_um - overshoot_um, target_um] if overshoot_um.any() else [target_um]
