"""The marked picture between a heading and a legend."""

import unicodedata
from collections.abc import Iterable

from PIL import Image, ImageDraw

from coenocount.arrays import Colour
from coenocount.figures import class_name, concentration, found, limits
from coenocount.overlay.marks import marked
from coenocount.overlay.panorama import canvases_for, side_by_side, stitch
from coenocount.overlay.style import COLOURS, FAINT_INK, FLAG_INK, INK, PAPER, font
from coenocount.result import Count

MIN_WIDTH_PX = 1400
PAD_PX = 36


def draw_overlay(count: Count, photos: Iterable[Colour]) -> Image.Image:
    """`photos` are those of `count.fields`, in order. A generator keeps one in memory at a time."""
    canvases = canvases_for(count)
    panels = zip(stitch(count, photos, canvases), canvases, strict=True)
    picture = Image.fromarray(side_by_side([marked(p, count, canvas) for p, canvas in panels]))
    width = max(picture.width, MIN_WIDTH_PX)
    parts = (_heading(count, width), picture, _legend(count, width))
    page = Image.new("RGB", (width, sum(part.height for part in parts)), PAPER)
    top = 0
    for part in parts:
        page.paste(part, ((width - part.width) // 2, top))
        top += part.height
    return page


def _heading(count: Count, width: int) -> Image.Image:
    per_ml = count.cells_per_ml
    detail = (
        f"95% sampling interval {limits(per_ml)}   |   {found(count.cells, count.coenobia)}"
        f"   |   squares: {len(count.counted_squares)}   |   dilution {count.dilution:g}"
    )
    lines = [(concentration(per_ml, "cells"), 54, INK), (detail, 26, FAINT_INK)]
    for flag in count.flags:
        lines += [(line, 26, FLAG_INK) for line in _wrapped(f"Flagged: {flag}", 26, width)]
    band = Image.new("RGB", (width, sum(size + 14 for _, size, _ in lines) + PAD_PX), PAPER)
    top = PAD_PX // 2
    for text, size, colour in lines:
        ImageDraw.Draw(band).text((PAD_PX, top), text, colour, font(size))
        top += size + 14
    return band


def _wrapped(text: str, size: int, width: int) -> list[str]:
    """The built-in font has only ASCII."""
    text = text.translate(str.maketrans({"µ": "u", "×": "x", "±": "+/-", "–": "-"}))
    lines = [""]
    for word in unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().split():
        if font(size).getlength(lines[-1] + word) > width - 2 * PAD_PX:
            lines.append("")
        lines[-1] += f"{word} "
    return lines


def _legend(count: Count, width: int) -> Image.Image:
    entries = {key: f"{class_name(key)} ({n})" for key, n in count.by_class.items() if n}
    entries["reject"] = f"rejected ({sum(not item.cells for item in count.counted)})"
    entries["outside"] = "not counted"
    row_px = 44
    band = Image.new("RGB", (width, row_px * (len(entries) + 3)), PAPER)
    draw, x, y = ImageDraw.Draw(band), float(PAD_PX), row_px
    for key, text in entries.items():
        entry_px = 40 + font(26).getlength(text)
        if x + entry_px > width - PAD_PX:
            x, y = PAD_PX, y + row_px
        if key == "reject":
            for rise in (8, -8):
                draw.line((x + 8, y - rise, x + 24, y + rise), COLOURS[key], 3)
        else:
            draw.rounded_rectangle((x, y - 10, x + 30, y + 10), 9, None, COLOURS[key], 4)
        draw.text((x + 40, y), text, INK, font(26), "lm")
        x += entry_px + PAD_PX
    note = "Each square is 0.2 mm wide; its dark tag gives its cells. ~ marks an estimate."
    draw.text((PAD_PX, y + row_px), note, FAINT_INK, font(22), "lm")
    return band.crop((0, 0, width, y + row_px + PAD_PX))
