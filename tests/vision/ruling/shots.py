"""Simulated photos, and how far a found ruling is from their true one."""

from dataclasses import replace

import cv2
import numpy as np

from coenocount.simulator import (
    Optics,
    make_load,
    photograph,
    random_culture,
    random_optics,
    typical_culture,
)

CORNERS = np.array([[0, 0], [200, 0], [200, 200], [0, 200]])


def shoot(centre_um, width_um, optics=None, culture=None, density=100, seed=0):
    rng, optics = np.random.default_rng(seed), optics or Optics(um_per_px=1)
    area_um = (*np.subtract(centre_um, 0.65 * width_um), *np.add(centre_um, 0.65 * width_um))
    load = make_load(rng, culture or typical_culture("scenedesmus"), density, area_um)
    width_px = round(width_um / optics.um_per_px)
    return photograph(load, optics, tuple(centre_um), (width_px, width_px * 3 // 4), rng)


def cropped(shot, low_um, high_um):
    """The square between these places on both axes, of a photo that is not turned."""
    corners_px = shot.ruling.to_px(np.array([[low_um, low_um], [high_um, high_um]]))
    (left, top), (right, bottom) = corners_px.round().astype(int)
    return shot.grey[top : bottom + 1, left : right + 1].copy()


def random_shot(seed, reach_um):
    """Any rig and culture, 0.33 to 2 mm wide, aimed within `reach_um` of the chamber's middle."""
    rng = np.random.default_rng(seed)
    culture = random_culture(rng, ("scenedesmus", "single-cells")[seed % 2])
    width_um, optics = 330 * 6 ** rng.random(), random_optics(rng, culture)
    optics = replace(optics, um_per_px=max(optics.um_per_px, width_um / 900))
    centre_um = 500 + rng.uniform(-reach_um, reach_um, 2)
    return shoot(centre_um, width_um, optics, culture, rng.choice([0, 30, 300, 600]), seed)


def squares_in_view(ruling, margin_um):
    """The corners of the central squares that lie at least this far inside the view."""
    view, (left, top, right, bottom) = ruling.view_um.astype(np.float32), ruling.central_um
    squares = np.mgrid[left:right:200, top:bottom:200].reshape(2, -1).T[:, None] + CORNERS
    depths_um = [[cv2.pointPolygonTest(view, p, True) for p in each] for each in squares.tolist()]
    return squares[np.reshape(depths_um, (-1, 4)).min(axis=1) >= margin_um]


def corner_error_um(ruling, squares_um, truth):
    """From the worst corner of these squares to a true crossing of the central area."""
    true_um = truth.to_um(ruling.to_px(np.reshape(squares_um, (-1, 2))))
    return np.abs(true_um - 200 * np.rint(true_um / 200).clip(0, 5)).max(initial=0)
