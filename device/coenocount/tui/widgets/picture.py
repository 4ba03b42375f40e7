"""A picture in real pixels where the terminal has them, and in half blocks elsewhere."""

from collections.abc import Callable
from itertools import count

import cv2
import numpy as np
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from coenocount.arrays import Colour
from coenocount.tui.widgets.blocks import half_blocks
from coenocount.tui.widgets.graphics import MAX_WIDTH_PX, Graphics

Painter = Callable[[int, int], Colour]  # given the width and height in pixels
STRIPE = 12  # lines in one image, so that a small change does not send the whole picture
_NUMBERS = count(1)


def letterboxed(pixels: Colour, width: int, height: int) -> Colour:
    scale = min(width / pixels.shape[1], height / pixels.shape[0])
    size = max(round(pixels.shape[1] * scale), 1), max(round(pixels.shape[0] * scale), 1)
    sheet = np.zeros((height, width, 3), np.uint8)
    left, top = (width - size[0]) // 2, (height - size[1]) // 2
    way = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    sheet[top : top + size[1], left : left + size[0]] = cv2.resize(pixels, size, interpolation=way)
    return sheet


class Picture(Widget):
    """It asks its painter for exactly as many pixels as it can show."""

    def __init__(self, graphics: Graphics | None) -> None:
        super().__init__()
        self.cell_px = graphics.cell_px if graphics else (1, 2)
        self.pixels: Colour | None = None
        self.styles.max_width = MAX_WIDTH_PX // self.cell_px[0]
        self._graphics = graphics
        self._painter: Painter | None = None
        self._strips: list[Strip] = []
        self._numbers: dict[int, int] = {}  # of the images, by their first line

    @property
    def rows(self) -> int:
        return self.size.height

    @property
    def size_px(self) -> tuple[int, int]:
        return self.size.width * self.cell_px[0], self.rows * self.cell_px[1]

    def show(self, painter: Painter | None) -> None:
        """A moved cursor changes a few lines, and only those are sent."""
        self._painter = painter
        old, new = self.pixels, painter(*self.size_px) if painter and all(self.size_px) else None
        self.pixels, first, end = new, 0, self.rows
        if old is not None and new is not None and old.shape == new.shape:
            rows = np.flatnonzero((old != new).reshape(end, -1).any(axis=1))
            if not rows.size:
                return
            first, end = rows.item(0), rows.item(-1) + 1
        else:
            self._strips = []
            self.erase()
        if new is not None and self._graphics is None:
            colours = None if self.app.no_color else self.app.console.color_system or "truecolor"
            self._strips[first:end] = half_blocks(new[2 * first : 2 * end], colours)
        elif new is not None and self._graphics is not None:
            first, end = first - first % STRIPE, min(end + -end % STRIPE, self.rows)
            for top in range(first, end, STRIPE):
                stripe = new[top * self.cell_px[1] : (top + STRIPE) * self.cell_px[1]]
                number = self._numbers.setdefault(top, next(_NUMBERS))
                self._strips[top : top + STRIPE] = self._graphics.lines(stripe, number)
        self.refresh(Region(0, first, self.size.width, end - first))

    def erase(self) -> None:
        """From the terminal, until its lines are next drawn."""
        if self._graphics is not None and (driver := self.app._driver) is not None:
            driver.write("".join(map(self._graphics.eraser, self._numbers.values())))

    def on_resize(self) -> None:
        self.show(self._painter)

    def on_hide(self) -> None:
        self.erase()

    def on_unmount(self) -> None:
        self.erase()

    def render_lines(self, crop: Region) -> list[Strip]:
        """Textual would work out the styles of each line, which takes longer than the picture."""
        in_front = self.is_attached and self.screen is self.app.screen  # or it would cover a dialog
        strips = self._strips[crop.y : crop.bottom] if in_front or not self._graphics else []
        if crop.width != self.size.width:
            strips = [strip.crop(crop.x, crop.right) for strip in strips]
        if len(strips) < crop.height:
            strips += [Strip.blank(crop.width, self.rich_style)] * (crop.height - len(strips))
        return strips
