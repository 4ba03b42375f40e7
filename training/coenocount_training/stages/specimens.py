"""The first two stages: a photo of one specimen on a plain background, to a row of descriptors."""

from dataclasses import dataclass

import cv2
import numpy as np

from coenocount.arrays import Floats, Grey, Mask, Points
from coenocount.errors import Refusal
from coenocount.vision import descriptors
from coenocount.vision.paper.features import describe
from coenocount_training.stages.shapes import outline_measures
from coenocount_training.stages.thresholds import swarm_thresholds
from coenocount_training.stages.veins import vein_measures

_FRAME_PX = (340, 256)  # 4:3
_SWARM_LEVELS = {"swarm": 1, "swarm-2": 2, "swarm-3": 3}
_SHARES = (0.002, 0.95)  # of the frame that a specimen may cover
_LEAST_CONTRAST = 25  # grey levels
_HOG_PX = 128
_CROP_PX = 96


@dataclass(frozen=True, eq=False)
class Specimen:
    grey: Grey  # dark on a light background
    mask: Mask  # uint8
    outline_px: Points


def describe_photo(grey: Grey, threshold: str, kind: str) -> Floats:
    """`threshold` and `kind` are a recipe's choices of threshold and of descriptors."""
    specimen = segment(grey, threshold)
    if kind == "hog":
        cut_out = np.where(specimen.mask, specimen.grey, np.uint8(255))
        square = cv2.resize(cut_out, (_HOG_PX, _HOG_PX), interpolation=cv2.INTER_AREA)
        row: Floats = descriptors.hog(square[None], cells_per_side=2, orientations=16)[0]
        return row
    to_upright = _upright(specimen)
    parts = [_families(specimen, to_upright)]
    if kind == "all":
        parts += [
            outline_measures(cv2.transform(specimen.outline_px[None], to_upright)[0]),
            vein_measures(specimen.grey, specimen.mask, to_upright),
        ]
    return np.hstack(parts)


def segment(grey: Grey, threshold: str) -> Specimen:
    """The photo is resized to one frame, long side across, so its resolution does not matter."""
    landscape = np.rot90(grey) if grey.shape[0] > grey.shape[1] else grey
    frame = cv2.resize(landscape, _FRAME_PX, interpolation=cv2.INTER_AREA)
    border = np.hstack([frame[[0, -1]].ravel(), frame[:, [0, -1]].ravel()])
    if np.median(border) < frame.mean():
        frame = 255 - frame
    if threshold == "otsu":
        level = cv2.threshold(frame, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[0]
    else:  # the brightest class is the background
        level = swarm_thresholds(frame, _SWARM_LEVELS[threshold])[-1]
    dark = frame <= level
    contours = cv2.findContours(dark.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    if contours:
        outline, mask = max(contours, key=cv2.contourArea), np.zeros_like(frame)
        cv2.fillPoly(mask, [outline], (1,))
        plausible = _SHARES[0] < cv2.contourArea(outline) / mask.size < _SHARES[1]
        if plausible and np.median(frame[~dark]) - frame[mask > 0].mean() > _LEAST_CONTRAST:
            return Specimen(frame, mask, outline[:, 0].astype(float))
    raise Refusal("no-specimen", "No specimen stands out. Photograph one on a plain background.")


def _upright(specimen: Specimen) -> Floats:
    """The 2×3 map that lays the long axis along x about the origin, longer tails positive."""
    points = np.argwhere(specimen.mask)[:, ::-1]
    centre = points.mean(axis=0)
    axes = np.linalg.eigh(np.cov(points.T))[1].T[::-1]
    axes = axes * np.where((((points - centre) @ axes.T) ** 3).sum(axis=0) < 0, -1, 1)[:, None]
    return np.column_stack([axes, -axes @ centre])


def _families(specimen: Specimen, to_upright: Floats) -> Floats:
    """The Scenedesmus paper's 215 values, on a crop that the specimen fills."""
    upright = cv2.transform(specimen.outline_px[None], to_upright)[0]
    scale = (_CROP_PX / 2 - 2) / np.linalg.norm(upright, axis=1).max()
    to_crop = scale * to_upright + np.array([0, 0, (_CROP_PX - 1) / 2])
    cut_out = cv2.GaussianBlur(np.where(specimen.mask, specimen.grey, np.uint8(255)), (0, 0), 0.8)
    crop = cv2.warpAffine(cut_out, to_crop, (_CROP_PX, _CROP_PX), borderValue=(255,))
    mask = cv2.warpAffine(specimen.mask * np.uint8(255), to_crop, (_CROP_PX, _CROP_PX)) > 127
    row: Floats = describe(crop[None], mask[None], np.array([(_CROP_PX / scale) ** 2]))[0]
    return row
