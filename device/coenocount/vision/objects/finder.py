"""A small convolutional network that marks cells and says which of them belong together."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import cv2
import numpy as np

from coenocount.arrays import Floats, Ints
from coenocount.vision.objects.sheet import SIDE_MULTIPLE_PX, Sheet

CORE_SCALE = 0.5  # a core is its cell shrunk to this share of its length and width
LOG_ODDS_STEP, EVEN_ODDS = 0.1, 128  # the network answers in unsigned bytes

_PROBABILITIES = 1 / (1 + np.exp(np.arange(256).astype(np.int8) * np.float32(-LOG_ODDS_STEP)))
_STRIP_PIXELS = 500_000  # bounds the network's memory
_STRIP_OVERLAP_PX = 32
_INPUT_LIMIT = 6.0
_LEAST_CONTRAST = 0.05  # below this it is that of a sparse load's background
_USUAL_CONTRAST = 0.15


class Maps(NamedTuple):
    """Log odds for each pixel of a sheet, as int8 in steps of LOG_ODDS_STEP."""

    body: Ints  # inside an organism
    backbone: Ints  # inside the hull of a coenobium's cores; those of neighbours do not meet
    core: Ints
    density: Ints  # as a probability, it sums to one over each cell
    litter: Ints  # inside debris or an empty wall
    foreign: Ints  # inside an organism of another kind


def probabilities_of(log_odds: Ints) -> Floats:
    return cv2.LUT(log_odds.view(np.uint8), _PROBABILITIES).reshape(log_odds.shape)


def network_input(absorbance: Floats, lines: Floats, contrast: float) -> Floats:
    """Three planes at half size, each as the four pixels of a 2×2 block.

    Relative contrast tells an empty wall from a pale culture.
    """
    contrast = max(contrast, _LEAST_CONTRAST)
    planes = np.empty((3, 2, 2, *absorbance[::2, ::2].shape), np.float32)
    for y, x in np.ndindex(2, 2):
        np.multiply(absorbance[y::2, x::2], 1 / contrast, out=planes[0, y, x])
        np.multiply(lines[y::2, x::2], 0.5 / contrast, out=planes[1, y, x])
    planes[:2] /= 1 + np.abs(planes[:2]) / _INPUT_LIMIT  # clipping would hide a dark cell's inside
    planes[2] = np.log(contrast / _USUAL_CONTRAST) / 2
    return planes.reshape(-1, *planes.shape[3:])


@dataclass(frozen=True, eq=False)
class Finder:
    session: Any  # an onnxruntime.InferenceSession
    onnx: bytes = field(repr=False)  # for a new model to carry

    def __call__(self, sheet: Sheet) -> Maps:
        height, width = sheet.absorbance.shape
        rows = max(1, _STRIP_PIXELS // width // SIDE_MULTIPLE_PX) * SIDE_MULTIPLE_PX
        maps = np.empty((len(Maps._fields), height, width), np.uint8)
        for top in range(0, height, rows):
            start, stop = max(0, top - _STRIP_OVERLAP_PX), top + rows + _STRIP_OVERLAP_PX
            planes = network_input(
                sheet.absorbance[start:stop], sheet.lines[start:stop], sheet.contrast
            )
            strip = self.session.run(None, {"sheet": planes[None]})[0][0]
            blocks = strip[:, (top - start) // 2 :][:, : rows // 2]
            for phase, (y, x) in enumerate(np.ndindex(2, 2)):
                maps[:, top + y : top + rows : 2, x::2] = blocks[phase::4]
        maps -= EVEN_ODDS
        return Maps(*maps.view(np.int8))
