"""A rig without hardware. Its frames are rendered from one load, wherever the stage stands."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from coenocount.arrays import Colour, Floats
from coenocount.errors import Refusal, UsageError
from coenocount.rig.camera import Frame
from coenocount.rig.exposure import TARGET_LEVEL
from coenocount.rig.imager import Imager
from coenocount.rig.microscope import Rig
from coenocount.rig.records import Exposure, View
from coenocount.rig.stage import Carriage
from coenocount.settings import StageSettings
from coenocount.simulator import (
    Culture,
    Load,
    Optics,
    Truth,
    make_load,
    photograph,
    truth_in,
    typical_culture,
)

FIELD_UM = (2028 * Optics.um_per_px, 1520 * Optics.um_per_px)
MAX_COENOBIA = 5000
_LOADED_UM = (-300, -300, 1300, 1300)
_HAND_UM = 15.0  # how far from its aim a hand leaves the view
_SLIDE_AT_UM = (500.0, 330.0)  # the point in view as a slide goes in
_GAMMA = 2.2


@dataclass(eq=False)
class Bench:
    """What the simulated devices share. Change it to stage a fault."""

    optics: Optics
    field_um: tuple[float, float]
    load: Load
    centre_um: Floats = field(default_factory=lambda: np.array(_SLIDE_AT_UM))
    focus_um: float = 0.0  # of the stage, from the plane of the cells
    lamp_on: bool = True
    lamp_power: float = 1.0  # 0 is a dead lamp
    camera_unplugged: bool = False
    stage_unplugged: bool = False


class SimulatedCamera:
    def __init__(self, bench: Bench, rng: np.random.Generator) -> None:
        self._bench, self._rng = bench, rng
        self._exposure = Exposure()
        self._rendered: tuple[object, Colour] | None = None

    def open(self) -> str:
        self._check_cable()
        return "simulated"

    def lock(self, exposure: Exposure) -> Exposure:
        self._exposure = exposure
        return exposure

    def frame(self) -> Frame:
        self._check_cable()
        bench, taken, usual = self._bench, self._exposure, Exposure()
        light = bench.lamp_on * bench.lamp_power * taken.time_us * taken.gain / usual.time_us
        gains = light * np.array([taken.blue_gain, usual.red_gain, taken.red_gain]) / usual.red_gain
        levels = np.arange(256)[:, None, None] * gains ** (1 / _GAMMA)
        return Frame(cv2.LUT(self._scene(), levels.round().clip(0, 255).astype(np.uint8)), taken)

    def close(self) -> None:
        pass

    def _check_cable(self) -> None:
        if self._bench.camera_unplugged:
            raise Refusal("camera-silent", "The simulated camera is unplugged. Plug it in.")

    def _scene(self) -> Colour:
        """Rendering is slow, so a still scene is rendered once."""
        bench = self._bench
        optics = replace(bench.optics, focus_um=bench.optics.focus_um + 0.15 * bench.focus_um)
        x_um, y_um = bench.centre_um.tolist()
        width, height = (round(side / optics.um_per_px) for side in bench.field_um)
        scene = (bench.load, optics, (x_um, y_um), (width, height))
        if self._rendered is None or self._rendered[0] != scene:
            self._rendered = scene, photograph(*scene, self._rng).colour
        return self._rendered[1]


class SimulatedStage:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench

    def connect(self) -> None:
        if self._bench.stage_unplugged:
            raise Refusal("stage-disconnected", "The simulated stage is unplugged. Plug it in.")

    def move_by(self, x_um: float, y_um: float, z_um: float) -> None:
        self.connect()
        self._bench.centre_um += (x_um, y_um)
        self._bench.focus_um += z_um

    def close(self) -> None:
        pass


class SimulatedLamp:
    switched = True

    def __init__(self, bench: Bench) -> None:
        self._bench = bench

    def switch(self, on: bool) -> None:
        self._bench.lamp_on = on

    def close(self) -> None:
        self.switch(False)


class SimulatedRig(Rig):
    """It starts with a slide in place. Without motors, `go_to` plays the operator."""

    source = "simulated"

    def __init__(
        self,
        seed: int = 0,
        profile: str = "scenedesmus",
        coenobia: float = 300,
        *,
        motorised: bool = False,
        optics: Optics | None = None,
        field_um: tuple[float, float] = FIELD_UM,
    ) -> None:
        self._rng = np.random.default_rng(seed)
        self._culture = typical_culture(profile)
        optics = optics or Optics(level=TARGET_LEVEL)
        self.bench = Bench(optics, field_um, self._fill(coenobia, self._culture))
        carriage = None
        if motorised:
            carriage = Carriage(SimulatedStage(self.bench), StageSettings(settle_s=0))
        # The noise has a generator of its own, so that previews do not change the next slide.
        camera = SimulatedCamera(self.bench, np.random.default_rng([seed, 1]))
        super().__init__(Imager(camera, exposure=Exposure()), SimulatedLamp(self.bench), carriage)

    @property
    def truth(self) -> Truth:
        """What the central area of this slide holds."""
        return truth_in(self.bench.load)

    def load_slide(self, coenobia: float = 300, culture: Culture | None = None) -> Truth:
        """Put in a new slide, with `coenobia` in its central area on average."""
        self.bench.load = self._fill(coenobia, culture or self._culture)
        self._aim(_SLIDE_AT_UM)
        return self.truth

    def go_to(self, view: View) -> None:
        if self.motorised:
            super().go_to(view)
        else:
            self._aim(view.centre_um)

    def _aim(self, point_um: tuple[float, float]) -> None:
        self.bench.centre_um = point_um + self._rng.uniform(-_HAND_UM, _HAND_UM, 2)

    def _fill(self, coenobia: float, culture: Culture) -> Load:
        if not 0 <= coenobia <= MAX_COENOBIA:
            raise UsageError(f"A simulated slide holds 0 to {MAX_COENOBIA} coenobia.")
        return make_load(self._rng, culture, coenobia, _LOADED_UM)
