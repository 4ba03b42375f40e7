"""The stitched load with its squares, classes and rejects marked, under a heading and a legend."""

import io
import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageColor, ImageDraw, ImageFont

from coenocount.arrays import Colour, Points
from coenocount.counting.records import CountedObject
from coenocount.errors import UsageError
from coenocount.figures import class_name, concentration, limits
from coenocount.files import check_output, printable, write_whole
from coenocount.panorama import Canvas, canvases_for, side_by_side, stitch
from coenocount.photos import OVERLAY_MARK, is_photo
from coenocount.result import Count

FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".tif": "TIFF", ".tiff": "TIFF"}
# Chosen to stand out from green cells on a light field. Each mark also carries its number.
COLOURS = {
    "1": "#0093b8",
    "2": "#1f4fe0",
    "4": "#d81b8c",
    "8": "#e66100",
    "16": "#7426d9",
    "other": "#8a5a00",
    "unresolved": "#e01515",
    "reject": "#30343b",
    "outside": "#7d848f",
}
PAPER, INK, FAINT_INK, FLAG_INK = "#ffffff", "#15202e", "#5a6575", "#b34700"
MIN_WIDTH_PX = 1400
PAD_PX = 36
CLEARANCE_UM = 1.5  # between an object and its mark, so that its edge stays visible
POINT_RADIUS_UM = 6.0  # of an object that a person added
_SUBPIXEL_BITS = 4


def check_overlay_path(path: Path, inputs: Iterable[Path] = ()) -> None:
    """`--overlay upper.jpg lower.jpg` is an easy slip, so no photo is ever replaced."""
    check_output(path, inputs)
    if path.suffix.lower() not in FORMATS:
        raise UsageError(f"{printable(path)} must end in one of {', '.join(FORMATS)}.")
    if is_photo(path):
        raise UsageError(f"{printable(path)} is a photo. Choose another name for the overlay.")


def save_overlay(path: Path, count: Count, photos: Iterable[Colour]) -> None:
    check_overlay_path(path)
    exif, file = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Software] = OVERLAY_MARK
    kind = FORMATS[path.suffix.lower()]
    settings = {"JPEG": {"quality": 90, "subsampling": 0}, "PNG": {"compress_level": 2}}
    draw_overlay(count, photos).save(file, kind, exif=exif, **settings.get(kind, {}))
    write_whole(path, file.getvalue())


