"""The improved Neubauer ruling: 3 × 3 mm, with the central area's lines running right across."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from coenocount.arrays import Floats
from coenocount.simulator.chance import clouds
from coenocount.simulator.lens import CENTRAL_UM, Lens
from coenocount.simulator.optics import Optics
from coenocount.vision.chamber import LINE_PITCH_UM, SQUARE_UM

_OUTER_PITCH_UM = 250.0
_OVERRUN_UM = 100.0
_STRIP_PX = 32  # small enough to stay in the processor's cache
_STEP_UM = 0.125
_AXIS_UM = np.arange(-1200, 2200, _STEP_UM)


def ruled_floor(lens: Lens) -> Floats:
    """The light that the floor passes at each pixel, 1 being that between the lines."""
    optics, (width, height) = lens.optics, lens.size_px
    rng = np.random.default_rng(optics.seed)
    along_x, along_y = _profile(rng, optics), _profile(rng, optics)
    wear = 1 + 0.5 * optics.line_wear * clouds(rng, (height, width), 25 / optics.um_per_px)
    floor = np.empty((height, width), np.float32)
    columns, rows = (np.arange(side, dtype=np.float32) for side in lens.size_px)
    for top in range(0, height, _STRIP_PX):
        strip = slice(top, top + _STRIP_PX)
        x_um, y_um = lens.to_um(columns[None], rows[strip, None])
        down, down_extent = _sampled(along_x, x_um)
        across, across_extent = _sampled(along_y, y_um)
        down *= across_extent
        across *= down_extent
        lines = down + across - (1 - optics.crossing_gain) * down * across
        floor[strip] = np.maximum(1 + optics.line_contrast * lines * wear[strip], 0.05)
    return floor


def _line_places_um(gap_um: float) -> Floats:
    outer = np.arange(_OUTER_PITCH_UM, CENTRAL_UM + 1, _OUTER_PITCH_UM)
    triple = np.r_[-CENTRAL_UM, np.arange(0, CENTRAL_UM + 1, SQUARE_UM), 2 * CENTRAL_UM]
    central = np.arange(0, CENTRAL_UM + 1, LINE_PITCH_UM)
    return np.concatenate([central, -outer, CENTRAL_UM + outer, triple - gap_um, triple + gap_um])


def _profile(rng: Generator, optics: Optics) -> Floats:
    """Along one axis: the strength of the lines that cut it, and where the ruling extends."""
    sharp = np.zeros((1, len(_AXIS_UM)), np.float32)
    half = optics.line_width_um / 2 / _STEP_UM
    steps = np.arange(-math.ceil(half) - 1, math.ceil(half) + 2)
    for place in (_line_places_um(optics.triple_gap_um) - _AXIS_UM[0]) / _STEP_UM:
        at = round(place) + steps
        line = np.clip(half + 0.5 - np.abs(at - place), 0, 1) * rng.normal(1, optics.line_wear)
        sharp[0, at] = np.maximum(sharp[0, at], line)
    sigma = math.hypot(optics.blur_um, optics.line_blur_um, 0.35 * optics.um_per_px) / _STEP_UM
    near, far = (
        cv2.GaussianBlur(sharp, (0, 1), s)[0] for s in (sigma, math.hypot(sigma, 1.2 / _STEP_UM))
    )
    slope = np.gradient(near) * 2.5 * sigma
    profile = near + optics.line_fringe * (near - far) + optics.line_relief * slope
    extent = np.clip(1.5 * CENTRAL_UM + _OVERRUN_UM - np.abs(_AXIS_UM - CENTRAL_UM / 2), 0, 1)
    return np.stack([profile, extent]).astype(np.float32)


def _sampled(tables: Floats, at_um: Floats) -> tuple[Floats, Floats]:
    index = ((at_um - float(_AXIS_UM[0])) / _STEP_UM + 0.5).astype(np.intp)
    return tables[0].take(index, mode="clip"), tables[1].take(index, mode="clip")
