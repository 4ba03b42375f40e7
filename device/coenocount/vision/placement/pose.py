"""The maps between ruling frames. They all keep the ruling, so they are exact."""

from dataclasses import dataclass

import numpy as np

from coenocount.arrays import Points
from coenocount.vision.chamber import SQUARE_UM
from coenocount.vision.geometry import Box

_QUARTER_TURNS = tuple(np.linalg.matrix_power(np.array([[0, 1], [-1, 0]]), k) for k in range(4))


@dataclass(frozen=True, order=True)
class Pose:
    """Quarter turns about the origin (clockwise on screen), then a shift in whole squares."""

    turns: int = 0
    columns: int = 0
    rows: int = 0

    def __call__(self, points_um: Points) -> Points:
        shift_um = SQUARE_UM * np.array([self.columns, self.rows])
        moved: Points = points_um @ _QUARTER_TURNS[self.turns] + shift_um
        return moved

    def after(self, first: "Pose") -> "Pose":
        """The one pose that does `first` and then this."""
        columns, rows = first.columns, first.rows
        for _ in range(self.turns):
            columns, rows = -rows, columns
        return Pose((self.turns + first.turns) % 4, columns + self.columns, rows + self.rows)

    def inverse(self) -> "Pose":
        return Pose(-self.turns % 4).after(Pose(0, -self.columns, -self.rows))

    def move_box(self, box_um: Box) -> Box:
        (x0, y0), (x1, y1) = self(np.reshape(box_um, (2, 2))).tolist()
        return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))

    def move_square(self, column: int, row: int) -> tuple[int, int]:
        """Squares are named by their top left corner, and a turn makes that another corner."""
        for _ in range(self.turns):
            column, row = -row - 1, column
        return column + self.columns, row + self.rows
