"""The row of numbers that describes each object to the classifier."""

import cv2
import numpy as np

from coenocount.arrays import Floats, Mask
from coenocount.vision import descriptors
from coenocount.vision.objects.measures import Measures
from coenocount.vision.objects.segments import Segments
from coenocount.vision.objects.sheet import Sheet

# Raise this with any change to what the finder or the classifier is given.
DESCRIPTOR_VERSION = 1

CROP_PX = 24
_GREY_LEVELS = 8
_BATCH = 1024  # cv2.remap takes fewer than 32768 rows
_HU_DEGREES = np.array([1, 2, 2, 2, 4, 3, 4])


def describe(sheet: Sheet, objects: Segments, measures: Measures) -> Floats:
    """The measures, then Hu, HOG, Haralick, LBP and Zernike values of the aligned crops."""
    batches = [
        _families(*_aligned_crops(sheet, objects, measures, np.s_[start : start + _BATCH]))
        for start in range(0, objects.count, _BATCH)
    ]
    return np.hstack([measures.table, np.vstack(batches)]).astype(np.float32)


def _aligned_crops(
    sheet: Sheet, objects: Segments, measures: Measures, batch: slice
) -> tuple[Floats, Mask]:
    """Each object fills its crop, with its cells upright and its neighbours blanked."""
    shape = objects.shape
    scales = (shape.radii_px[batch] + 1) / (CROP_PX / 2)
    cos, sin = (scales * turn(measures.cell_angle[batch]) for turn in (np.cos, np.sin))
    axis = np.arange(CROP_PX) - (CROP_PX - 1) / 2
    grid = np.stack([*np.meshgrid(axis, axis), np.ones((CROP_PX, CROP_PX))]).reshape(3, -1)
    x, y = shape.centres_px[batch].T
    map_x, map_y = (
        (np.stack(row, 1).astype(np.float32) @ grid.astype(np.float32)).reshape(-1, CROP_PX)
        for row in ((cos, -sin, x), (sin, cos, y))
    )
    stack = (-1, CROP_PX, CROP_PX)
    labels = cv2.remap(objects.labels, map_x, map_y, cv2.INTER_NEAREST).reshape(stack)
    masks = labels == np.arange(1, objects.count + 1, dtype=np.uint16)[batch, None, None]
    crops = cv2.remap(sheet.absorbance, map_x, map_y, cv2.INTER_LINEAR).reshape(stack)
    crops *= masks
    return crops, masks


def _families(crops: Floats, masks: Mask) -> Floats:
    low, high = (bound(crops, axis=(1, 2), keepdims=True) for bound in (np.min, np.max))
    levels = ((crops - low) * ((_GREY_LEVELS - 0.01) / (high - low + 1e-6))).astype(np.uint8)
    return np.hstack(
        [
            # Roots bring the invariants to one scale; signs only tell mirror images apart.
            np.abs(descriptors.hu_moments(masks)) ** (1 / _HU_DEGREES),
            descriptors.hog(crops),
            descriptors.haralick(levels, masks, _GREY_LEVELS),
            np.sqrt(descriptors.lbp_histogram(crops)),
            descriptors.zernike_magnitudes(masks)[:, 2:],  # the first two are constant
        ]
    )
