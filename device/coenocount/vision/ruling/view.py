"""A photo at several sizes, and the part of it that is lit."""

from dataclasses import dataclass
from itertools import product
from typing import Self

import cv2
import numpy as np

from coenocount.arrays import Floats, Grey, Mask, Points

THUMBNAIL_PX = 600
UNLIT_SHARE = 0.33  # of the bright parts' level; outside a field stop there is only stray light
OUTLINE_STEPS = 48
FLAT_PX = 6  # a corner this wide with one grey level is not part of a photo


@dataclass(frozen=True, eq=False)
class View:
    """Level n is the photo halved n times; the last is a thumbnail, of which `lit` is a mask."""

    levels: tuple[Grey, ...]
    lit: Mask
    outline_px: Points

    @classmethod
    def of(cls, grey: Grey) -> Self:
        levels = [grey]
        while max(levels[-1].shape) > THUMBNAIL_PX and min(levels[-1].shape) > 1:
            levels.append(halve(levels[-1]))
        hull = _lit_hull(_without_padding(levels[-1]))
        lit = cv2.fillConvexPoly(np.zeros_like(levels[-1]), hull, (1,))
        outline = from_level(hull.astype(float), len(levels) - 1)
        # A thumbnail pixel on the border stands for the photo's pixels right up to that border.
        outline = np.where(hull == 0, 0, outline)
        last = np.array(lit.shape[::-1]) - 1
        outline = np.where(hull == last, np.array(grey.shape[::-1]) - 1, outline)
        lit = cv2.erode(lit, np.ones((3, 3), np.uint8))  # the field stop's edge is soft
        return cls(tuple(levels), lit, _subdivide(outline))

    @property
    def centre_px(self) -> Floats:
        return np.asarray((self.outline_px.min(axis=0) + self.outline_px.max(axis=0)) / 2)

    @property
    def span_px(self) -> float:
        return float(np.ptp(self.outline_px, axis=0).max())

    @property
    def narrowest_px(self) -> float:
        return float(np.ptp(self.outline_px, axis=0).min())

    def level_for(self, step_px: float) -> int:
        """The smallest level whose pixels are no larger than `step_px`."""
        return int(np.clip(np.log2(step_px), 0, len(self.levels) - 1))

    def shows(self, x_px: Floats, y_px: Floats) -> Mask:
        """Which points of a two-dimensional array of them are lit."""
        x, y = (to_level(axis, len(self.levels) - 1).astype(np.float32) for axis in (x_px, y_px))
        return np.asarray(cv2.remap(self.lit, x, y, cv2.INTER_NEAREST)).view(bool)


def halve(image: Grey) -> Grey:
    height, width = (side // 2 for side in image.shape)
    return cv2.resize(
        image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA
    )


def to_level(px: Floats, level: int) -> Floats:
    return np.asarray((px + 0.5) / 2**level - 0.5)


def from_level(px: Floats, level: int) -> Floats:
    return np.asarray((px + 0.5) * 2**level - 0.5)


def _without_padding(thumbnail: Grey) -> Grey:
    """Black for the blank corners that an editor leaves round a turned or cropped photo."""
    cleared, (height, width) = thumbnail.copy(), thumbnail.shape
    for x, y in product((0, width - 1), (0, height - 1)):
        level = cleared[y, x]
        corner = cleared[max(y - FLAT_PX, 0) : y + FLAT_PX, max(x - FLAT_PX, 0) : x + FLAT_PX]
        if level and (corner == level).all():
            flooded = cleared.copy()
            cv2.floodFill(flooded, None, (x, y), (0,), (1,), (1,), cv2.FLOODFILL_FIXED_RANGE)
            # In a drawing, or an overexposed photo, the floor of the chamber is just as flat.
            if 2 * np.count_nonzero(flooded == level) < np.count_nonzero(flooded):
                cleared = cv2.erode(flooded, np.ones((3, 3), np.uint8))  # and its blended edge
    return cleared


def _lit_hull(thumbnail: Grey) -> Points:
    smooth = cv2.medianBlur(thumbnail, 5)
    # Opening removes bright lines and cells, which would pass for the level of the field.
    background = cv2.erode(smooth[::4, ::4], np.ones((5, 5), np.uint8))
    lit = (smooth >= UNLIT_SHARE * np.quantile(background, 0.95)).view(np.uint8)
    contours, _ = cv2.findContours(lit, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    areas = np.array([cv2.contourArea(contour) for contour in contours])
    # Dark lines or the rim of a bubble can cut the field into pieces.
    pieces = [c for c, area in zip(contours, areas, strict=True) if area >= 0.1 * areas.max()]
    return np.asarray(cv2.convexHull(np.concatenate(pieces)))[:, 0]


def _subdivide(corners: Points) -> Points:
    """More points along the sides, which a lens bends."""
    sides = np.roll(corners, -1, axis=0) - corners
    lengths = np.hypot(*sides.T)
    steps = 1 + (OUTLINE_STEPS * lengths / max(lengths.sum(), 1)).astype(int)
    side = np.repeat(np.arange(len(corners)), steps)
    along = (np.arange(len(side)) - (np.cumsum(steps) - steps)[side]) / steps[side]
    return np.asarray(corners[side] + along[:, None] * sides[side])
