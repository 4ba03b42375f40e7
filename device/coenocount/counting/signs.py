"""Figures that show a count going wrong. `checks` holds them against `limits`."""

import math
from collections.abc import Sequence
from statistics import fmean, median

from coenocount.counting import limits
from coenocount.counting.load import Load
from coenocount.counting.records import CountedObject
from coenocount.vision.chamber import SQUARE_UM


def organisms(objects: Sequence[CountedObject]) -> list[CountedObject]:
    return [item for item in objects if item.cells]


def cell_width_um(objects: Sequence[CountedObject]) -> float | None:
    return _median([item.cell_width_um for item in organisms(objects) if item.cell_width_um])


def blur_um(objects: Sequence[CountedObject]) -> float | None:
    return _median([item.blur_um for item in organisms(objects) if item.cell_width_um])


def foreign_share(objects: Sequence[CountedObject]) -> float:
    return _share(sum(item.foreign for item in organisms(objects)), len(organisms(objects)))


def doubt_cells(objects: Sequence[CountedObject]) -> float:
    """The cells that the model itself expects to have missed or invented, among rejects too."""
    return sum(item.doubt_cells for item in objects)


def clumped_share(load: Load) -> float:
    """Of the cells, those that were estimated."""
    return sum(cells for cells, _ in load.tally.clumps) / max(load.cells, 1)


def organism_cover(load: Load) -> float:
    return sum(item.area_um2 for item in organisms(load.counted)) / _area_um2(load)


def cover(load: Load) -> float:
    """Share of the counted area under organisms or anything else as dark."""
    dark_um2 = sum(square.covered_um2 for square in load.counted_squares)
    return max(dark_um2 / _area_um2(load), organism_cover(load))


def unexplained_cover(load: Load) -> float:
    """Share of the counted area under things that were neither counted nor judged by a person."""
    judged_um2 = sum(item.area_um2 for item in load.counted if item.corrected and not item.cells)
    return cover(load) - organism_cover(load) - judged_um2 / _area_um2(load)


def hidden_share(load: Load) -> float:
    """A bubble hides lines too, but has its own flag."""
    return fmean(0 if square.bubble else square.hidden for square in load.counted_squares)


def touching_share(load: Load) -> float:
    return _share(sum(item.coenobia for item in load.counted if item.touching), load.coenobia)


def chance_of_touching(load: Load) -> float:
    """For convex shapes scattered at random, each excludes 2 area + perimeter² / 2π to another."""
    apart = [item for item in load.counted if item.kind == "coenobium" and item.outline_um]
    if not apart:
        return 0.0
    perimeter_um = fmean(_perimeter_um(item) for item in apart)
    excluded_um2 = 2 * fmean(item.area_um2 for item in apart) + perimeter_um**2 / (2 * math.pi)
    return 1 - math.exp(-load.coenobia * excluded_um2 / _area_um2(load))


def _perimeter_um(item: CountedObject) -> float:
    outline_um = item.outline_um
    return sum(map(math.dist, outline_um, outline_um[1:] + outline_um[:1]))


def _area_um2(load: Load) -> float:
    return len(load.counted_squares) * SQUARE_UM**2


def _median(values: list[float]) -> float | None:
    return median(values) if len(values) >= limits.MIN_OBJECTS else None


def _share(part: int, whole: int) -> float:
    return part / whole if part >= limits.MIN_OBJECTS else 0.0
