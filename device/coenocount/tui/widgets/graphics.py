"""A picture in real pixels: sixels, or kitty's graphics protocol.

textual-image only finds out which the terminal has. Its sixel widget paints wrong colours in xterm
and scrolls a screen that it nearly fills, and its kitty widget fails in Debian 12's kitty.
"""

import base64
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
from PIL import Image
from rich.control import Control
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from coenocount.arrays import Colour, Ints

MAX_WIDTH_PX = 1000  # xterm drops a wider image
COLOURS = 48
BAND = 6  # rows of pixels in one character of the sixel code
_SAVE, _RESTORE = "\x1b7", "\x1b8"  # the cursor
_OFFSET = ord("?")
_LONGEST_PLAIN_RUN = 6
_KITTY_CHUNK = 4096


@dataclass(frozen=True)
class Graphics:
    """A terminal's way to show real pixels."""

    protocol: Literal["sixel", "kitty"]
    cell_px: tuple[int, int]

    def lines(self, pixels: Colour, number: int) -> list[Strip]:
        """The image follows its last line, since text written later would erase sixels."""
        width, height = pixels.shape[1] // self.cell_px[0], pixels.shape[0] // self.cell_px[1]
        image = (
            sixels(pixels) if self.protocol == "sixel" else _kitty(pixels, number, width, height)
        )
        up, across = Control.move(y=1 - height), Control.move(x=width)
        code = f"{_SAVE}{' ' * width}{_RESTORE}{up}{image}{_RESTORE}{across}"
        last = Strip([Segment(code, Style(), across.segment.control)], width)
        return [*[Strip.blank(width, Style())] * (height - 1), last]

    def eraser(self, number: int) -> str:
        """Kitty's images stay until they are deleted."""
        return f"\x1b_Ga=d,d=I,i={number},q=2\x1b\\" if self.protocol == "kitty" else ""


def find_graphics() -> Graphics | None:
    """Asks the terminal, so it must come before the app takes the keyboard."""
    from textual_image import renderable
    from textual_image._terminal import get_cell_size

    if renderable.Image is renderable.SixelImage:
        return Graphics("sixel", get_cell_size())
    return Graphics("kitty", get_cell_size()) if renderable.Image is renderable.TGPImage else None


def _kitty(pixels: Colour, number: int, columns: int, rows: int) -> str:
    png = base64.b64encode(cv2.imencode(".png", pixels)[1].tobytes()).decode()
    head = f"a=T,f=100,i={number},p=1,c={columns},r={rows},C=1,q=2,"
    chunks = [png[at : at + _KITTY_CHUNK] for at in range(0, len(png), _KITTY_CHUNK)]
    return "".join(
        f"\x1b_G{head * (place == 1)}m={int(place < len(chunks))};{chunk}\x1b\\"
        for place, chunk in enumerate(chunks, 1)
    )


def sixels(pixels: Colour) -> str:
    height, width = pixels.shape[:2]
    image = Image.fromarray(pixels[..., ::-1]).quantize(COLOURS, Image.Quantize.FASTOCTREE)
    percents = np.reshape(image.getpalette() or [], (-1, 3))[:COLOURS] * 100 // 255
    palette = "".join(f"#{n};2;{r};{g};{b}" for n, (r, g, b) in enumerate(percents.tolist()))
    numbers = np.pad(np.asarray(image), ((0, -height % BAND), (0, 0)), constant_values=COLOURS)
    bands = numbers.reshape(-1, BAND, width)
    planes = np.zeros((len(bands), COLOURS + 1, width), np.uint8)
    starts = np.arange(len(bands))[:, None] * planes[0].size + np.arange(width)
    for row in range(BAND):
        planes.ravel()[starts + bands[:, row].astype(int) * width] |= 1 << row
    band, colour = np.nonzero(planes[:, :COLOURS].any(axis=2))
    ends = np.where(np.diff(band, append=band[-1]), ord("-"), ord("$"))
    heads = np.c_[np.full(len(colour), ord("#")), _digits(colour, 2)].astype(np.uint8)
    passes = np.hstack([heads, planes[band, colour] + _OFFSET, ends[:, None].astype(np.uint8)])
    return f'\x1bP0;1;0q"1;1;{width};{height}{palette}{_shortened(passes.ravel())}\x1b\\'


def _digits(numbers: Ints, places: int) -> Ints:
    return np.asarray(ord("0") + numbers[:, None] // 10 ** np.arange(places)[::-1] % 10)


def _shortened(code: Ints) -> str:
    """A long run of one character becomes `!`, its length and the character."""
    starts = np.flatnonzero(np.r_[True, code[1:] != code[:-1]])
    lengths = np.diff(starts, append=len(code))
    long = lengths > _LONGEST_PLAIN_RUN
    room = np.minimum(lengths, _LONGEST_PLAIN_RUN)
    short = np.repeat(code[starts], room)
    places = (np.cumsum(room) - room)[long]
    short[places] = ord("!")
    short[places[:, None] + np.arange(1, 5)] = _digits(lengths[long], 4)
    return short.tobytes().decode("ascii")
