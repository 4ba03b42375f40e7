"""Cheap landmarks: the peaks of a flat field's contrast, at about the size of a coenobium."""

from dataclasses import dataclass

import cv2
import numpy as np

from coenocount.arrays import Floats, Ints, Mask, Points
from coenocount.vision.chamber import LINE_PITCH_UM, SQUARE_UM
from coenocount.vision.flatten import UM_PER_PX, FlatField
from coenocount.vision.placement.pose import Pose

SHRINK = 4
STEP_UM = SHRINK * UM_PER_PX
BLOB_SIGMA_UM = 3.0
SPACING_PX = 3  # peaks nearer than this would be one object voting twice
MIN_CONTRAST = 0.015  # absorbance, after smoothing
MIN_CONTRAST_TO_NOISE = 3.0
MIN_SHARE_OF_TYPICAL = 0.12  # below this are the halos and streaks of the stronger objects
FIRM_FACTOR = 2.0
MIN_FIRM_CONTRAST = 0.045  # mottled lighting stays below this
LINE_RESIDUE = 0.2  # of a line's own absorbance
CROSSINGS_UM = {LINE_PITCH_UM: 3.0, SQUARE_UM: 12.0}  # their pitch: how far their residue reaches
RING_UM = (
    17.5  # a scratch, or the rim of an eyepiece, is still there on both sides at this distance
)

_QUARTILE_OF_STEPS = 0.45  # of the size of the difference between two unit normal values
_RING = RING_UM / STEP_UM * np.exp(2j * np.pi * np.arange(16).reshape(2, 8, 1) / 16)
_RING_X, _RING_Y = np.rint([_RING.real, _RING.imag]).astype(int)


@dataclass(frozen=True, eq=False)
class Blobs:
    """A firm blob is strong enough that another photo of the same place must show it too."""

    points_um: Points
    contrast: Floats
    firm: Mask
    dust: Floats  # the chance that it is fixed on the sensor, and says nothing about the chamber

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
        return self.firm & (self.dust < 1)


NO_BLOBS = Blobs(np.empty((0, 2)), np.empty(0), np.empty(0, bool), np.empty(0))


def find_blobs(flat: FlatField) -> Blobs:
    """Dark and bright objects alike, in the photo's ruling frame."""
    height, width = (side // SHRINK for side in flat.absorbance.shape)
    crop = np.s_[: height * SHRINK, : width * SHRINK]
    small = cv2.resize(flat.absorbance[crop], (width, height), interpolation=cv2.INTER_LINEAR)
    smooth = cv2.GaussianBlur(np.abs(small, out=small), (7, 7), BLOB_SIGMA_UM / STEP_UM)
    noise = _noise(smooth, flat.seen[crop][::SHRINK, ::SHRINK])
    least = max(MIN_CONTRAST, MIN_CONTRAST_TO_NOISE * noise)
    peaks_px, contrast = _peaks(smooth, least)
    points_px = SHRINK * peaks_px + (SHRINK - 1) / 2

    # What is left of the lines repeats with the ruling, and would vote for every pose.
    contrast -= LINE_RESIDUE * _line_strength(flat.lines, points_px)
    if (clear := np.sort(contrast[contrast > least])).size:
        least = max(least, MIN_SHARE_OF_TYPICAL * clear[len(clear) * 3 // 4])
    points_um = flat.to_um(points_px)
    firm = (contrast > max(MIN_FIRM_CONTRAST, FIRM_FACTOR * least)) & ~_on_crossing(points_um)
    return Blobs(points_um, contrast, firm, np.zeros(len(firm)))[contrast > least]


def _on_crossing(points_um: Points) -> Mask:
    near = np.zeros(len(points_um), bool)
    for pitch_um, reach_um in CROSSINGS_UM.items():
        off_um = np.abs(points_um - pitch_um * np.rint(points_um / pitch_um))
        near |= np.maximum(*off_um.T) < reach_um
    return near


def _noise(smooth: Floats, seen: Mask) -> float:
    """The spread between near places, from the smaller differences, which objects hardly reach."""
    sample, seen = smooth[::9, ::SPACING_PX], seen[::9, ::SPACING_PX]
    steps = np.abs(np.diff(sample))[seen[:, 1:] & seen[:, :-1]]
    return float(np.partition(steps, len(steps) // 4)[len(steps) // 4]) / _QUARTILE_OF_STEPS


def _peaks(smooth: Floats, least: float) -> tuple[Points, Floats]:
    """Their places, and their heights above the highest ridge that runs through them."""
    height, width = smooth.shape
    around = cv2.dilate(smooth, np.ones((2 * SPACING_PX + 1,) * 2, np.uint8))
    is_peak = ((smooth == around) & (smooth > least))[1:-1, 1:-1]
    y, x = np.add(np.divmod(np.flatnonzero(is_peak), width - 2), 1)
    heights = smooth[y, x]
    ring = smooth[(y + _RING_Y).clip(0, height - 1), (x + _RING_X).clip(0, width - 1)]
    contrast = heights - ring.min(axis=0).max(axis=0)
    fine_x = x + _summit(smooth[y, x - 1], heights, smooth[y, x + 1])
    fine_y = y + _summit(smooth[y - 1, x], heights, smooth[y + 1, x])
    return np.column_stack([fine_x, fine_y])[contrast > least], contrast[contrast > least]


def _line_strength(lines: Floats, points_px: Points) -> Floats:
    """The mean size of the ruling's absorbance over a cross at each point."""
    height, width = lines.shape
    x, y = np.rint(points_px).astype(int).T[:, :, None]
    arm_px = np.arange(-6, 7, 2)
    along = lines[y, (x + arm_px).clip(0, width - 1)]
    across = lines[(y + arm_px).clip(0, height - 1), x]
    strength: Floats = (np.abs(along) + np.abs(across)).mean(axis=1) / 2
    return strength


def _summit(before: Floats, peak: Floats, after: Floats) -> Floats:
    """Where the parabola through three samples is highest, from the middle one."""
    offset: Floats = (after - before) / np.maximum(2 * (2 * peak - before - after), 1e-9)
    return offset
