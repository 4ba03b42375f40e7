"""Small random scenes, flattened as the device flattens a photo, with their truth."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator

from coenocount import simulator
from coenocount.arrays import Ints
from coenocount.simulator import Culture, Load, Optics
from coenocount.simulator.chance import log_uniform, sometimes
from coenocount.simulator.culture import SCENEDESMUS
from coenocount.vision.flatten import UM_PER_PX, FlatField, flatten, flatten_plain
from coenocount.vision.geometry import Polynomial, Ruling

_SIDE_UM = 280.0
_CLOSE_UP_SHARE = 0.2
_NEARLY_EMPTY_SHARE = 0.14
_SPOILT_SHARE = 0.1
_FINEST_UM_PER_PX = 0.3  # finer photos cost more to draw and look the same once flattened


@dataclass(frozen=True, eq=False)
class Scene:
    flat: FlatField
    load: Load  # in the flat field's frame

    @cached_property
    def things(self) -> Ints:
        """Label k is `load.things[k - 1]`."""
        shape = self.flat.seen.shape
        return simulator.truth_labels(self.load, self.flat.origin_um, shape, UM_PER_PX)[0]


def random_scene(profile: str, seed: tuple[int, ...]) -> Scene:
    rng = np.random.default_rng(seed)
    culture = simulator.random_culture(rng, profile)
    if profile == SCENEDESMUS:
        culture = replace(culture, foreign=sometimes(rng, 0.25, 0.03, 0.5))
    optics = simulator.random_optics(rng, culture)
    optics = replace(optics, um_per_px=max(optics.um_per_px, _FINEST_UM_PER_PX))
    if rng.random() < _SPOILT_SHARE:
        optics = _spoilt(rng, optics)
    if rng.random() < _CLOSE_UP_SHARE:
        return _close_up(rng, culture, optics)
    # Dirt is rare in a load, but it takes as many examples to learn as cells do.
    culture = replace(culture, debris_per_mm2=log_uniform(rng, 20, 300))
    if rng.random() < _NEARLY_EMPTY_SHARE:
        per_mm2 = log_uniform(rng, 1, 50)
        walls = rng.uniform(0, 250) / per_mm2 if profile == SCENEDESMUS else 0.0
        culture = replace(culture, empty_walls=walls)
    else:
        per_mm2 = min(1e6 * log_uniform(rng, 0.015, 0.13) / _mean_area_um2(culture), 1500)
    return chamber_scene(rng, culture, optics, per_mm2)


def chamber_scene(rng: Generator, culture: Culture, optics: Optics, per_mm2: float) -> Scene:
    x, y = rng.uniform(100, 900, 2).tolist()
    reach_um = _SIDE_UM / 2 * (1 + abs(np.sin(np.radians(optics.rotation_deg)))) + 10
    area_um = (x - reach_um, y - reach_um, x + reach_um, y + reach_um)
    load = simulator.make_load(rng, culture, per_mm2, area_um)
    side_px = round(_SIDE_UM / optics.um_per_px)
    shot = simulator.photograph(load, optics, (x, y), (side_px, side_px), rng)
    ruling = _as_measured(rng, shot.ruling)
    return Scene(flatten(shot.grey, ruling), _moved(load, shot.ruling, ruling.to_um))


def _spoilt(rng: Generator, optics: Optics) -> Optics:
    """Too dark, grainy or compressed, so that the model learns to doubt such photos."""
    choices = (
        replace(optics, level=rng.uniform(25, 70), noise=rng.uniform(0.7, 1.8)),
        replace(optics, noise=optics.level * rng.uniform(0.03, 0.08), noise_grain_px=1.0),
        replace(optics, jpeg_quality=int(rng.integers(10, 45))),
    )
    return choices[rng.integers(len(choices))]


def _close_up(rng: Generator, culture: Culture, optics: Optics) -> Scene:
    """A crowded crop without a ruling, such as `identify` is given."""
    optics = replace(optics, line_contrast=0.0, rotation_deg=0.0, distortion=0.0, vignette=0.0)
    side_um = culture.length_um * rng.uniform(2.5, 8) + 10
    per_mm2 = 1e6 * rng.uniform(0.08, 0.35) / _mean_area_um2(culture)
    load = simulator.make_load(rng, culture, per_mm2, (0, 0, side_um, side_um))
    side_px = round(side_um / optics.um_per_px)
    shot = simulator.photograph(load, optics, (side_um / 2,) * 2, (side_px, side_px), rng)
    corners_px = np.array([[0.0, 0], [1, 0], [0, 1]])
    to_um = Polynomial.fit(corners_px, corners_px * optics.um_per_px, 1)
    return Scene(flatten_plain(shot.grey, optics.um_per_px), _moved(load, shot.ruling, to_um))


def _mean_area_um2(culture: Culture) -> float:
    cells = np.average(list(culture.classes), weights=list(culture.classes.values()))
    return float(cells * np.pi / 4 * culture.width_um * culture.length_um)


def _as_measured(rng: Generator, true: Ruling) -> Ruling:
    """The ruling with errors like those of `find_ruling`, which leave traces of the lines."""
    axes = np.linspace(true.view_um.min(axis=0), true.view_um.max(axis=0), 5).T
    knots_um = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
    error_px = log_uniform(rng, 0.1, 0.7) * max(1, 0.6 / true.um_per_px)
    knots_px = true.to_px(knots_um) + rng.normal(0, error_px, knots_um.shape)
    to_px = Polynomial.fit(knots_um, knots_px, 3)
    return replace(true, to_px=to_px, to_um=Polynomial.fit(to_px(knots_um), knots_um, 3))


def _moved(load: Load, true: Ruling, to_um: Polynomial) -> Load:
    centres_um = to_um(true.to_px(np.reshape([t.centre_um for t in load.things], (-1, 2))))
    places = zip(load.things, centres_um.tolist(), strict=True)
    return replace(load, things=tuple(t.placed((x, y), t.angle) for t, (x, y) in places))
