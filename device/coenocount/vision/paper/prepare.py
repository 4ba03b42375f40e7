"""CLAHE, posterisation and Otsu's threshold."""

import cv2
import numpy as np

from coenocount.arrays import Grey, Mask
from coenocount.vision.flatten import FlatField
from coenocount.vision.objects.candidates import find_candidates

BACKGROUND = 170  # the third of the four greys that posterisation leaves

_STEPS = 3
_OBJECT_DEPTH = 125  # grey levels by which a typical object is darker
_LEAST_CONTRAST = 0.16  # absorbance; an empty field's noise must not be stretched into objects
_SMOOTHING_PX = 0.7
_CLIP_LIMIT = 0.5
_TILES = (8, 8)


def grey_view(flat: FlatField) -> Grey:
    """The field at a set exposure, since posterisation cuts at fixed greys."""
    gain = _OBJECT_DEPTH / max(find_candidates(flat).contrast, _LEAST_CONTRAST)
    smooth = cv2.GaussianBlur(flat.absorbance, (0, 0), _SMOOTHING_PX)
    grey: Grey = np.clip(BACKGROUND - gain * smooth, 0, 255).astype(np.uint8)
    return grey


def posterised(grey: Grey) -> Grey:
    levels = np.round(np.round(np.arange(256) * _STEPS / 255) * 255 / _STEPS)
    return cv2.LUT(grey, levels.astype(np.uint8))


def dark_parts(grey: Grey) -> tuple[Grey, Mask]:
    """The posterised view, and what Otsu's threshold takes for objects in it."""
    poster = posterised(cv2.createCLAHE(_CLIP_LIMIT, _TILES).apply(grey))
    # Left bright, haloes could draw the threshold above the background.
    np.minimum(poster, BACKGROUND, out=poster)
    return poster, cv2.threshold(poster, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