def draw_overlay(count: Count, photos: Iterable[Colour]) -> Image.Image:
    """`photos` are those of `count.fields`, in order. A generator keeps one in memory at a time."""
    canvases = canvases_for(count)
    panels = zip(stitch(count, photos, canvases), canvases, strict=True)
    picture = Image.fromarray(side_by_side([_marked(p, count, canvas) for p, canvas in panels]))
    width = max(picture.width, MIN_WIDTH_PX)
    parts = (_heading(count, width), picture, _legend(count, width))
    page = Image.new("RGB", (width, sum(part.height for part in parts)), PAPER)
    top = 0
    for part in parts:
        page.paste(part, ((width - part.width) // 2, top))
        top += part.height
    return page


def _marked(stitched: Colour, count: Count, canvas: Canvas) -> Colour:
    pixels = cv2.cvtColor(stitched, cv2.COLOR_BGR2RGB)
    _mark_squares(pixels, count, canvas)
    _mark_objects(pixels, count, canvas)
    picture = Image.fromarray(pixels)
    _write_numbers(picture, count, canvas)
    return np.asarray(picture)


def _mark_squares(pixels: Colour, count: Count, canvas: Canvas) -> None:
    """What is not counted is veiled, so that the counted area reads at a glance."""
    veiled = np.ones(pixels.shape[:2], bool)
    corners_px = [canvas.to_px(np.reshape(s.box_um, (2, 2))) for s in count.counted_squares]
    boxes_px = [corners.round().astype(int).ravel().tolist() for corners in corners_px]
    for left, top, right, bottom in boxes_px:
        veiled[max(top, 0) : max(bottom, 0), max(left, 0) : max(right, 0)] = False
    pixels[veiled] = pixels[veiled] // 2 + 128
    for left, top, right, bottom in boxes_px:
        cv2.rectangle(pixels, (left, top), (right, bottom), ImageColor.getrgb(INK), 1)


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


def _write_numbers(picture: Image.Image, count: Count, canvas: Canvas) -> None:
    draw = ImageDraw.Draw(picture, "RGBA")
    for square, (cells, _) in zip(count.squares, count.square_totals, strict=True):
        left, top = canvas.to_px(np.array(square.box_um[:2])).tolist()
        text = "excluded" if square.excluded else str(cells)
        draw.rectangle((left, top, left + _font(22).getlength(text) + 16, top + 30), f"{INK}c0")
        draw.text((left + 8, top + 15), text, PAPER, _font(22), "lm")
    for item in count.counted:
        if item.cells > 1:
            ring_px = _ring_px(item, canvas)
            x, y = ring_px[np.argmax(ring_px @ [1, -1])].tolist()
            text = f"~{item.cells}" if item.kind == "clump" else str(item.cells)
            colour = COLOURS[_class_of(count, item)]
            draw.text((x + 2, y), text, colour, _font(18), "ls", stroke_width=2, stroke_fill=PAPER)


def _heading(count: Count, width: int) -> Image.Image:
    per_ml = count.cells_per_ml
    detail = (
        f"95% interval {limits(per_ml)}   |   {count.cells} cells in {count.coenobia} coenobia"
        f"   |   squares: {len(count.counted_squares)}   |   dilution {count.dilution:g}"
    )
    lines = [(concentration(per_ml, "cells"), 54, INK), (detail, 26, FAINT_INK)]
    for flag in count.flags:
        lines += [(line, 26, FLAG_INK) for line in _wrapped(f"Flagged: {flag}", 26, width)]
    band = Image.new("RGB", (width, sum(size + 14 for _, size, _ in lines) + PAD_PX), PAPER)
    top = PAD_PX // 2
    for text, size, colour in lines:
        ImageDraw.Draw(band).text((PAD_PX, top), text, colour, _font(size))
        top += size + 14
    return band


def _wrapped(text: str, size: int, width: int) -> list[str]:
    """The built-in font has only ASCII."""
    text = text.translate(str.maketrans({"µ": "u", "×": "x", "±": "+/-", "–": "-"}))
    lines = [""]
    for word in unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().split():
        if _font(size).getlength(lines[-1] + word) > width - 2 * PAD_PX:
            lines.append("")
        lines[-1] += f"{word} "
    return lines


def _legend(count: Count, width: int) -> Image.Image:
    entries = {key: f"{class_name(key)} ({n})" for key, n in count.by_class.items() if n}
    entries["reject"] = f"rejected ({sum(not item.cells for item in count.counted)})"
    entries["outside"] = "not counted"
    font, row_px = _font(26), 44
    band = Image.new("RGB", (width, row_px * (len(entries) + 3)), PAPER)
    draw, x, y = ImageDraw.Draw(band), float(PAD_PX), row_px
    for key, text in entries.items():
        entry_px = 40 + font.getlength(text)
        if x + entry_px > width - PAD_PX:
            x, y = PAD_PX, y + row_px
        if key == "reject":
            for rise in (8, -8):
                draw.line((x + 8, y - rise, x + 24, y + rise), COLOURS[key], 3)
        else:
            draw.rounded_rectangle((x, y - 10, x + 30, y + 10), 9, None, COLOURS[key], 4)
        draw.text((x + 40, y), text, INK, font, "lm")
        x += entry_px + PAD_PX
    note = "Each square is 0.2 mm wide; its corner gives its cells. ~ marks an estimate."
    draw.text((PAD_PX, y + row_px), note, FAINT_INK, _font(22), "lm")
    return band.crop((0, 0, width, y + row_px + PAD_PX))


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
