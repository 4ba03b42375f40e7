"""Cheap landmarks: the peaks of a flat field's contrast, at about the size of a coenobium."""

from dataclasses import dataclass

import cv2
import numpy as np

from coenocount.arrays import Floats, Ints, Mask, Points
from coenocount.vision.flatten import UM_PER_PX, FlatField
from coenocount.vision.placement.pose import Pose

SHRINK = 4
STEP_UM = SHRINK * UM_PER_PX
BLOB_SIGMA_UM = 3.5
SPACING_PX = 3  # peaks nearer than this would be one object voting twice
MIN_CONTRAST = 0.012  # absorbance, after smoothing
MIN_CONTRAST_TO_NOISE = 5.0
FIRM_FACTOR = 2.0


@dataclass(frozen=True, eq=False)
class Blobs:
    """A firm blob is strong enough that another photo of the same place must show it too."""

    points_um: Points
    contrast: Floats
    firm: Mask
    dust: Mask  # fixed on the sensor, so it says nothing about the chamber

    def __len__(self) -> int:
        return len(self.points_um)

    def __getitem__(self, which: Mask | Ints) -> "Blobs":
        return Blobs(
            self.points_um[which], self.contrast[which], self.firm[which], self.dust[which]
        )

    def __add__(self, other: "Blobs") -> "Blobs":
        return Blobs(
            np.concatenate([self.points_um, other.points_um]),
            np.concatenate([self.contrast, other.contrast]),
            np.concatenate([self.firm, other.firm]),
            np.concatenate([self.dust, other.dust]),
        )

    def moved(self, pose: Pose) -> "Blobs":
        return Blobs(pose(self.points_um), self.contrast, self.firm, self.dust)

    @property
    def voters(self) -> Mask:
        return self.firm & ~self.dust


NO_BLOBS = Blobs(np.empty((0, 2)), np.empty(0), np.empty(0, bool), np.empty(0, bool))


def find_blobs(flat: FlatField) -> Blobs:
    """Dark and bright objects alike, in the photo's ruling frame."""
    height, width = (side // SHRINK for side in flat.absorbance.shape)
    whole = flat.absorbance[: height * SHRINK, : width * SHRINK]
    small = cv2.resize(whole, (width, height), interpolation=cv2.INTER_LINEAR)
    smooth = cv2.GaussianBlur(np.abs(small), (7, 7), BLOB_SIGMA_UM / STEP_UM)

    sample = smooth[::5, ::5][
        flat.seen[:: 5 * SHRINK, :: 5 * SHRINK][: -(-height // 5), : -(-width // 5)] > 0
    ]
    low, level = np.percentile(sample, [16, 50]) if len(sample) else (0.0, 0.0)
    least = max(MIN_CONTRAST, MIN_CONTRAST_TO_NOISE * (level - low))

    around = cv2.dilate(smooth, np.ones((2 * SPACING_PX + 1,) * 2, np.uint8))
    y, x = np.divmod(np.flatnonzero((smooth == around) & (smooth > level + least)), width)
    inner = (x > 0) & (y > 0) & (x < width - 1) & (y < height - 1)
    x, y = x[inner], y[inner]
    peak = smooth[y, x]
    fine_x = x + _summit(smooth[y, x - 1], peak, smooth[y, x + 1])
    fine_y = y + _summit(smooth[y - 1, x], peak, smooth[y + 1, x])
    points_px = SHRINK * np.column_stack([fine_x, fine_y]) + (SHRINK - 1) / 2
    contrast = peak - level
    points_um = np.array(flat.origin_um) + UM_PER_PX * points_px
    return Blobs(points_um, contrast, contrast > FIRM_FACTOR * least, np.zeros(len(x), bool))


def _summit(before: Floats, peak: Floats, after: Floats) -> Floats:
    """Where the parabola through three samples is highest, from the middle one."""
    offset: Floats = (after - before) / np.maximum(2 * (2 * peak - before - after), 1e-9)
    return offset
