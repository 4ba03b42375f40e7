"""What lies on each square, judged without the classifier, so that its misses show."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from coenocount.arrays import Floats, Mask
from coenocount.vision.bubbles import find_bubbles
from coenocount.vision.chamber import SQUARE_UM
from coenocount.vision.flatten import UM_PER_PX, FlatField
from coenocount.vision.found import Found
from coenocount.vision.geometry import Box
from coenocount.vision.hidden import probe_lines
from coenocount.vision.placement import Layout

_STEP_PX = 4
_STEP_UM = _STEP_PX * UM_PER_PX
_LEAST_ABSORBANCE = 0.06  # fainter than this is left over from lighting and lines
_CONTRAST_SAMPLE = 40  # objects in each photo
_BUBBLE_SHARE = 0.1  # of a square


@dataclass(frozen=True)
class Cover:
    covered_um2: float  # at least half as dark as the load's organisms
    bubble: bool
    hidden: float  # share of its lines that do not show in their place


def organism_contrast(flats: Sequence[FlatField], found: Sequence[Sequence[Found]]) -> float:
    """The absorbance of the organisms' darker parts, such as a clear cell's rim; 0 if none."""
    values = []
    for flat, objects in zip(flats, found, strict=True):
        organisms = [item for item in objects if item.cells]
        if sample := organisms[:: len(organisms) // _CONTRAST_SAMPLE + 1]:
            inside_um = np.vstack(
                [0.7 * o.outline_um + np.multiply(0.3, o.centre_um) for o in sample]
            )
            x, y = ((inside_um - flat.origin_um) / UM_PER_PX).round().astype(int).T
            height, width = flat.seen.shape
            values.append(flat.absorbance[y.clip(0, height - 1), x.clip(0, width - 1)])
    return round(float(np.quantile(np.abs(np.concatenate(values)), 0.75)), 3) if values else 0.0


def measure_cover(flats: Sequence[FlatField], layout: Layout, contrast: float) -> tuple[Cover, ...]:
    """One for each of the layout's squares, from all the photos that show a part of it."""
    level = max(_LEAST_ABSORBANCE, contrast / 2)
    pixels, pieces = np.zeros((3, len(layout.squares))), np.zeros((2, len(layout.squares)))
    for pose, flat in zip(layout.poses, flats, strict=True):
        coarse = _coarse(flat.absorbance)
        seen = flat.seen[1::_STEP_PX, 1::_STEP_PX]
        covered = (coarse > level) | (coarse < -2 * level)  # haloes are bright, but fainter
        masks = seen, covered, find_bubbles(coarse, seen, _STEP_UM)
        boxes_um = [pose.inverse().move_box(square.box_um) for square in layout.squares]
        pixels += np.transpose([_pixels_in(box_um, flat, masks) for box_um in boxes_um])
        pieces += np.sum(probe_lines(flat, boxes_um), axis=2)
    shares = np.vstack([sums[1:] / np.maximum(sums[0], 1) for sums in (pixels, pieces)])
    return tuple(
        Cover(round(covered * SQUARE_UM**2, 1), bubble > _BUBBLE_SHARE, round(hidden, 2))
        for covered, bubble, hidden in shares.T.tolist()
    )


def _coarse(absorbance: Floats) -> Floats:
    for _ in range(2):  # halving is much the fastest way to shrink
        absorbance = cv2.resize(absorbance, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return absorbance


def _pixels_in(box_um: Box, flat: FlatField, masks: Sequence[Mask]) -> list[int]:
    origin_um = flat.origin_um * 2
    left, top, right, bottom = (
        max(0, round((side - start) / _STEP_UM))
        for side, start in zip(box_um, origin_um, strict=True)
    )
    return [int(np.count_nonzero(mask[top:bottom, left:right])) for mask in masks]
