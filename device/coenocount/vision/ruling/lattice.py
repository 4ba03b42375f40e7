"""Following a lattice of lines outwards from a seed, through any lens distortion.

The lattice frame is in micrometres, taking the pitch for 50, with its origin at the seed. A
segment is the piece of a line between two crossings. The map to pixels is a polynomial fitted by
Bayesian regression, so it knows how far it can be trusted: only segments whose place is certain
to well under half a pitch are looked for, and the lattice cannot slip by a line.
"""

from dataclasses import dataclass
from statistics import median

import numpy as np

from coenocount.arrays import Floats, Ints, Mask, Points
from coenocount.vision.chamber import LINE_PITCH_UM
from coenocount.vision.geometry import Polynomial
from coenocount.vision.ruling import profiles
from coenocount.vision.ruling.seeds import Seed
from coenocount.vision.ruling.view import View

DEGREE = 5
POWERS = np.array([(i, j) for i in range(DEGREE + 1) for j in range(DEGREE + 1 - i)])
# What each degree may add at the rim of the view, as a share of the view's radius.
PRIOR_SHARE = np.array([1, 0.05, 0.02, 0.02, 0.004, 0.004])
REACH_LINES = 24  # the central area is 20 pitches wide, and the seed may be at its edge
SEARCH_WIDTH_UM = 16.0  # narrow, so that cells and mottle are background
SURVEY_WIDTH_UM = 24.0  # wide, so that a blurred triple line keeps its mass
TRUSTED_UM = 5.0
LEAST_ERROR_UM = 0.7  # of one segment's place; noise adds to it
ON_MAP_UM = 1.5
FAINTEST_SHARE = 0.25
MOST_ROUNDS = 12
FEW_SEGMENTS = 150
PLENTY_SEGMENTS = 500


@dataclass(frozen=True, eq=False)
class Survey:
    """The segments in view, each with its profile where the map puts it. Lines are positive."""

    segment: Ints
    axis: Ints  # the coordinate that its line fixes
    line: Ints  # the number of its line
    span: Ints  # it runs from the crossing line of this number to the next
    profiles: Floats
    is_whole: Mask  # a line that the rim cuts seems to lie further in


