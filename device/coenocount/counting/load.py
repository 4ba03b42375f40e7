"""What was seen in one load, and the sums that follow from it."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from coenocount.counting.intervals import Estimate
from coenocount.counting.options import CountOptions
from coenocount.counting.records import CountedObject, CountedSquare, Field
from coenocount.counting.rules import Point
from coenocount.counting.tally import Tally, excess_dispersion, largest_coenobium, squares_volume_ml

_GROUP_SHARE = 0.45  # a group of touching organisms has a little over two members


def tally_of(objects: Sequence[CountedObject], volume_ml: float) -> Tally:
    return Tally(
        by_cells=dict(Counter(item.cells for item in objects if item.kind == "coenobium")),
        volume_ml=volume_ml,
        clumps=tuple((item.cells, item.coenobia) for item in objects if item.kind == "clump"),
    )


@dataclass(frozen=True)
class Load:
    fields: tuple[Field, ...]  # in the order in which the photos were given
    squares: tuple[CountedSquare, ...]  # every whole square, excluded ones too
    objects: tuple[CountedObject, ...]  # rejects and those outside the squares too
    options: CountOptions
    profile: str
    model_version: str
    drift_um: float = 0.0  # median movement of objects between photos
    contrast: float = 0.0  # absorbance of the organisms; 0 where none was found

    def field_at(self, point_um: Point) -> int:
        """The photo that shows this point furthest from its border."""
        views_um = (np.array(field.view_um, np.float32) for field in self.fields)
        return int(np.argmax([cv2.pointPolygonTest(view, point_um, True) for view in views_um]))

    def is_counted(self, item: CountedObject) -> bool:
        """Whether it lies in a square that counts. A reject may, and adds nothing."""
        return item.square is not None and not self.squares[item.square].excluded

    @cached_property
    def counted(self) -> tuple[CountedObject, ...]:
        return tuple(filter(self.is_counted, self.objects))

    @cached_property
    def counted_squares(self) -> tuple[CountedSquare, ...]:
        return tuple(square for square in self.squares if not square.excluded)

    @cached_property
    def square_totals(self) -> tuple[tuple[int, int], ...]:
        """Cells and coenobia in each of `squares`."""
        cells, coenobia = Counter[int | None](), Counter[int | None]()
        for item in self.objects:
            cells[item.square] += item.cells
            coenobia[item.square] += item.coenobia
        return tuple((cells[index], coenobia[index]) for index in range(len(self.squares)))

    @cached_property
    def tally(self) -> Tally:
        # Organisms that stick together arrive as one unit, so here they count as one.
        units = defaultdict[int | None, float](float)
        for item in self.counted:
            if item.cells:
                units[item.square] += _GROUP_SHARE if item.touching and item.kind != "clump" else 1
        per_square = [units[k] for k, square in enumerate(self.squares) if not square.excluded]
        return replace(
            tally_of(self.counted, squares_volume_ml(len(per_square), self.options.depth_um)),
            dilution=self.options.dilution,
            largest=largest_coenobium(self.profile),
            dispersion=excess_dispersion(per_square),
        )

    @property
    def cells(self) -> int:
        return self.tally.cells

    @property
    def coenobia(self) -> int:
        return self.tally.coenobia

    @property
    def by_class(self) -> dict[str, int]:
        return self.tally.by_class

    @property
    def cells_per_ml(self) -> Estimate:
        return self.tally.cells_per_ml

    @property
    def volume_ml(self) -> float:
        return self.tally.volume_ml

    @property
    def dilution(self) -> float:
        return self.options.dilution

    @property
    def biovolume_um3_per_ml(self) -> float | None:
        """An estimate: each cell is a spheroid, and those without sizes are of the mean volume."""
        sized = [o for o in self.counted if o.cells and o.cell_width_um and o.cell_length_um]
        if not sized:
            return None
        total_um3 = (
            math.pi / 6 * sum(o.cells * o.cell_width_um**2 * o.cell_length_um for o in sized)
        )
        return total_um3 / sum(o.cells for o in sized) * self.cells / self.tally.sample_ml
