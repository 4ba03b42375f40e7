"""A flat field to outlined and described objects. Training calls this too."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from coenocount.arrays import Floats, Grey, Ints, Points
from coenocount.vision.flatten import FlatField
from coenocount.vision.objects.candidates import Wanted
from coenocount.vision.paper.candidates import candidate_contours, filled
from coenocount.vision.paper.crops import CROP_PX, Frames, spectrum_angles
from coenocount.vision.paper.features import describe
from coenocount.vision.paper.outlines import active_contours
from coenocount.vision.paper.prepare import BACKGROUND, dark_parts, grey_view

_BATCH = 512  # cv2.remap takes fewer than 32768 rows
_NEAR = np.ones((5, 5), np.uint8)
_LONGEST_SKIPPED_PX = 96  # a longer contour may reach well into what this photo owns


@dataclass(frozen=True, eq=False)
class Outlined:
    outline_px: Points  # in the flat field
    centre_px: Points
    area_px: float
    height_px: float  # along its cells
    features: Floats


def survey(flat: FlatField, wanted: Wanted | None = None) -> list[Outlined]:
    grey = grey_view(flat)
    contours = candidate_contours(*dark_parts(grey))
    labels = filled(contours, grey.shape)
    numbers = np.arange(1, len(contours) + 1)
    if wanted is not None and contours:
        boxes = np.array([cv2.boundingRect(contour) for contour in contours])
        long = boxes[:, 2:].max(axis=1) > _LONGEST_SKIPPED_PX
        numbers = numbers[long | wanted(flat.to_um(boxes[:, :2] + boxes[:, 2:] / 2))]
    objects: list[Outlined] = []
    for start in range(0, len(numbers), _BATCH):
        batch = numbers[start : start + _BATCH]
        objects += _outlined(grey, labels, batch, Frames.around([contours[n - 1] for n in batch]))
    return objects


def _outlined(grey: Grey, labels: Floats, numbers: Ints, frames: Frames) -> Iterator[Outlined]:
    frames = frames.turned(spectrum_angles(_crops(grey, labels, numbers, frames)))
    crops = _crops(grey, labels, numbers, frames)
    masks = active_contours(np.minimum(crops, BACKGROUND))  # a halo is no part of the object
    scales = np.abs(frames.steps)
    features = describe(crops, masks, (scales * CROP_PX) ** 2)
    for index, mask in enumerate(masks.view(np.uint8)):
        parts = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        if parts:
            outline = parts[0] if len(parts) == 1 else cv2.convexHull(np.vstack(parts))
            moments = cv2.moments(mask, binaryImage=True)
            centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
            yield Outlined(
                outline_px=frames.to_field(index, outline[:, 0]),
                centre_px=frames.to_field(index, centre),
                area_px=float(moments["m00"] * scales[index] ** 2),
                height_px=float(mask.sum(axis=0).max() * scales[index]),
                features=features[index],
            )


def _crops(grey: Grey, labels: Floats, numbers: Ints, frames: Frames) -> Grey:
    """Each object with its near surroundings, on a plain background without its neighbours."""
    owners = frames.cut(labels, cv2.INTER_NEAREST)
    own = owners == numbers[:, None, None]
    near = np.stack([cv2.dilate(mask, _NEAR) for mask in own.view(np.uint8)]).view(bool)
    shown = own | (near & (owners == 0))
    return np.where(shown, frames.cut(grey, cv2.INTER_LINEAR), np.uint8(BACKGROUND))
