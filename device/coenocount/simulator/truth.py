"""The right answers for a load."""

from collections import Counter
from dataclasses import dataclass

import cv2
import numpy as np

from coenocount.arrays import Ints, Points
from coenocount.simulator.lens import CENTRAL_UM
from coenocount.simulator.load import Load
from coenocount.simulator.paint import SUBPIXEL_BITS, fixed_point
from coenocount.simulator.things import Cell, Thing

_FILL_SPILL_PX = 0.45  # OpenCV also fills the pixels that an outline only passes through


@dataclass(frozen=True, eq=False)
class Truth:
    counted: tuple[Thing, ...]

    @property
    def coenobia(self) -> int:
        return len(self.counted)

    @property
    def cells(self) -> int:
        return sum(len(thing.cells) for thing in self.counted)

    @property
    def by_cells(self) -> Counter[int]:
        """The number of coenobia that have each number of cells."""
        return Counter(len(thing.cells) for thing in self.counted)


def truth_in(
    load: Load, box_um: tuple[float, float, float, float] = (0, 0, CENTRAL_UM, CENTRAL_UM)
) -> Truth:
    """The coenobia whose centroids lie in a half-open box: by default, the central area."""
    left, top, right, bottom = box_um
    coenobia = (thing for thing in load.things if thing.kind == "coenobium")
    return Truth(
        tuple(
            c for c in coenobia if left <= c.centre_um[0] < right and top <= c.centre_um[1] < bottom
        )
    )


def truth_labels(
    load: Load, origin_um: tuple[float, float] | Points, shape: tuple[int, ...], um_per_px: float
) -> tuple[Ints, Ints]:
    """Label images of things and of cells. Pixel (x, y) is `origin_um + um_per_px * (x, y)`.

    `shape` is height, width. 0 is the background. Thing label k is `load.things[k - 1]`; cell
    labels number the cells of all things in that order, from 1. Organisms lie over dirt.
    """
    things, cells = np.zeros((2, *shape), np.int32)

    def to_px(points_um: Points) -> Ints:
        return fixed_point((points_um - origin_um) / um_per_px)

    def fill(image: Ints, cell: Cell, label: int) -> None:
        outline = to_px(cell.outline_um(_FILL_SPILL_PX * um_per_px))
        cv2.fillPoly(image, [outline], label, shift=SUBPIXEL_BITS)

    for label, thing in sorted(enumerate(load.things, 1), key=lambda pair: bool(pair[1].cells)):
        for part in thing.body:
            fill(things, part, label)
        for stroke in () if thing.body else thing.strokes:
            width_px = max(round(stroke.width_um / um_per_px), 1)
            path = [to_px(stroke.points_um)]
            cv2.polylines(things, path, False, label, width_px, shift=SUBPIXEL_BITS)
    for label, cell in enumerate((cell for thing in load.things for cell in thing.cells), 1):
        fill(cells, cell, label)
    return things, cells
