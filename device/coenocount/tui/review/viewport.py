"""A square of the chamber under a movable, zoomable window. Pure."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from coenocount.arrays import Colour, Points
from coenocount.counting.rules import Point
from coenocount.overlay.panorama import Canvas
from coenocount.result import Count
from coenocount.vision.chamber import SQUARE_UM
from coenocount.vision.geometry import Box

MARGIN_UM = 15.0
SIDE_UM = SQUARE_UM + 2 * MARGIN_UM
SOURCE_PX = 560
ZOOMS = (1, 2, 4, 8)
REACH_UM = 2.0  # a cursor this near an outline means that object
ADDED_RADIUS_UM = 6.0
COUNTED, REJECTED, CURSOR, EDGE = (255, 205, 150), (40, 40, 220), (150, 0, 170), (110, 90, 60)
BEYOND = (40, 40, 40)


def object_at(count: Count, point_um: Point) -> int | None:
    """The object that the point lies deepest in."""
    depths_um = {
        index: cv2.pointPolygonTest(np.array(item.outline_um, np.float32), point_um, True)
        if item.outline_um
        else ADDED_RADIUS_UM - float(np.hypot(*np.subtract(item.centre_um, point_um)))
        for index, item in enumerate(count.objects)
        if abs(item.centre_um[0] - point_um[0]) + abs(item.centre_um[1] - point_um[1]) < SQUARE_UM
    }
    deepest = max(depths_um, key=depths_um.__getitem__, default=None)
    return deepest if deepest is not None and depths_um[deepest] >= -REACH_UM else None


@dataclass(frozen=True)
class Viewport:
    box_um: Box
    cursor_um: Point
    centre_um: Point
    zoom: int = 1

    @classmethod
    def over(cls, box_um: Box, zoom: int = 1) -> Self:
        centre_um = ((box_um.left + box_um.right) / 2, (box_um.top + box_um.bottom) / 2)
        return cls(box_um, centre_um, centre_um, zoom)

    def canvas(self, width: int, height: int) -> Canvas:
        """The window stays on the square, and centres it where there is room to spare."""
        px_per_um = self.zoom * min(width, height) / SIDE_UM
        half_um = np.array([width, height]) / px_per_um / 2
        middle_um = np.reshape(self.box_um, (2, 2)).mean(axis=0)
        play_um = np.maximum(SIDE_UM / 2 - half_um, 0)
        centre_um = np.clip(self.centre_um, middle_um - play_um, middle_um + play_um)
        return Canvas(tuple(centre_um - half_um), px_per_um, (width, height))

    def pointing_at(self, point_um: Points, width: int, height: int) -> Self:
        """The window jumps only when the cursor nears its edge."""
        low_um, high_um = np.reshape(self.box_um, (2, 2))
        point_um = np.clip(point_um, low_um + 0.01, high_um - 0.01)
        share = self.canvas(width, height).to_px(point_um) / (width, height)
        centre_um = np.where(np.abs(share - 0.5) > 0.42, point_um, self.centre_um)
        return replace(
            self, cursor_um=tuple(point_um.tolist()), centre_um=tuple(centre_um.tolist())
        )

    def zoomed(self, steps: int) -> Self:
        zoom = ZOOMS[min(max(ZOOMS.index(self.zoom) + steps, 0), len(ZOOMS) - 1)]
        return replace(self, zoom=zoom, centre_um=self.cursor_um)


def paint_square(source: Colour, box_um: Box, canvas: Canvas, count: Count | None) -> Colour:
    """Given the count, it pales what was counted, so that a missed coenobium stands out dark."""
    corner_px = canvas.to_px(np.array(box_um[:2]) - MARGIN_UM + SIDE_UM / SOURCE_PX / 2)
    scale = canvas.px_per_um * SIDE_UM / SOURCE_PX
    if scale < 1:
        source = cv2.GaussianBlur(source, (0, 0), 0.4 / scale)
    move = np.c_[np.eye(2) * scale, corner_px]
    pixels = cv2.warpAffine(source, move, canvas.size_px, borderValue=BEYOND)
    if count is not None:
        _mark_objects(pixels, box_um, canvas, count)
    top_left, bottom_right = canvas.to_px(np.reshape(box_um, (2, 2))).round().astype(int).tolist()
    cv2.rectangle(pixels, top_left, bottom_right, EDGE)
    return pixels


def with_cursor(pixels: Colour, canvas: Canvas, cursor_um: Point) -> Colour:
    """Open in the middle, so that it hides nothing of what it points at."""
    pixels, centre = pixels.copy(), canvas.to_px(np.array(cursor_um)).round().astype(int)
    gap = max(min(canvas.size_px) // 50, 2)
    for way in np.array([[1, 0], [-1, 0], [0, 1], [0, -1]]):
        ends = (centre + gap * way).tolist(), (centre + (2 * gap - 1) * way).tolist()
        cv2.line(pixels, *ends, CURSOR, 1 + gap // 6)
    return pixels


def _mark_objects(pixels: Colour, box_um: Box, canvas: Canvas, count: Count) -> None:
    middle_x, middle_y = np.reshape(box_um, (2, 2)).mean(axis=0).tolist()
    tinted = pixels.copy()
    for item in count.objects:
        x, y = item.centre_um
        if max(abs(x - middle_x), abs(y - middle_y)) > SIDE_UM / 2:
            continue
        centre = canvas.to_px(np.array(item.centre_um)).round().astype(int).tolist()
        if not item.cells:
            size = round(4 * canvas.px_per_um)
            for layer in (pixels, tinted) if item.outline_um else ():
                cv2.drawMarker(layer, centre, REJECTED, cv2.MARKER_TILTED_CROSS, size)
        elif item.outline_um:
            outline = [canvas.to_px(np.array(item.outline_um)).round().astype(np.int32)]
            cv2.fillPoly(tinted, outline, COUNTED)
            cv2.polylines(tinted, outline, True, COUNTED, max(round(2 * canvas.px_per_um), 1))
        else:
            cv2.circle(tinted, centre, round(ADDED_RADIUS_UM * canvas.px_per_um), COUNTED, -1)
    cv2.addWeighted(pixels, 0.35, tinted, 0.65, 0, pixels)
