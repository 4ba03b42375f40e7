"""A number to raise with the focus knob. Pure."""

import cv2
import numpy as np

from coenocount.arrays import Floats, Grey
from coenocount.vision.flatten import flatten
from coenocount.vision.geometry import Ruling

_SIGMAS_PX = (1.0, 2.0, 6.0)
_MIN_ABSORBANCE = 0.04  # above the noise and what is left of the lines
_MIN_PIXELS = 200  # about one cell
_WINDOW_PX = 1200


def algae_focus(grey: Grey, ruling: Ruling) -> float:
    """Sharpness with the ruling taken out, since the cells lie above it. 0 without cells."""
    return _sharpness(flatten(grey, ruling).absorbance)


def image_focus(grey: Grey) -> float:
    """Sharpness of whatever is in view, to get near enough for the ruling to be found."""
    return _sharpness(-np.log(_middle(grey).astype(np.float32) + 10))


def _middle(image: Floats) -> Floats:
    top, left = (max(0, (side - _WINDOW_PX) // 2) for side in image.shape)
    return image[top : top + _WINDOW_PX, left : left + _WINDOW_PX]


def _sharpness(absorbance: Floats) -> float:
    """Fine detail as a percentage of coarse, so neither the light nor the density matters."""
    fine, medium, coarse = (cv2.GaussianBlur(_middle(absorbance), (0, 0), s) for s in _SIGMAS_PX)
    bodies = medium - coarse
    present = np.abs(bodies) > _MIN_ABSORBANCE
    if np.count_nonzero(present) < _MIN_PIXELS:
        return 0.0
    detail = fine[present] - medium[present]
    return round(100 * float(np.linalg.norm(detail) / np.linalg.norm(bodies[present])), 1)
