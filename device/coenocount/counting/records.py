"""The parts of a count. Micrometres are in the chamber frame, which all photos of a load share."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from coenocount.arrays import Points
from coenocount.counting.rules import Point
from coenocount.vision.found import Kind
from coenocount.vision.geometry import Box, Polynomial
from coenocount.vision.quality import Quality


@dataclass(frozen=True)
class PlaneMap:
    """A `Polynomial` in plain numbers, so that it can be compared and saved."""

    centre: Point
    scale: float
    degree: int
    coefficients: tuple[Point, ...]

    @classmethod
    def fit(cls, source: Points, target: Points, degree: int) -> Self:
        fitted = Polynomial.fit(source, target, degree)
        coefficients = tuple(map(tuple, fitted.coefficients.tolist()))
        return cls(tuple(fitted.centre.tolist()), fitted.scale, degree, coefficients)

    def __call__(self, points: Points) -> Points:
        centre, coefficients = np.array(self.centre), np.array(self.coefficients)
        return Polynomial(centre, self.scale, self.degree, coefficients)(points)


@dataclass(frozen=True)
class Field:
    """One photo. Pixels are x, y at full size after EXIF rotation."""

    photo: str
    size_px: tuple[int, int]  # width, height
    um_per_px: float
    to_px: PlaneMap  # from the chamber frame
    to_chamber: PlaneMap  # from pixels
    view_um: tuple[Point, ...]  # convex outline of what it shows
    quality: Quality
    repeated: bool = False  # it shows the same view as another photo


@dataclass(frozen=True)
class CountedSquare:
    """A whole group square."""

    row: int  # place in the 5×5 tally, from 0
    column: int
    box_um: Box
    field: int  # the photo that shows its centre best
    centre_px: Point
    covered_um2: float = 0.0  # area that differs from the empty chamber, whatever lies there
    bubble: bool = False
    hidden: float = 0.0  # share of its lines that do not show in their place
    excluded: bool = False  # by a person; its objects and its volume leave the count


@dataclass(frozen=True)
class CountedObject:
    """One physical object. One that a person added has no outline and no sizes."""

    field: int
    centre_px: Point
    centre_um: Point
    square: int | None  # index in `Count.squares` under the count's rule
    kind: Kind
    cells: int
    coenobia: int
    label: str
    probability: float = 1.0
    doubt_cells: float = 0.0  # by how many cells its class is expected to be wrong
    outline_um: tuple[Point, ...] = ()
    area_um2: float = 0.0
    cell_width_um: float = 0.0
    cell_length_um: float = 0.0
    blur_um: float = 0.0
    touching: bool = False
    foreign: bool = False
    corrected: bool = False  # a person set its class, or added it
