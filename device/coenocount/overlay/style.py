"""Colours and type."""

from functools import cache

from PIL import ImageFont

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


@cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
