"""A scene's sheet with the maps that the finder should draw on it."""

from dataclasses import dataclass
from enum import Flag
from functools import cached_property

import cv2
import numpy as np

from coenocount.arrays import Floats, Ints, Mask
from coenocount.simulator import Cell
from coenocount.vision.flatten import UM_PER_PX
from coenocount.vision.objects.candidates import find_candidates
from coenocount.vision.objects.finder import CORE_SCALE
from coenocount.vision.objects.sheet import plan_packing
from coenocount_training.scenes import Scene

_THINNEST_CORE_PX = 0.8  # half width; a thinner core falls apart into single pixels
_DENSITY_REACH = 1.3  # in core radii


class Mark(Flag):
    BODY = 1
    BACKBONE = 2
    CORE = 4
    LITTER = 8
    FOREIGN = 16
    OWNED = 32
    CROWDED = 64  # where two organisms meet


@dataclass(frozen=True, eq=False)
class Lesson:
    absorbance: Floats  # float16, as thousands are held in memory
    lines: Floats
    contrast: float
    marks: Ints
    density: Floats
    objects: Ints  # uint8; equal only within one organism, or far apart

    @cached_property
    def aims(self) -> Ints:
        """Rows and columns of a sample of the pixels that lie in organisms or litter."""
        sparse = self.marks[::4, ::4]
        wanted = (sparse & (Mark.BODY | Mark.LITTER).value > 0) & (sparse & Mark.OWNED.value > 0)
        return (4 * np.argwhere(wanted)).astype(np.int16)


def make_lesson(scene: Scene) -> Lesson:
    kinds = np.array(["", *(thing.kind for thing in scene.load.things)])
    organism = np.isin(kinds, ("coenobium", "foreign"))
    bodies = np.where(organism, np.arange(len(kinds)), 0).astype(np.uint16)[scene.things]
    cores, backbones, density = _cells(scene)
    planes = {
        Mark.BODY: bodies > 0,
        Mark.BACKBONE: (backbones > 0) & ~_near_another(backbones, 3),
        Mark.CORE: (cores > 0) & ~_near_another(cores, 3),
        Mark.LITTER: (scene.things > 0) & (bodies == 0),
        Mark.FOREIGN: (kinds == "foreign")[scene.things],
        Mark.CROWDED: _near_another(bodies, 7),
    }
    marks = np.zeros(bodies.shape, np.uint8)
    for mark, plane in planes.items():
        marks |= plane.view(np.uint8) * np.uint8(mark.value)

    seen = scene.flat.seen
    packing = plan_packing(find_candidates(scene.flat))
    sheet = packing.sheet(scene.flat)
    return Lesson(
        sheet.absorbance.astype(np.float16),
        sheet.lines.astype(np.float16),
        sheet.contrast,
        packing.pack(marks * seen) | sheet.owned.view(np.uint8) * np.uint8(Mark.OWNED.value),
        packing.pack(density * seen).astype(np.float16),
        packing.pack(bodies).astype(np.uint8),
    )


def _cells(scene: Scene) -> tuple[Ints, Ints, Floats]:
    """Label images of the cores and of the backbones, and the density of cells."""
    pad = 40  # keeps the window of a cell at the edge inside the arrays
    shape = np.add(scene.flat.seen.shape, 2 * pad)
    cores, backbones = np.zeros((2, *shape), np.uint16)
    density = np.zeros(shape, np.float32)
    origin_um = np.subtract(scene.flat.origin_um, pad * UM_PER_PX)
    core_label = 0
    for label, thing in enumerate(scene.load.things, 1):
        points = []
        for cell in thing.cells:
            left, top, radii = _core_radii(cell, origin_um)
            window = np.s_[top : top + len(radii), left : left + len(radii)]
            if min(left, top) < 0 or density[window].shape != radii.shape:
                continue
            core_label += 1
            cores[window][radii <= 1] = core_label
            weights = np.maximum(1 - radii / _DENSITY_REACH**2, 0)
            density[window] += weights / weights.sum()
            points.append(np.argwhere(radii.T <= 1) + np.array([left, top]))
        if points:
            hull = cv2.convexHull(np.vstack(points).astype(np.int32))
            cv2.fillConvexPoly(backbones, hull, (label,))
    inside = np.s_[pad:-pad, pad:-pad]
    return cores[inside], backbones[inside], np.minimum(density[inside], 1)


def _core_radii(cell: Cell, origin_um: Floats) -> tuple[int, int, Floats]:
    """A window round the cell: its corner, and squared distances that are 1 on the core's edge."""
    x, y = ((cell.centre_um - origin_um) / UM_PER_PX).tolist()
    half_length, half_width = (
        max(CORE_SCALE * side / 2 / UM_PER_PX, _THINNEST_CORE_PX)
        for side in (cell.length_um, cell.width_um)
    )
    reach = int(_DENSITY_REACH * max(half_length, half_width)) + 1
    left, top = round(x) - reach, round(y) - reach
    steps = np.arange(2 * reach + 1)
    places = ((steps + left - x) + 1j * (steps[:, None] + top - y)) * np.exp(-1j * cell.angle)
    return left, top, (places.real / half_length) ** 2 + (places.imag / half_width) ** 2


def _near_another(labels: Ints, window_px: int) -> Mask:
    """Where two different labels lie within the window."""
    kernel = np.ones((window_px, window_px), np.uint8)
    labels = np.ascontiguousarray(labels)
    lowest = cv2.erode(labels - np.uint16(1), kernel)  # the background wraps round to the highest
    near: Mask = cv2.dilate(labels, kernel).astype(int) > lowest.astype(int) + 1
    return near
