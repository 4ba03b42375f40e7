"""The paper's 215 descriptors."""

import cv2
import numpy as np

from coenocount.arrays import Floats, Grey, Mask
from coenocount.vision import descriptors

# Raise this with any change to what the classifier is given.
DESCRIPTOR_VERSION = 1

FAMILIES = {"hu": 7, "hog": 81, "haralick": 28, "lbp": 59, "zernike": 40}

_GREY_LEVELS = 8
_DISTANCE_PX = 3
_ZERNIKE_DEGREE = 11  # 42 moments, of which the first two say nothing about a centred mask


def describe(crops: Grey, masks: Mask, areas_px: Floats) -> Floats:
    """Columns in the order of FAMILIES. `areas_px` are the crops' areas before they were resized,
    by which the LBP shares become the paper's raw counts, and so carry the object's size.
    """
    levels = crops // np.uint8(256 // _GREY_LEVELS)
    families = [
        descriptors.hu_moments(masks),
        descriptors.hog(crops),
        descriptors.haralick(levels, masks, _GREY_LEVELS, _DISTANCE_PX, fourteenth=True),
        descriptors.lbp_histogram(crops) * areas_px[:, None],
        descriptors.zernike_magnitudes(_centred(masks), _ZERNIKE_DEGREE)[:, 2:],
    ]
    return np.hstack(families).astype(np.float32)


def _centred(masks: Mask) -> Mask:
    side = masks.shape[1]
    axis = np.arange(side) - (side - 1) / 2
    areas = np.maximum(masks.sum(axis=(1, 2)), 1)
    x, y = (masks.sum(axis=across) @ axis / areas for across in (1, 2))
    return np.stack(
        [
            cv2.warpAffine(mask, np.array([[1, 0, -dx], [0, 1, -dy]]), (side, side))
            for mask, dx, dy in zip(masks.astype(np.float32), x, y, strict=True)
        ]
    )
