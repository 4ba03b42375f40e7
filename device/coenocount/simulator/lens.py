"""Which point of the chamber each pixel sees."""

import math
from dataclasses import dataclass

import numpy as np

from coenocount.arrays import Floats
from coenocount.simulator.optics import Optics
from coenocount.vision.chamber import SQUARE_UM, SQUARES_PER_SIDE
from coenocount.vision.geometry import Box, Polynomial, Ruling

CENTRAL_UM = SQUARE_UM * SQUARES_PER_SIDE


@dataclass(frozen=True)
class Lens:
    optics: Optics
    centre_um: tuple[float, float]
    size_px: tuple[int, int]

    def from_axis(self, x_px: Floats, y_px: Floats) -> tuple[Floats, Floats]:
        """Offsets from the middle of the photo, in half diagonals."""
        width, height = self.size_px
        half = math.hypot(width, height) / 2
        return (x_px - (width - 1) / 2) / half, (y_px - (height - 1) / 2) / half

    def to_um(self, x_px: Floats, y_px: Floats) -> tuple[Floats, Floats]:
        x, y = self.from_axis(x_px, y_px)
        scale = math.hypot(*self.size_px) / 2 * self.optics.um_per_px
        turn, bulge = math.radians(self.optics.rotation_deg), self.optics.distortion
        cos, sin = scale * math.cos(turn), scale * math.sin(turn)
        stretch = (1 + bulge * x**2) + bulge * y**2
        return (
            (cos * x - sin * y) * stretch + float(self.centre_um[0]),
            (sin * x + cos * y) * stretch + float(self.centre_um[1]),
        )

    def ruling(self) -> Ruling:
        """What a perfect ruling finder would report, in the chamber frame."""
        x, y = np.meshgrid(*(np.linspace(0, side - 1, 9) for side in self.size_px))
        grid_px, grid_um = np.stack([x, y], -1), np.stack(self.to_um(x, y), -1)
        view_um = np.vstack(
            [grid_um[0, :-1], grid_um[:-1, -1], grid_um[-1, :0:-1], grid_um[:0:-1, 0]]
        )
        low, high = view_um.min(axis=0), view_um.max(axis=0)
        squares = np.r_[np.floor(low / SQUARE_UM), np.ceil(high / SQUARE_UM)]
        across_um = np.linalg.norm(np.diff(grid_um, axis=1), axis=2).mean()
        left, top, right, bottom = np.r_[low < 0, high > CENTRAL_UM].tolist()
        points_px, points_um = grid_px.reshape(-1, 2), grid_um.reshape(-1, 2)
        return Ruling(
            to_px=Polynomial.fit(points_um, points_px, 5),
            to_um=Polynomial.fit(points_px, points_um, 3),
            um_per_px=float(across_um / x[0, 1]),
            view_um=view_um,
            central_um=Box(*(squares.clip(0, SQUARES_PER_SIDE) * SQUARE_UM).tolist()),
            is_edge=(left, top, right, bottom),
        )
