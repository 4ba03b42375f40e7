"""Which part of the central area a frame shows, and the views that cover all of it. Pure.

Positions are micrometres from the central area's upper left corner, as the photos show it.
"""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from coenocount.arrays import Points
from coenocount.errors import Refusal
from coenocount.rig.records import View
from coenocount.vision.chamber import SQUARE_UM, SQUARES_PER_SIDE
from coenocount.vision.geometry import Box, Ruling
from coenocount.vision.placement import MAX_PHOTOS

AREA_UM = SQUARE_UM * SQUARES_PER_SIDE
MARGIN_UM = 60.0  # beyond the central area, to show that the ruling ends there
OVERLAP_UM = 140.0  # wide enough to hold objects that confirm the placement
LEEWAY_UM = 25.0  # how far inside its planned box a view may end
_WAYS = (("left", "right"), ("up", "down"))


@dataclass(frozen=True, eq=False)
class Sight:
    """What one frame shows. The ruling repeats, so only an edge in view tells where that is."""

    um_per_px: float
    outline_um: Points  # of the lit field, about its own centre
    centre_um: tuple[float | None, float | None]  # None along an axis that shows no edge
    whole_squares: int
    squares: tuple[tuple[int, int], ...]  # their rows and columns, 0 to 4; empty if not known


class Guidance(NamedTuple):
    on_target: bool | None  # None where no edge is in view to tell by
    hint: str


def read_sight(ruling: Ruling) -> Sight:
    box, (left, top, right, bottom) = ruling.central_um, ruling.is_edge
    x0 = box.left if left else box.right - AREA_UM if right else None
    y0 = box.top if top else box.bottom - AREA_UM if bottom else None
    whole = [
        (x, y)
        for y in np.arange(box.top, box.bottom - 1, SQUARE_UM).tolist()
        for x in np.arange(box.left, box.right - 1, SQUARE_UM).tolist()
        if _holds(ruling.view_um, Box(x, y, x + SQUARE_UM, y + SQUARE_UM))
    ]
    squares: tuple[tuple[int, int], ...] = ()
    if x0 is not None and y0 is not None:
        squares = tuple(
            (round((y - y0) / SQUARE_UM), round((x - x0) / SQUARE_UM)) for x, y in whole
        )
    centre = (ruling.view_um.min(axis=0) + ruling.view_um.max(axis=0)) / 2
    centre_um = (
        None if x0 is None else float(centre[0] - x0),
        None if y0 is None else float(centre[1] - y0),
    )
    return Sight(ruling.um_per_px, ruling.view_um - centre, centre_um, len(whole), squares)


def plan_views(outline_um: Points) -> tuple[View, ...]:
    """The fewest views that cover the central area with this field, each next to the last."""
    grids = product(range(1, MAX_PHOTOS + 1), repeat=2)
    for columns, rows in sorted(grids, key=lambda grid: (grid[0] * grid[1], max(grid), grid[0])):
        half_x, half_y = _side_um(columns) / 2, _side_um(rows) / 2
        fits = _holds(outline_um, Box(-half_x, -half_y, half_x, half_y))
        if fits and columns * rows <= MAX_PHOTOS:
            return grid_views(columns, rows)
    raise Refusal(
        "field-too-small",
        f"The camera sees only {describe_field(outline_um)}, so the central area would take "
        f"more than {MAX_PHOTOS} photos. Use a weaker objective or a 0.5× camera adapter.",
    )


def describe_field(outline_um: Points) -> str:
    short_um, long_um = sorted(cv2.minAreaRect(outline_um.astype(np.float32))[1])
    return f"{long_um:.0f} × {short_um:.0f} µm"


def grid_views(columns: int, rows: int) -> tuple[View, ...]:
    width_um, height_um = _side_um(columns), _side_um(rows)
    views: list[View] = []
    for row in range(rows):
        for column in range(columns)[:: -1 if row % 2 else 1]:
            left = column * (width_um - OVERLAP_UM) - MARGIN_UM
            top = row * (height_um - OVERLAP_UM) - MARGIN_UM
            box = Box(left, top, left + width_um, top + height_um)
            name = _name(row, rows, column, columns)
            views.append(View(len(views), name, _instruction(box, views[-1:]), box))
    return tuple(views)


def guide(sight: Sight, view: View) -> Guidance:
    """How to bring the frame to a view."""
    moves, offset_um, certain = [], [0.0, 0.0], True
    for axis, (back, forth) in enumerate(_WAYS):
        at_um = sight.centre_um[axis]
        if at_um is not None:
            offset_um[axis] = view.centre_um[axis] - at_um
        elif view.box_um[axis] < 0:
            moves.append(f"{back} to the edge of the central area")
        elif view.box_um[axis + 2] > AREA_UM:
            moves.append(f"{forth} to the edge of the central area")
        else:
            certain = False
    left, top, right, bottom = view.box_um
    half_x, half_y = (right - left) / 2 - LEEWAY_UM, (bottom - top) / 2 - LEEWAY_UM
    if not _holds(sight.outline_um - offset_um, Box(-half_x, -half_y, half_x, half_y)):
        moves += _describe(offset_um)
    if moves:
        return Guidance(False, f"Move the view {' and '.join(moves)}.")
    if not certain:
        return Guidance(None, "No edge is in view to check the position by.")
    return Guidance(True, "In position.")


def _side_um(views: int) -> float:
    return (AREA_UM + 2 * MARGIN_UM + (views - 1) * OVERLAP_UM) / views


def _holds(outline_um: Points, box: Box) -> bool:
    outline = outline_um.astype(np.float32)
    corners = product((box.left, box.right), (box.top, box.bottom))
    return all(cv2.pointPolygonTest(outline, corner, False) >= 0 for corner in corners)


def _name(row: int, rows: int, column: int, columns: int) -> str:
    if max(rows, columns) > 2:
        return f"row-{row + 1}-column-{column + 1}"
    parts = [("upper", "lower")[row]] * (rows - 1) + [("left", "right")[column]] * (columns - 1)
    return "-".join(parts) or "whole"


def _describe(offset_um: list[float]) -> list[str]:
    least_um = max(max(map(abs, offset_um)) / 4, 10.0)
    return [
        f"{ways[um > 0]} by {abs(um) / SQUARE_UM:.1f} squares"
        for ways, um in zip(_WAYS, offset_um, strict=True)
        if abs(um) >= least_um
    ]


def _instruction(box: Box, before: list[View]) -> str:
    reached = (box.top < 0, box.bottom > AREA_UM, box.left < 0, box.right > AREA_UM)
    edges = [e for e, seen in zip(("top", "bottom", "left", "right"), reached, strict=True) if seen]
    steps = []
    for last in before:
        (way,) = _describe([box.left - last.box_um[0], box.top - last.box_um[1]])
        steps.append(f"Move the view {way}.")
    if len(edges) > 1:
        steps.append(f"Show the central area's {', '.join(edges[:-1])} and {edges[-1]} edges.")
    elif edges:
        steps.append(f"Show the central area's {edges[0]} edge.")
    return " ".join(steps)
