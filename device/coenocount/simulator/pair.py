"""The usual count: an upper and a lower photo of one load."""

import math
from dataclasses import dataclass

import numpy as np

from coenocount.simulator.camera import Shot, photograph
from coenocount.simulator.culture import SCENEDESMUS, Culture, typical_culture
from coenocount.simulator.lens import CENTRAL_UM, Lens
from coenocount.simulator.load import Load, make_load
from coenocount.simulator.optics import Optics
from coenocount.simulator.things import turning
from coenocount.simulator.truth import Truth, truth_in

_FIELD_WIDTH_UM = 2028 * Optics.um_per_px
_FIELD_ASPECT = 1520 / 2028
_STAGE_ERROR_UM = 15.0
_MARGIN_UM = 60.0


@dataclass(frozen=True, eq=False)
class Pair:
    upper: Shot
    lower: Shot
    load: Load
    truth: Truth  # of the central area, under the centroid rule

    @property
    def shots(self) -> tuple[Shot, Shot]:
        return self.upper, self.lower


def simulate_pair(
    seed: int,
    profile: str = SCENEDESMUS,
    coenobia: float = 300,
    culture: Culture | None = None,
    optics: Optics | None = None,
) -> Pair:
    """Two overlapping photos that show the whole central area, with `coenobia` in it on average.

    They are 2028 × 1520 with the default optics; at another scale or a steep rotation they have
    the size that the area needs. A given culture takes the place of the profile's typical one.
    """
    rng = np.random.default_rng(seed)
    culture, optics = culture or typical_culture(profile), optics or Optics()
    turn = math.radians(optics.rotation_deg)
    needed_um = CENTRAL_UM * (abs(math.cos(turn)) + abs(math.sin(turn))) + 2 * _MARGIN_UM
    width_um = max(_FIELD_WIDTH_UM, needed_um)
    width_px = round(width_um / optics.um_per_px)
    size_px = (width_px, round(width_px * _FIELD_ASPECT))
    centres = CENTRAL_UM / 2 + np.array([[0, -0.15], [0, 0.15]]) @ turning(turn) * width_um
    centres += rng.uniform(-_STAGE_ERROR_UM, _STAGE_ERROR_UM, (2, 2))
    view_um = np.vstack([Lens(optics, (x, y), size_px).ruling().view_um for x, y in centres])
    area_um = (*view_um.min(axis=0) - _MARGIN_UM, *view_um.max(axis=0) + _MARGIN_UM)
    load = make_load(rng, culture, coenobia, area_um)
    upper, lower = (photograph(load, optics, (x, y), size_px, rng) for x, y in centres)
    return Pair(upper, lower, load, truth_in(load))
