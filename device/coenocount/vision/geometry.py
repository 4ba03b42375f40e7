"""Where a photo lies on the ruling.

A photo's ruling frame is in micrometres. Its origin is a crossing of two middle lines, and its x
axis is the line direction nearest to the photo's own, so squares span whole multiples of 200.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from coenocount.arrays import Floats, Points


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True, eq=False)
class Polynomial:
    """A smooth map of the plane."""

    centre: Floats
    scale: float
    degree: int
    coefficients: Floats

    @classmethod
    def fit(cls, source: Points, target: Points, degree: int) -> Self:
        centre, scale = source.mean(axis=0), float(np.ptp(source, axis=0).max()) / 2
        terms = _terms((source - centre) / scale, degree)
        return cls(centre, scale, degree, np.linalg.lstsq(terms, target, rcond=None)[0])

    def __call__(self, points: Points) -> Points:
        return _terms((points - self.centre) / self.scale, self.degree) @ self.coefficients


def _terms(points: Points, degree: int) -> Floats:
    x, y = (np.vander(axis, degree + 1, increasing=True) for axis in points.T)
    return np.stack(
        [x[:, i] * y[:, j] for i in range(degree + 1) for j in range(degree + 1 - i)], 1
    )


@dataclass(frozen=True, eq=False)
class Ruling:
    """The central area as one photo shows it."""

    to_px: Polynomial
    to_um: Polynomial
    um_per_px: float
    view_um: Points  # outline of the lit field, in order round it
    central_um: Box  # the central squares that are in view, whole or in part
    is_edge: tuple[bool, bool, bool, bool]  # which sides of that box end the central area
