"""A picture in real pixels where the terminal has them, and in half blocks elsewhere."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from PIL import Image
from textual.app import ComposeResult
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from coenocount.arrays import Colour
from coenocount.tui.widgets.blocks import half_blocks

Painter = Callable[[int, int], Colour]  # given the width and height in pixels


@dataclass(frozen=True)
class Graphics:
    """A terminal's way to show real pixels."""

    widget: Callable[[], Any]  # one of textual-image's
    cell_px: tuple[int, int]


def find_graphics() -> Graphics | None:
    """Asks the terminal, so it must come before the app takes the keyboard."""
    from textual_image import renderable, widget
    from textual_image._terminal import get_cell_size

    if renderable.Image is renderable.SixelImage:
        options = widget.SixelOptions(colors=48)
        return Graphics(lambda: widget.SixelImage(sixel_options=options), get_cell_size())
    if renderable.Image is renderable.TGPImage:
        return Graphics(widget.TGPImage, get_cell_size())
    return None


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
        self._image = graphics.widget() if graphics else None
        self._painter: Painter | None = None
        self._strips: list[Strip] = []

    @property
    def size_px(self) -> tuple[int, int]:
        return self.size.width * self.cell_px[0], self.size.height * self.cell_px[1]

    def compose(self) -> ComposeResult:
        if self._image is not None:
            yield self._image

    def show(self, painter: Painter | None) -> None:
        self._painter = painter
        old, new = self.pixels, painter(*self.size_px) if painter and self.size.area else None
        self.pixels = new
        if self._image is not None:
            self._image.image = None if new is None else Image.fromarray(new[..., ::-1])
        elif old is not None and new is not None and old.shape == new.shape:
            self._redraw_changes(old, new)
        else:
            self._strips = [] if new is None else half_blocks(new, self._colour_system)
            self.refresh()

    def on_resize(self) -> None:
        self.show(self._painter)

    def render_line(self, y: int) -> Strip:
        if y < len(self._strips):
            return self._strips[y]
        return Strip.blank(self.size.width, self.rich_style)

    @property
    def _colour_system(self) -> str | None:
        return None if self.app.no_color else self.app.console.color_system or "truecolor"

    def _redraw_changes(self, old: Colour, new: Colour) -> None:
        """A moved cursor changes a few lines, and only those are sent."""
        rows = np.flatnonzero((old != new).any(axis=(1, 2))) // 2
        if rows.size:
            first, end = rows.item(0), rows.item(-1) + 1
            self._strips[first:end] = half_blocks(new[2 * first : 2 * end], self._colour_system)
            self.refresh(Region(0, first, self.size.width, end - first))
