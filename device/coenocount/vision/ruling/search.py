"""From a photo to its ruling: seeds, a lattice from each, and the first that is the central area."""

import numpy as np

from coenocount.arrays import Floats, Grey, Points
from coenocount.errors import Refusal
from coenocount.vision.geometry import LINE_PITCH_UM, SQUARE_UM, Box, Polynomial, Ruling
from coenocount.vision.ruling.central import (
    LINES_PER_SQUARE,
    Band,
    Lines,
    find_band,
    triple_spacing_um,
)
from coenocount.vision.ruling.lattice import TRUSTED_UM, Lattice
from coenocount.vision.ruling.profiles import align
from coenocount.vision.ruling.seeds import find_seeds
from coenocount.vision.ruling.view import View

SEARCH_SIZES_PX = (640, 1280)
MOST_SEEDS = 5
# A corner square is a group square five times enlarged, except that its triple lines are not: on
# the scale of a group square they would lie 1 µm apart or less, where true ones lie 2.5 to 5.
LEAST_SPACING_UM = 1.7
INVERSE_DEGREE = 7


def find_ruling(grey: Grey) -> Ruling:
    """The central area of an improved Neubauer ruling, whole or in part, or a Refusal."""
    view = View.of(grey)
    for size_px in SEARCH_SIZES_PX:
        for seed in find_seeds(view, size_px)[:MOST_SEEDS]:
            lattice = Lattice(view, seed)
            if lattice.grow() and (bands := _central_bands(lattice)):
                return _ruling(view, lattice, *bands)
    raise Refusal(
        "no_ruling",
        "The central area of an improved Neubauer ruling is not in view. Centre the squares of "
        "4 x 4 small ones inside triple lines, focus on the lines and photograph again.",
    )


def _central_bands(lattice: Lattice) -> tuple[Band, Band] | None:
    chosen = np.flatnonzero(lattice.doubt_um() < TRUSTED_UM)
    profiles, whole = lattice.profiles(chosen)
    chosen, profiles = chosen[whole], profiles[whole]
    axis, line, span = lattice.axis[chosen], lattice.line[chosen], lattice.span[chosen]
    bands: list[Band] = []
    for own in (0, 1, 0):
        within = bands[-1].holds(span) if bands else np.abs(span + 0.5) < LINES_PER_SQUARE
        within &= axis == own
        band = find_band(Lines.of(line[within], profiles[within]))
        if band is None:
            return None
        bands.append(band)
    across, down = bands[2], bands[1]
    if min(triple_spacing_um(across), triple_spacing_um(down)) < LEAST_SPACING_UM:
        return None
    offsets_um, found, used = (
        np.zeros(len(chosen)),
        np.zeros(len(chosen), bool),
        np.zeros(len(chosen), bool),
    )
    for own, band in enumerate((across, down)):
        inside = (axis == own) & (line >= band.first) & (line <= band.last)
        is_triple = (line - band.first) % LINES_PER_SQUARE == 0
        for kind, template in (
            (inside & is_triple, band.triple),
            (inside & ~is_triple, band.single),
        ):
            offsets_um[kind], strength = align(profiles[kind], template)
            found[kind] = strength > 0.3 * template.var() * len(template)
        used |= inside
    lattice.refine(chosen[used], offsets_um[used], found[used])
    return across, down


def _ruling(view: View, lattice: Lattice, across: Band, down: Band) -> Ruling:
    to_px = lattice.to_px(LINE_PITCH_UM * np.array([across.first, down.first]))
    central = Box(0.0, 0.0, *(LINE_PITCH_UM * (band.last - band.first) for band in (across, down)))
    to_um = _inverse(to_px, view)
    is_edge = across.is_edge[0], down.is_edge[0], across.is_edge[1], down.is_edge[1]
    um_per_px = SQUARE_UM / _mean_side_px(to_px, central, view)
    return Ruling(to_px, to_um, um_per_px, to_um(view.outline_px), central, is_edge)


def _inverse(to_px: Polynomial, view: View) -> Polynomial:
    """Fitted over the whole view, on points that the affine part of the map steers there."""
    rim = view.outline_px[:: 1 + len(view.outline_px) // 40] - view.centre_px
    wanted_px = view.centre_px + np.concatenate([rim * k for k in (0.2, 0.45, 0.7, 0.9, 1.05)])
    to_step_um = np.linalg.inv(to_px.coefficients[[to_px.degree + 1, 1]] / to_px.scale)
    points_um = to_px.centre + (wanted_px - to_px.coefficients[0]) @ to_step_um
    for _ in range(2):
        points_um += (wanted_px - to_px(points_um)) @ to_step_um
    return Polynomial.fit(to_px(points_um), points_um, INVERSE_DEGREE)


def _mean_side_px(to_px: Polynomial, central: Box, view: View) -> float:
    """Over the squares that show most corners: the whole ones, if there are any."""
    x, y = np.meshgrid(*(np.arange(0, side + 1, SQUARE_UM) for side in central[2:]))
    nodes = to_px(np.c_[x.ravel(), y.ravel()]).reshape(*x.shape, 2)
    corners = np.stack([nodes[:-1, :-1], nodes[:-1, 1:], nodes[1:, 1:], nodes[1:, :-1]])
    corners = corners.reshape(4, -1, 2)
    shown = view.shows(corners[..., 0], corners[..., 1]).sum(axis=0)
    sides = np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=2)
    return float(sides[:, shown == shown.max()].mean())
