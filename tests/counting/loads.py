"""Counts made by hand, without photos or a model."""

import numpy as np

from coenocount.counting.options import CountOptions
from coenocount.counting.records import CountedObject, CountedSquare, Field, PlaneMap
from coenocount.counting.rules import square_at
from coenocount.result import Count
from coenocount.vision.geometry import Box
from coenocount.vision.quality import Quality

BOXES_UM = [
    Box(200.0 * column, 200.0 * row, 200.0 * column + 200, 200.0 * row + 200)
    for row in range(5)
    for column in range(5)
]
GOOD_PHOTO = Quality(light=180.0, clipped=0.0, noise=0.01, line_blur_um=1.5)


def make_field(photo="upper.jpg", um_per_px=0.5, quality=GOOD_PHOTO, repeated=False):
    """A photo whose first pixel is 50 µm above and left of the first square."""
    view_um = ((-50.0, -50.0), (1050.0, -50.0), (1050.0, 1050.0), (-50.0, 1050.0))
    corners_um = np.array(view_um)
    corners_px = (corners_um + 50) / um_per_px
    maps = PlaneMap.fit(corners_um, corners_px, 1), PlaneMap.fit(corners_px, corners_um, 1)
    side_px = round(1100 / um_per_px)
    return Field(photo, (side_px, side_px), um_per_px, *maps, view_um, quality, repeated)


def make_object(x, y, cells=4, **changes):
    """A row of cells of 12 × 4 µm."""
    half_um = 2.0 * max(cells, 1)
    outline_um = (
        (x - half_um, y - 6),
        (x + half_um, y - 6),
        (x + half_um, y + 6),
        (x - half_um, y + 6),
    )
    values = {
        "field": 0,
        "centre_px": (2.0 * x + 100, 2.0 * y + 100),
        "centre_um": (float(x), float(y)),
        "square": square_at((x, y), BOXES_UM),
        "kind": "coenobium" if cells else "reject",
        "cells": cells,
        "coenobia": min(cells, 1),
        "label": str(cells or "debris"),
        "probability": 0.95,
        "outline_um": outline_um,
        "area_um2": 40.0 * max(cells, 1),
        "cell_width_um": 4.0,
        "cell_length_um": 12.0,
        "blur_um": 0.3,
    }
    return CountedObject(**values | changes)


def spread(cell_numbers, **changes):
    """Objects dealt to the squares in turn, so that they lie evenly."""
    return [
        make_object(BOXES_UM[k % 25].left + 20 + k % 160, BOXES_UM[k % 25].top + 90, n, **changes)
        for k, n in enumerate(cell_numbers)
    ]


def make_count(objects, *, fields=None, covered_um2=0.0, bubbles=(), drift_um=0.0, **options):
    squares = tuple(
        CountedSquare(
            *divmod(k, 5),
            box,
            field=0,
            centre_px=(2 * box.left + 300, 2 * box.top + 300),
            covered_um2=covered_um2,
            bubble=k in bubbles,
        )
        for k, box in enumerate(BOXES_UM)
    )
    return Count(
        fields=tuple(fields or [make_field()]),
        squares=squares,
        objects=tuple(objects),
        options=CountOptions(**options),
        profile="scenedesmus",
        model_version="by-hand",
        drift_um=drift_um,
    ).checked()
