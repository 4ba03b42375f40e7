"""The row of numbers that describes each object to the classifier."""

import cv2
import numpy as np

from coenocount.arrays import Floats, Mask
from coenocount.vision import descriptors
from coenocount.vision.objects.company import Company, company
from coenocount.vision.objects.measures import Columns, Measures
from coenocount.vision.objects.segments import Segments
from coenocount.vision.objects.sheet import Sheet

# Raise this with any change to what the finder or the classifier is given.
DESCRIPTOR_VERSION = 2

MEASURES = (*Columns._fields, *Company._fields)
CROP_PX = 24
_GREY_LEVELS = 8
_BATCH = 1024  # cv2.remap takes fewer than 32768 rows
_HU_DEGREES = np.array([1, 2, 2, 2, 4, 3, 4])


def describe(sheet: Sheet, objects: Segments, measures: Measures) -> Floats:
    """The measures, then Hu, HOG, Haralick, LBP and Zernike values of the aligned crops."""
    batches = (
        _families(*_aligned_crops(sheet, objects, measures, np.s_[start : start + _BATCH]))
        for start in range(0, objects.count, _BATCH)
    )
    families = np.vstack([np.hstack([*batch.values()]) for batch in batches])
    return np.column_stack([*measures.columns, *company(measures.columns), families]).astype(
        np.float32
    )


def feature_names() -> tuple[str, ...]:
    blank = np.ones((1, CROP_PX, CROP_PX), np.float32)
    families = _families(blank, blank > 0).items()
    numbered = (f"{name}_{k + 1}" for name, values in families for k in range(values.shape[1]))
    return (*MEASURES, *numbered)


def expected_cells(features: Floats) -> Floats:
    """The finder's estimate for each row, which is not whole."""
    cells: Floats = np.expm1(features[:, MEASURES.index("log_cells")])
    return cells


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


def _families(crops: Floats, masks: Mask) -> dict[str, Floats]:
    low, high = (bound(crops, axis=(1, 2), keepdims=True) for bound in (np.min, np.max))
    levels = ((crops - low) * ((_GREY_LEVELS - 0.01) / (high - low + 1e-6))).astype(np.uint8)
    return {
        # Roots bring the invariants to one scale; signs only tell mirror images apart.
        "hu": np.abs(descriptors.hu_moments(masks)) ** (1 / _HU_DEGREES),
        "hog": descriptors.hog(crops),
        "haralick": descriptors.haralick(levels, masks, _GREY_LEVELS),
        "lbp": np.sqrt(descriptors.lbp_histogram(crops)),
        "zernike": descriptors.zernike_magnitudes(masks)[:, 2:],  # the first two are constant
    }
