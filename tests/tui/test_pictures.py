import base64
import re

import cv2
import numpy as np
import pytest
from scipy.signal import find_peaks

from coenocount.service.records import Patch, Picture
from coenocount.tui.review.crops import crop
from coenocount.tui.widgets.blocks import half_blocks
from coenocount.tui.widgets.graphics import Graphics, sixels
from tests.counting.loads import make_object


def noise(height, width):
    return np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)


def shown(strips):
    """The pixels that a terminal would light, blue first."""
    rows = []
    for strip in strips:
        halves = [
            {"▀": (style.color, style.bgcolor), "▄": (style.bgcolor, style.color)}.get(
                glyph, (style.color if glyph == "█" else style.bgcolor,) * 2
            )
            for text, style, _ in strip
            for glyph in text
        ]
        rows += [[pair[half].get_truecolor()[::-1] for pair in halves] for half in (0, 1)]
    return np.array(rows, np.uint8)


def decoded(code):
    width, height, body = re.fullmatch(r'\x1bP0;1;0q"1;1;(\d+);(\d+)(.*)\x1b\\', code).groups()
    pixels, palette, x, y = np.full((int(height), int(width), 3), -1), {}, 0, 0
    for token in re.findall(r"#[\d;]+|!\d+.|.", body):
        if ";" in token:
            number, _, *rgb = map(int, token[1:].split(";"))
            palette[number] = [percent * 2.55 for percent in rgb[::-1]]
        elif token[0] == "#":
            colour = palette[int(token[1:])]
        elif token in "$-":
            x, y = 0, y + 6 * (token == "-")
        else:
            length = int(token[1:-1] or 1)
            for bit in range(6):
                if ord(token[-1]) - 63 >> bit & 1:
                    pixels[y + bit, x : x + length] = colour
            x += length
    return pixels


@pytest.mark.parametrize(("colours", "error"), [("truecolor", 4), ("256", 20)])
def test_half_blocks_keep_each_pixel(colours, error):
    pixels = noise(10, 30)
    assert np.abs(shown(half_blocks(pixels, colours)) - pixels.astype(int)).mean() < error


def test_sixteen_colours_ask_for_no_bright_background():
    strips = half_blocks(np.repeat(noise(20, 30)[..., :1], 3, axis=2), "standard")
    styles = [segment.style for strip in strips for segment in strip]
    assert {style.bgcolor.number for style in styles if style.bgcolor} == {0, 7}
    assert {style.color.number for style in styles} == {0, 7, 8, 15}


@pytest.mark.parametrize("size", [(1, 1), (13, 40), (24, 900)])
def test_sixels_decode_to_the_picture(size):
    pixels = cv2.resize(noise(4, 5), size[::-1], interpolation=cv2.INTER_NEAREST)
    assert np.abs(decoded(sixels(pixels)) - pixels).max() <= 4


def test_kitty_gets_the_picture_in_chunks():
    pixels = noise(48, 80)
    code = Graphics("kitty", (8, 16)).lines(pixels, 5)[-1].text
    more, chunks = zip(*re.findall(r"m=(\d);([^\x1b]{1,4096})\x1b\\", code), strict=True)
    png = np.frombuffer(base64.b64decode("".join(chunks)), np.uint8)
    assert np.array_equal(cv2.imdecode(png, cv2.IMREAD_COLOR), pixels)
    assert more == ("1", "1", "1", "0")


@pytest.mark.parametrize("degrees", [0, 35, 90, 140])
@pytest.mark.parametrize("cells", [4, 8])
@pytest.mark.parametrize(
    ("colours", "size"), [("truecolor", (26, 18)), ("256", (26, 18)), ("standard", (39, 38))]
)
def test_cells_can_be_counted_in_the_tile_of_an_80_by_24_screen(cells, degrees, colours, size):
    um_per_px, pitch_um, pixels = 0.4, 4.5, np.full((160, 160, 3), 180, np.uint8)
    along = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    for place in np.arange(cells) - (cells - 1) / 2:
        centre = 80 + along * place * pitch_um / um_per_px
        cv2.ellipse(pixels, (centre.tolist(), (8, 30), degrees), (50, 110, 70), -1)
    outline_um = cv2.boxPoints(((32, 32), (cells * pitch_um, 12), degrees)).tolist()
    item = make_object(32, 32, cells, outline_um=tuple(map(tuple, outline_um)))
    tile = crop(Patch(Picture.of(pixels), (0, 0), um_per_px), item, *size)
    grey = cv2.cvtColor(shown(half_blocks(tile, colours)), cv2.COLOR_BGR2GRAY).astype(int)
    if colours == "standard":
        grey = np.maximum(grey, 128)  # black and dark grey both read as cell
    dark_cells, _ = find_peaks(
        -grey[size[1] // 2], prominence=40, distance=0.6 * size[0] / (cells + 2)
    )
    assert len(dark_cells) == cells