class Lattice:
    """The segments near a seed, and the map that those found so far support."""

    def __init__(self, view: View, seed: Seed, reading: profiles.Reading) -> None:
        self._view, self._seed, self._reading = view, seed, reading
        self._px_per_um = seed.pitch_px / LINE_PITCH_UM
        outline_um = (view.outline_px - seed.crossing_px) @ seed.axes.T / self._px_per_um
        self._centre_um = (outline_um.min(axis=0) + outline_um.max(axis=0)) / 2
        self._radius_um = float(np.hypot(*(outline_um - self._centre_um).T).max())
        self._prior = np.diag((self._radius_um * PRIOR_SHARE[POWERS.sum(axis=1)]) ** -2.0)
        self._axis, self._line, self._span, self._middles_um = _segments(outline_um)
        self._terms, *self._slopes = self._terms_at(self._middles_um)
        self._bend = np.zeros((len(POWERS), 2))  # the map, less the seed's own plain lattice
        self._covariance = np.zeros((2, len(POWERS), len(POWERS)))
        self._seen_um = np.zeros(len(self._axis))
        self._weights = np.zeros(len(self._axis))

    def grow(self) -> bool:
        """Take in every segment within reach. False if the seed is not part of a lattice."""
        tried = np.abs(self._middles_um).max(axis=1) < 1.1 * LINE_PITCH_UM
        fresh = np.flatnonzero(tried)
        offsets_um, strength = self._locate(fresh)
        faintest = FAINTEST_SHARE * np.sort(strength)[len(fresh) // 2]
        if (strength > faintest).mean() < 0.6:
            return False
        for _ in range(MOST_ROUNDS):
            self._record(fresh, offsets_um, strength > faintest)
            self._fit(tolerances_um=(10, 3))
            fresh = np.flatnonzero(~tried & (self._doubt_um() < TRUSTED_UM))
            if not len(fresh):
                break
            tried[fresh] = True
            if tried.sum() < FEW_SEGMENTS:  # the first were looked for with a rough map
                fresh = np.flatnonzero(tried)
            offsets_um, strength = self._locate(fresh)
        self._fit(tolerances_um=(2,))
        return bool(self._doubt_um().min() < TRUSTED_UM)

    def survey(self) -> Survey:
        trusted = np.flatnonzero(self._doubt_um() < TRUSTED_UM)
        contrast, lit_um = self._sample(trusted, SURVEY_WIDTH_UM)
        is_whole = lit_um > profiles.TRIPLE_HALF_WIDTH_UM
        is_cropped = self._reading is profiles.Reading.CROPPED
        shown = lit_um > profiles.CROPPED_HALF_WIDTH_UM if is_cropped else is_whole
        seen = trusted[shown]
        places = self._axis[seen], self._line[seen], self._span[seen]
        return Survey(seen, *places, contrast[shown], is_whole[shown])

    def refine(self, chosen: Ints, offsets_um: Floats, found: Mask) -> None:
        """Fit again, with better places for some segments and little heed to the others."""
        self._weights *= 0.02
        self._record(chosen, offsets_um, found, weight=2)
        self._fit(tolerances_um=(3, 1.5))

    def fits(self, chosen: Ints) -> Mask:
        """Which of these segments were last seen where the map puts them."""
        return np.abs(self._seen_um[chosen] - self._bend_um(chosen)) < ON_MAP_UM

    def _bend_um(self, chosen: Ints) -> Floats:
        """How far the map moves each segment across its line."""
        return np.asarray(np.choose(self._axis[chosen], (self._terms[chosen] @ self._bend).T))

    def _locate(self, chosen: Ints) -> tuple[Floats, Floats]:
        contrast, lit_um = self._sample(chosen, SEARCH_WIDTH_UM)
        return profiles.locate(contrast * (lit_um[:, None] > profiles.TRIPLE_HALF_WIDTH_UM))

    def _sample(self, chosen: Ints, widest_um: float) -> tuple[Floats, Floats]:
        """`profiles.sample`, where the map now puts these segments."""
        to_photo = self._px_per_um * self._seed.axes
        middles = self._middles_um[chosen] + self._terms[chosen] @ self._bend
        x_step, y_step = (
            (unit + slope[chosen] @ self._bend) @ to_photo
            for unit, slope in zip(np.eye(2), self._slopes, strict=True)
        )
        upright = self._axis[chosen, None] == 0
        across, along = np.where(upright, x_step, y_step), np.where(upright, y_step, x_step)
        frames = np.stack([self._seed.crossing_px + middles @ to_photo, across, along], axis=2)
        return profiles.sample(self._view, frames, self._seed.polarity, widest_um, self._reading)

    def _doubt_um(self) -> Floats:
        """The standard error of the map at each segment."""
        variance = self._terms @ self._covariance.sum(axis=0)
        return np.asarray(np.sqrt(np.einsum("ij,ij->i", variance, self._terms) / 2))

    def to_px(self, origin_um: Floats) -> Polynomial:
        """The map, for a frame whose origin is this point of the lattice frame."""
        coefficients = self._bend.copy()
        coefficients[0] += self._centre_um
        coefficients[[DEGREE + 1, 1], [0, 1]] += self._radius_um
        coefficients = coefficients @ self._seed.axes * self._px_per_um
        coefficients[0] += self._seed.crossing_px
        return Polynomial(self._centre_um - origin_um, self._radius_um, DEGREE, coefficients)

    def _terms_at(self, points_um: Points) -> tuple[Floats, Floats, Floats]:
        """The polynomial's terms, and their slopes in x and in y."""
        scaled = (points_um - self._centre_um) / self._radius_um
        x, y = (np.vander(axis, DEGREE + 1, increasing=True) for axis in scaled.T)
        i, j = POWERS.T
        return (
            x[:, i] * y[:, j],
            x[:, i - 1] * y[:, j] * (i / self._radius_um),
            x[:, i] * y[:, j - 1] * (j / self._radius_um),
        )

    def _record(self, chosen: Ints, offsets_um: Floats, found: Mask, weight: float = 1) -> None:
        stretch = 1 + np.choose(
            self._axis[chosen],
            [s[chosen] @ b for s, b in zip(self._slopes, self._bend.T, strict=True)],
        )
        self._seen_um[chosen] = self._bend_um(chosen) + stretch * offsets_um
        self._weights[chosen] = found * weight

    def _fit(self, tolerances_um: tuple[float, ...]) -> None:
        """Reweighted least squares: a cell taken for a line ends with almost no weight."""
        for axis in (0, 1):
            used = np.flatnonzero((self._axis == axis) & (self._weights > 0))
            terms, seen_um, weights = self._terms[used], self._seen_um[used], self._weights[used]
            for tolerance_um in tolerances_um:
                miss_um = np.abs(seen_um - terms @ self._bend[:, axis])
                error_um = max(LEAST_ERROR_UM, 1.5 * median(miss_um.tolist() or [0]))
                weighted = terms.T * (
                    weights / (error_um * (1 + (miss_um / tolerance_um) ** 2)) ** 2
                )
                self._covariance[axis] = np.linalg.inv(weighted @ terms + self._prior)
                self._bend[:, axis] = self._covariance[axis] @ (weighted @ seen_um)


def _segments(outline_um: Points) -> tuple[Ints, Ints, Ints, Points]:
    # The seed's pitch is rough and the lens stretches, so the view may hold more lines.
    low = np.floor(1.12 * outline_um.min(axis=0) / LINE_PITCH_UM).clip(-REACH_LINES, -1)
    high = np.ceil(1.12 * outline_um.max(axis=0) / LINE_PITCH_UM).clip(1, REACH_LINES)
    x, y = np.mgrid[low[0] : high[0] + 1, low[1] : high[1] + 1].reshape(2, -1).astype(int)
    if 2 * len(x) > PLENTY_SEGMENTS:
        kept = ((x + y) % 2 == 0) | (np.maximum(np.abs(x), np.abs(y)) <= 2)
        x, y = x[kept], y[kept]
    middles = np.r_[np.c_[x, y + 0.5], np.c_[x + 0.5, y]] * LINE_PITCH_UM
    return np.repeat([0, 1], len(x)), np.r_[x, y], np.r_[y, x], middles
