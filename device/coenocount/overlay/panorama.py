"""The photos of a load as one picture, for people to look at. Nothing is measured on it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from coenocount.arrays import Colour, Floats, Points
from coenocount.counting.records import Field
from coenocount.result import Count
from coenocount.vision.chamber import SQUARE_UM, SQUARES_PER_SIDE

MARGIN_UM = 45.0
SIDE_PX = 1800  # of a whole central area, where it leaves a cell about 8 pixels wide
MAX_PX_PER_UM = 4.0
GAP_PX = 16
UNSEEN_GREY = 228
_KNOT_STEP_PX = 16


@dataclass(frozen=True)
class Canvas:
    """The part of the chamber frame that is drawn."""

    origin_um: tuple[float, float]
    px_per_um: float
    size_px: tuple[int, int]  # width, height

    def to_px(self, points_um: Points) -> Points:
        points_px: Points = (points_um - self.origin_um) * self.px_per_um
        return points_px


def canvases_for(count: Count) -> list[Canvas]:
    """One for each group of overlapping photos. Groups lie far apart along the chamber's x axis."""
    boxes_um = np.array(sorted(square.box_um for square in count.squares))
    starts = 1 + np.flatnonzero(np.diff(boxes_um[:, 0]) > SQUARES_PER_SIDE * SQUARE_UM)
    groups_um = [group.reshape(-1, 2) for group in np.split(boxes_um, starts)]
    sizes_um = np.array([np.ptp(group, axis=0) for group in groups_um]) + 2 * MARGIN_UM
    scale = min(SIDE_PX / _columns(len(groups_um)) / sizes_um.max(), MAX_PX_PER_UM)
    return [
        Canvas(tuple(group.min(axis=0) - MARGIN_UM), scale, (round(width), round(height)))
        for group, (width, height) in zip(groups_um, sizes_um * scale, strict=True)
    ]


def stitch(count: Count, photos: Iterable[Colour], canvases: Sequence[Canvas]) -> list[Colour]:
    """Each pixel comes from the photo whose centre is nearest, so that vignettes meet evenly."""
    pictures = [np.full((*c.size_px[::-1], 3), UNSEEN_GREY, np.uint8) for c in canvases]
    nearest = [np.full(picture.shape[:2], np.inf, np.float32) for picture in pictures]
    for field, photo in zip(count.fields, photos, strict=True):
        for canvas, picture, nearest_px in zip(canvases, pictures, nearest, strict=True):
            _paint(field, photo, canvas, picture, nearest_px)
    return pictures


def side_by_side(pictures: Sequence[Colour]) -> Colour:
    """In reading order, with a white gap to show that they do not join."""
    height, width = np.max([picture.shape[:2] for picture in pictures], axis=0) + GAP_PX
    columns = _columns(len(pictures))
    rows = math.ceil(len(pictures) / columns)
    sheet = np.full((rows * height - GAP_PX, columns * width - GAP_PX, 3), 255, np.uint8)
    for index, picture in enumerate(pictures):
        top, left = index // columns * height, index % columns * width
        sheet[top : top + picture.shape[0], left : left + picture.shape[1]] = picture
    return sheet


def _columns(groups: int) -> int:
    return math.ceil(math.sqrt(groups))


def _paint(
    field: Field, photo: Colour, canvas: Canvas, picture: Colour, nearest_px: Floats
) -> None:
    view_px = canvas.to_px(np.array(field.view_um)).round().astype(np.int32)
    left, top = np.maximum(view_px.min(axis=0), 0)
    right, bottom = np.minimum(view_px.max(axis=0) + 1, canvas.size_px)
    if left >= right or top >= bottom:
        return
    part = np.s_[top:bottom, left:right]
    x_px, y_px = np.arange(left, right), np.arange(top, bottom)
    shown = np.zeros((len(y_px), len(x_px)), np.uint8)
    cv2.fillPoly(shown, [view_px], (1,), offset=(-int(left), -int(top)))
    x, y = (view_px.min(axis=0) + view_px.max(axis=0)) / 2
    distance_px = np.hypot(x_px - x, y_px[:, None] - y, dtype=np.float32)
    nearer = shown.view(bool) & (distance_px < nearest_px[part])
    np.copyto(nearest_px[part], distance_px, where=nearer)
    np.copyto(picture[part], _warp(field, photo, canvas, x_px, y_px), where=nearer[..., None])


def _warp(field: Field, photo: Colour, canvas: Canvas, x_px: Floats, y_px: Floats) -> Colour:
    # Averaged first, or noise would alias.
    shrink = min(1.0, max(field.um_per_px * canvas.px_per_um, 1 / min(photo.shape[:2])))
    photo = cv2.resize(photo, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    step = _KNOT_STEP_PX
    knots = (
        axis[0] + (np.arange(-1, math.ceil(len(axis) / step) + 1) + 0.5) * step - 0.5
        for axis in (x_px, y_px)
    )
    knots_um = np.stack(np.meshgrid(*knots), axis=-1) / canvas.px_per_um + canvas.origin_um
    source_px = (field.to_px(knots_um.reshape(-1, 2)) + 0.5) * shrink - 0.5
    fine = cv2.resize(source_px.reshape(knots_um.shape).astype(np.float32), None, fx=step, fy=step)
    map_x, map_y = cv2.split(fine[step : step + len(y_px), step : step + len(x_px)])
    return cv2.remap(photo, map_x, map_y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
