"""Squares, classes and rejects, drawn on a stitched picture."""

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageDraw

from coenocount.arrays import Colour, Points
from coenocount.counting.records import CountedObject, CountedSquare
from coenocount.overlay.panorama import Canvas
from coenocount.overlay.style import COLOURS, FAINT_INK, INK, PAPER, font
from coenocount.result import Count

CLEARANCE_UM = 2.2  # between an object and its mark, so that its edge stays visible
POINT_RADIUS_UM = 6.0  # of an object that a person added
FIELD_LEVEL = 218
BADGE_INSET = 0.11  # of a square's side
BADGE_ROOM_UM = 26.0
_SUBPIXEL_BITS = 4


def marked(stitched: Colour, count: Count, canvas: Canvas) -> Colour:
    """Takes blue first, as photos are read, and gives red first, as Pillow writes."""
    pixels = _lightened(cv2.cvtColor(stitched, cv2.COLOR_BGR2RGB))
    _mark_squares(pixels, count, canvas)
    _mark_objects(pixels, count, canvas)
    picture = Image.fromarray(pixels)
    draw = ImageDraw.Draw(picture, "RGBA")
    _number_squares(draw, count, canvas)
    _number_objects(draw, count, canvas)
    return np.asarray(picture)


def _lightened(pixels: Colour) -> Colour:
    """Marks need a light field, whatever the exposure. Black and white stay where they are."""
    level = np.clip(np.median(pixels[::8, ::8]), 1, FIELD_LEVEL)
    curve = np.interp(np.arange(256), [0, level, 255], [0, FIELD_LEVEL, 255])
    return cv2.LUT(pixels, curve.round().astype(np.uint8))


def _mark_squares(pixels: Colour, count: Count, canvas: Canvas) -> None:
    """What is not counted is veiled, so that the counted area reads at a glance."""
    veiled = np.ones(pixels.shape[:2], bool)
    corners_px = [canvas.to_px(np.reshape(s.box_um, (2, 2))) for s in count.counted_squares]
    boxes_px = [corners.round().astype(int).ravel().tolist() for corners in corners_px]
    for left, top, right, bottom in boxes_px:
        veiled[max(top, 0) : max(bottom, 0), max(left, 0) : max(right, 0)] = False
    pixels[veiled] = pixels[veiled] // 2 + 124
    for left, top, right, bottom in boxes_px:
        cv2.rectangle(pixels, (left, top), (right, bottom), ImageColor.getrgb(FAINT_INK), 1)


def _class_of(count: Count, item: CountedObject) -> str:
    if not count.is_counted(item):
        return "outside"
    if item.kind == "coenobium":
        return str(item.cells) if str(item.cells) in COLOURS else "other"
    return "unresolved" if item.kind == "clump" else "reject"


def _ring_px(item: CountedObject, canvas: Canvas) -> Points:
    """The object's convex hull, grown by the clearance."""
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    radius_um = CLEARANCE_UM if item.outline_um else POINT_RADIUS_UM
    circle_um = radius_um * np.c_[np.cos(angles), np.sin(angles)]
    grown_um = np.array(item.outline_um or [item.centre_um])[:, None] + circle_um
    return cv2.convexHull(canvas.to_px(grown_um.reshape(-1, 2)).astype(np.float32)).reshape(-1, 2)


def _mark_objects(pixels: Colour, count: Count, canvas: Canvas) -> None:
    for item in count.objects:
        name = _class_of(count, item)
        if item.cells:
            strokes = [_ring_px(item, canvas)]
        elif name == "reject":
            centre_px = canvas.to_px(np.array(item.centre_um))
            strokes = [centre_px + np.array([[-5, -rise], [5, rise]]) for rise in (5, -5)]
        else:
            continue
        lines = [(stroke * 2**_SUBPIXEL_BITS).round().astype(np.int32) for stroke in strokes]
        colour, thickness = ImageColor.getrgb(COLOURS[name]), 2 if name[0].isdigit() else 1
        cv2.polylines(pixels, lines, True, colour, thickness, cv2.LINE_AA, _SUBPIXEL_BITS)


def _number_squares(draw: ImageDraw.ImageDraw, count: Count, canvas: Canvas) -> None:
    for square, (cells, _) in zip(count.squares, count.square_totals, strict=True):
        x, y = canvas.to_px(_free_corner_um(square, count)).tolist()
        text = "out" if square.excluded else str(cells)
        reach = font(22).getlength(text) / 2 + 8
        draw.rounded_rectangle((x - reach, y - 15, x + reach, y + 15), 7, f"{INK}c8")
        draw.text((x, y), text, PAPER, font(22), "mm")


def _free_corner_um(square: CountedSquare, count: Count) -> Points:
    """The top left, unless a number there would hide an object and another corner is clearer."""
    low_um, high_um = np.reshape(square.box_um, (2, 2))
    shares = BADGE_INSET + (1 - 2 * BADGE_INSET) * np.array([[0, 0], [1, 0], [0, 1], [1, 1]])
    corners_um = low_um + shares * (high_um - low_um)
    centres_um = np.reshape([item.centre_um for item in count.objects if item.cells], (-1, 1, 2))
    room_um = np.linalg.norm(centres_um - corners_um, axis=2).min(axis=0, initial=BADGE_ROOM_UM)
    corner_um: Points = corners_um[np.argmax(room_um)]
    return corner_um


def _number_objects(draw: ImageDraw.ImageDraw, count: Count, canvas: Canvas) -> None:
    for item in count.counted:
        if item.cells > 1:
            ring_px = _ring_px(item, canvas)
            x, y = ring_px[np.argmax(ring_px @ [1, -1])].tolist()
            text = f"~{item.cells}" if item.kind == "clump" else str(item.cells)
            colour = COLOURS[_class_of(count, item)]
            draw.rounded_rectangle((x, y - 16, x + font(15).getlength(text) + 7, y), 5, colour)
            draw.text((x + 4, y - 8), text, PAPER, font(15), "lm")
