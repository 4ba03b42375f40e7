"""A picture as half blocks: two pixels in each character."""

from functools import cache, lru_cache
from itertools import groupby

import cv2
import numpy as np
from rich.color import Color
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from coenocount.arrays import Colour, Ints

_GREYS = np.array([0, 8, 7, 15])  # of the 16 colours, from black to white
_GREY_STEPS = (105, 160, 212)  # three of the four go to what is darker than the field
_RED, _MAGENTA = 1, 5
_BRIGHT = 8  # the Linux console has no background colour from here on
_RGB = 1 << 24  # marks a code as red, green and blue, not an entry of the palette
_STEP = 8  # coarser levels give longer runs, so there is less to send over SSH
_WEIGHTS = np.array([2, 1, 1], np.float32)  # brightness matters more than hue


def half_blocks(pixels: Colour, colour_system: str | None) -> list[Strip]:
    """`pixels` has an even number of rows; `colour_system` is that of Rich's console."""
    height, width = pixels.shape[:2]
    if colour_system is None:
        shades = np.array(list(" ░▒▓█"))[_grey(pixels[::2]) * 5 // 256]
        return [Strip([Segment("".join(row), Style())], width) for row in shades]
    codes = _codes(pixels, colour_system).tolist()
    return [
        Strip([_run(*pair, len(list(run))) for pair, run in groupby(pairs)], width)
        for pairs in (zip(codes[y], codes[y + 1], strict=True) for y in range(0, height, 2))
    ]


def _grey(pixels: Colour) -> Ints:
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY).astype(int)


def _codes(pixels: Colour, colour_system: str) -> Ints:
    blue, green, red = np.moveaxis(pixels.astype(int) // _STEP, 2, 0)
    if colour_system == "truecolor":
        codes: Ints = _RGB | ((red << 16 | green << 8 | blue) * _STEP + 0x070707)
    elif colour_system == "256":
        codes = _nearest_of_256()[blue, green, red]
    else:
        codes = _GREYS[np.digitize(_grey(pixels), _GREY_STEPS)]
        codes[(red - green > 12) & (blue < 10)] = _RED  # no alga is, so these are drawn marks
        codes[(red - green > 12) & (blue - green > 12)] = _MAGENTA
    return np.asarray(codes)


@cache
def _nearest_of_256() -> Ints:
    """Leaves out the first 16, which each terminal sets for itself."""

    def weighted(colours: Ints) -> Ints:
        row = colours.reshape(1, -1, 3).astype(np.uint8)
        return np.asarray(cv2.cvtColor(row, cv2.COLOR_BGR2YCrCb)[0] * _WEIGHTS)

    palette = weighted(np.array([Color.from_ansi(n).get_truecolor()[::-1] for n in range(16, 256)]))
    grid = np.moveaxis(np.indices((256 // _STEP,) * 3), 0, -1) * _STEP + _STEP // 2
    distances = (palette**2).sum(axis=1) - 2 * weighted(grid) @ palette.T
    return np.asarray(16 + distances.argmin(axis=1).reshape(grid.shape[:3]))


@lru_cache(maxsize=1 << 14)
def _run(upper: int, lower: int, length: int) -> Segment:
    glyph = "▀"
    if _BRIGHT <= lower < 16:
        if upper == lower:
            return Segment("█" * length, Style.from_color(_colour(upper)))
        if upper < _BRIGHT:
            glyph, upper, lower = "▄", lower, upper
        else:  # dark grey beside white: black stands in for it, as the background
            glyph, upper, lower = "▄" if upper == _BRIGHT else "▀", 15, 0
    elif upper == lower:
        glyph = " "  # some terminals leave hairlines between blocks
    return Segment(glyph * length, Style.from_color(_colour(upper), _colour(lower)))


@lru_cache(maxsize=1 << 12)
def _colour(code: int) -> Color:
    return Color.from_rgb(*code.to_bytes(4)[1:]) if code & _RGB else Color.from_ansi(code)
