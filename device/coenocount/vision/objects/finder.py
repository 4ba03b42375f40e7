"""A small convolutional network that marks cells and says which of them belong together."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from coenocount.arrays import Floats
from coenocount.vision.objects.sheet import SIDE_MULTIPLE_PX, Sheet

CORE_SCALE = 0.5  # a core is its cell shrunk to this share of its length and width

_STRIP_PIXELS = 400_000  # bounds the network's memory
_STRIP_OVERLAP_PX = 32
_INPUT_LIMIT = 6.0
_LEAST_CONTRAST = 0.05  # below this it is that of a sparse load's background
_USUAL_CONTRAST = 0.15


class Maps(NamedTuple):
    """Log odds for each pixel of a sheet."""

    body: Floats  # inside an organism
    backbone: Floats  # inside the hull of a coenobium's cores; those of neighbours do not meet
    core: Floats
    density: Floats  # as a probability, it sums to one over each cell
    litter: Floats  # inside debris or an empty wall
    foreign: Floats  # inside an organism of another kind


def network_input(absorbance: Floats, lines: Floats, contrast: float) -> Floats:
    """Channels, height, width. Relative contrast tells an empty wall from a pale culture."""
    contrast = max(contrast, _LEAST_CONTRAST)
    planes = np.empty((3, *absorbance.shape), np.float32)
    np.multiply(absorbance, 1 / contrast, out=planes[0])
    np.multiply(lines, 0.5 / contrast, out=planes[1])
    planes[:2] /= 1 + np.abs(planes[:2]) / _INPUT_LIMIT  # clipping would hide a dark cell's inside
    planes[2] = np.log(contrast / _USUAL_CONTRAST) / 2
    return planes


@dataclass(frozen=True, eq=False)
class Finder:
    session: Any  # an onnxruntime.InferenceSession
    onnx: bytes = field(repr=False)  # for a new model to carry

    def __call__(self, sheet: Sheet) -> Maps:
        height, width = sheet.absorbance.shape
        rows = max(1, _STRIP_PIXELS // width // SIDE_MULTIPLE_PX) * SIDE_MULTIPLE_PX
        maps = np.empty((len(Maps._fields), height, width), np.float32)
        for top in range(0, height, rows):
            start, stop = max(0, top - _STRIP_OVERLAP_PX), top + rows + _STRIP_OVERLAP_PX
            planes = network_input(
                sheet.absorbance[start:stop], sheet.lines[start:stop], sheet.contrast
            )
            strip = self.session.run(None, {"sheet": planes[None]})[0][0]
            maps[:, top : top + rows] = strip[:, top - start : top - start + rows]
        return Maps(*maps)
