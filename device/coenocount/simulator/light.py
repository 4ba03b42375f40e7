"""Uneven light, glare and dust: all that stays with the camera when the stage moves."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from coenocount.arrays import Floats
from coenocount.simulator.chance import clouds, log_uniform, sometimes
from coenocount.simulator.lens import Lens
from coenocount.simulator.optics import Optics

_STEP_UM = 2.0  # nothing here is finer, so it is drawn small and enlarged


def lit(scene: Floats, lens: Lens) -> Floats:
    """Grey levels, not yet clipped, for a scene that passes the given share of the light."""
    optics = lens.optics
    rng = np.random.default_rng(optics.seed)
    step_px = max(_STEP_UM / optics.um_per_px, 1.0)
    columns, rows = (np.arange(0, side, step_px, dtype=np.float32) for side in lens.size_px)
    x, y = lens.from_axis(columns[None], rows[:, None])
    shape, step_um = (len(rows), len(columns)), step_px * optics.um_per_px
    towards = rng.uniform(0, math.tau)
    light = (1 - optics.vignette * (x**2 + y**2)).astype(np.float32)
    light *= 1 + optics.gradient * (x * math.cos(towards) + y * math.sin(towards))
    for coarser in (1, 3.3):
        light *= 1 + optics.mottle * clouds(rng, shape, coarser * optics.mottle_um / step_um)
    light *= optics.level * _dust(rng, shape, step_um, optics)
    if optics.glare:
        patch = clouds(rng, shape, 0.5 * max(shape)) + 0.04 * clouds(rng, shape, 20 / step_um)
        veil = optics.glare * (0.5 + 0.5 * np.tanh(patch * log_uniform(rng, 1, 25)))
        scene = scene + cv2.resize(veil.astype(np.float32), lens.size_px) * (1.6 - scene)
    return cv2.multiply(scene, cv2.resize(light, lens.size_px))


def _dust(rng: Generator, shape: tuple[int, int], step_um: float, optics: Optics) -> Floats:
    """Soft discs and rings of shadow."""
    passed = np.ones(shape, np.float32)
    for _ in range(rng.poisson(optics.dust_per_mm2 * passed.size * step_um**2 / 1e6)):
        radius = log_uniform(rng, 2, 16) / step_um
        y, x = rng.uniform(0, shape)
        top, left = (max(int(centre - 3 * radius), 0) for centre in (y, x))
        window = passed[top : int(y + 3 * radius) + 1, left : int(x + 3 * radius) + 1]
        rows, columns = np.indices(window.shape)
        out = np.hypot(rows + top - y, columns + left - x) / radius
        ring = sometimes(rng, 0.35, 0.5, 1) if radius * step_um > 6 else 0.0
        depth = optics.dust_depth * log_uniform(rng, 0.15, 1)
        window *= 1 - depth * np.exp(-(((out - ring) * (1 + ring)) ** 2))
    return passed
