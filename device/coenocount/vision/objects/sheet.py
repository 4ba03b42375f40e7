"""The candidates' boxes packed on one sheet, so that no later step pays for empty glass."""

from dataclasses import dataclass

import cv2
import numpy as np

from coenocount.arrays import Floats, Ints, Mask
from coenocount.vision.flatten import FlatField
from coenocount.vision.objects.candidates import BLOCK_PX, Candidates

SIDE_MULTIPLE_PX = 8  # the finder halves the sheet three times

_WIDTH_BLOCKS = 96


@dataclass(frozen=True, eq=False)
class Sheet:
    absorbance: Floats
    lines: Floats
    owned: Mask  # a box also shows parts of its neighbours, which their own boxes analyse
    contrast: float
    shifts_px: Ints  # for each block, x and y of the flat field less those of the sheet


@dataclass(frozen=True, eq=False)
class Packing:
    """Where each box goes, in blocks."""

    candidates: Candidates
    boxes: list[list[int]]  # left, top, width, height, then left and top on the sheet
    size: tuple[int, int]  # height, width
    whole: bool  # the boxes were larger than the field, so the field itself is the one box

    def pack(self, image: Floats) -> Floats:
        """The same boxes of any image that lies on the flat field's pixels."""
        sheet = np.zeros([side * BLOCK_PX for side in self.size], image.dtype)
        for left, top, width, height, x, y in (np.array(self.boxes, int) * BLOCK_PX).tolist():
            part = image[top : top + height, left : left + width]
            sheet[y : y + part.shape[0], x : x + part.shape[1]] = part
        return sheet

    def sheet(self, flat: FlatField) -> Sheet:
        owned = np.zeros(self.size, np.uint8)
        shifts_px = np.zeros((*self.size, 2), np.int16)
        labels, ids = self.candidates.labels, self.candidates.ids
        if self.whole:
            owned[: labels.shape[0], : labels.shape[1]] = np.isin(labels, ids)
        else:
            for label, (left, top, width, height, x, y) in zip(ids, self.boxes, strict=True):
                place = np.s_[y : y + height, x : x + width]
                owned[place] = labels[top : top + height, left : left + width] == label
                shifts_px[place] = ((left - x) * BLOCK_PX, (top - y) * BLOCK_PX)
        owned_px = cv2.resize(
            owned, None, fx=BLOCK_PX, fy=BLOCK_PX, interpolation=cv2.INTER_NEAREST
        )
        # An object that the field's edge cuts would run on into the next box, and take its place.
        for *_, width, height, x, y in (np.array(self.boxes, int) * BLOCK_PX).tolist():
            cv2.rectangle(owned_px, (x, y), (x + width - 1, y + height - 1), (0,))
        return Sheet(
            self.pack(flat.absorbance),
            self.pack(flat.lines),
            owned_px.view(bool),
            self.candidates.contrast,
            shifts_px,
        )


def plan_packing(candidates: Candidates) -> Packing:
    """Shelves, tallest boxes first."""
    boxes = candidates.boxes.tolist()
    width = max([_WIDTH_BLOCKS, *(box[2] for box in boxes)])
    x = y = shelf_height = 0
    for box in sorted(boxes, key=lambda box: -box[3]):
        if x + box[2] > width:
            x, y, shelf_height = 0, y + shelf_height, 0
        box.extend((x, y))
        x, shelf_height = x + box[2], max(shelf_height, box[3])
    height = y + shelf_height

    whole = height * width > candidates.labels.size
    if whole:
        height, width = candidates.labels.shape
        boxes = [[0, 0, width, height, 0, 0]]
    step = SIDE_MULTIPLE_PX // BLOCK_PX
    size = (max(step, height + -height % step), width + -width % step)
    return Packing(candidates, boxes, size, whole)
