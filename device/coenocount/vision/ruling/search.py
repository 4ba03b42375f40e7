"""From a photo to its ruling: a lattice from each seed, until one is the central area."""

from dataclasses import dataclass
from itertools import tee
from operator import attrgetter

import numpy as np

from coenocount.arrays import Grey
from coenocount.errors import Refusal
from coenocount.vision.chamber import LINE_PITCH_UM, SQUARE_UM
from coenocount.vision.geometry import Box, Polynomial, Ruling
from coenocount.vision.ruling.central import Band, edges, find_bands
from coenocount.vision.ruling.lattice import Lattice, Survey
from coenocount.vision.ruling.profiles import Reading, align, strengths
from coenocount.vision.ruling.seeds import Seed, find_seeds
from coenocount.vision.ruling.view import View

LEAST_MATCH = 0.3  # of the typical line's response
LEAST_ON_MAP = 0.65  # share of the segments
INVERSE_DEGREE = 7
LONE_PITCHES = 5.5  # a wider view has a triple line clear of its rim


@dataclass(frozen=True, eq=False)
class _Attempt:
    has_squares: bool = False
    ruling: Ruling | None = None
    is_partial: bool = False  # lines in view may belong to the central area, or may not

    @property
    def merit(self) -> tuple[float, int]:
        if not self.ruling:
            return 0, 0
        _, _, width_um, height_um = self.ruling.central_um
        return width_um * height_um, sum(self.ruling.is_edge)


def find_ruling(grey: Grey) -> Ruling:
    """The central area of an improved Neubauer ruling, whole or in part, or a Refusal."""
    view = View.of(grey)
    has_squares = False
    # Each seed is tried, and then each again in case noise, cells or a crop hid its lines.
    for reading, seeds in zip(Reading, tee(find_seeds(view), len(Reading)), strict=True):
        for seed in seeds:
            if reading is Reading.CROPPED and view.narrowest_px > LONE_PITCHES * seed.pitch_px:
                continue
            attempt = _attempt(view, seed, reading)
            if attempt.is_partial and reading is Reading.PLAIN:
                attempt = max(attempt, _attempt(view, seed, Reading.FAINT), key=attrgetter("merit"))
            if attempt.ruling:
                return attempt.ruling
            has_squares |= attempt.has_squares
    if has_squares:
        raise Refusal(
            "not-central",
            "The squares in view are not those of the central area: this is a corner square, or "
            "not an improved Neubauer ruling. Centre the 5 x 5 squares that each hold 4 x 4 small "
            "ones, with the full width of their triple lines in view, and photograph again. "
            "If they are in view, cells may hide faint lines: dilute the sample.",
        )
    raise Refusal(
        "no-ruling",
        "No small squares can be seen: this is a corner or side square or a plain slide, or the "
        "lines are out of focus or hidden by cells. Centre the 5 x 5 squares of the central area, "
        "focus on the lines, dilute a crowded sample, and photograph again.",
    )


def _attempt(view: View, seed: Seed, reading: Reading) -> _Attempt:
    lattice = Lattice(view, seed, reading)
    if not (lattice.grow() and _is_ruled(survey := lattice.survey())):
        return _Attempt()
    bands = find_bands(survey)
    if not (bands and _refine(lattice, survey, bands)):
        return _Attempt(has_squares=True)
    ruling, (across, down) = _ruling(view, lattice, survey, *bands), bands
    has_more = across.has_more[0], down.has_more[0], across.has_more[1], down.has_more[1]
    return _Attempt(True, ruling, bool(np.greater(has_more, ruling.is_edge).any()))


def _is_ruled(survey: Survey) -> bool:
    """Whether the segments round the seed are alike, as those of lines are and cells are not."""
    near = survey.profiles[(np.abs(survey.line) <= 1) & (np.abs(survey.span + 0.5) < 3)]
    if len(near) < 8:
        return False
    strength = np.sort(strengths(near))
    return bool(strength[len(near) // 3] > 0.25 * strength[len(near) * 3 // 4] > 0)


def _refine(lattice: Lattice, survey: Survey, bands: tuple[Band, Band]) -> bool:
    """Fit the map to the bands' own line shapes. False if too few segments then lie on it."""
    offsets_um = np.zeros(len(survey.segment))
    used, found, central = np.zeros((3, len(survey.segment)), bool)
    for axis, band in enumerate(bands):
        own = (survey.axis == axis) & band.has_line(survey.line) & survey.is_whole
        is_triple = band.is_triple(survey.line)
        for kind, shape in ((own & is_triple, band.triple), (own & ~is_triple, band.single)):
            offsets_um[kind], match = align(survey.profiles[kind], shape)
            found[kind] = match > LEAST_MATCH * shape.var() * len(shape)
        used |= own
        central |= own & bands[1 - axis].has_span(survey.span)
    lattice.refine(survey.segment[used], offsets_um[used], found[used])
    found &= lattice.fits(survey.segment)
    return all(found[central & (survey.axis == axis)].mean() >= LEAST_ON_MAP for axis in (0, 1))


def _ruling(view: View, lattice: Lattice, survey: Survey, across: Band, down: Band) -> Ruling:
    to_px = lattice.to_px(LINE_PITCH_UM * np.array([across.first, down.first]))
    to_um = _inverse(to_px, view)
    central = Box(0.0, 0.0, SQUARE_UM * across.squares, SQUARE_UM * down.squares)
    (left, right), (top, bottom) = edges(survey, 0, across, down), edges(survey, 1, down, across)
    um_per_px = SQUARE_UM / _mean_side_px(to_px, central, view)
    return Ruling(
        to_px, to_um, um_per_px, to_um(view.outline_px), central, (left, top, right, bottom)
    )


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
