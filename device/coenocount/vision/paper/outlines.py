"""Active contours without edges (Chan and Vese), for a whole stack of crops at once."""

import cv2
import numpy as np

from coenocount.arrays import Floats, Mask

_SQUARE = np.ones((3, 3), np.uint8)
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def active_contours(crops: Floats) -> Mask:
    """Each contour starts at its crop's border and moves a pixel a step, towards the split into
    the two most even greys. This is the morphological form (Márquez-Neila et al., 2014).
    """
    count, side, _ = crops.shape
    values = crops.reshape(count, -1).astype(np.float32)
    totals = values.sum(axis=1)
    # The border stays outside, which keeps the crops apart.
    start: Mask = np.tile(np.pad(np.ones((side - 2, side - 2), np.uint8), 1), (count, 1))
    inside = start
    for _ in range(side // 2 + 2):
        members = inside.reshape(count, -1)
        sizes, sums = members.sum(axis=1, dtype=np.float32), (values * members).sum(axis=1)
        inner, outer = sums / np.maximum(sizes, 1), (totals - sums) / (side**2 - sizes)
        nearer = (values - ((inner + outer) / 2)[:, None]) * (inner - outer)[:, None] > 0
        fits = nearer.view(np.uint8).reshape(-1, side)
        inside = cv2.erode(inside, _SQUARE) | (cv2.dilate(inside, _SQUARE) & fits & start)
    # Curvature acts only now: during the descent it would breach a clear cell's thin rim.
    smooth: Mask = cv2.medianBlur(cv2.morphologyEx(inside, cv2.MORPH_CLOSE, _CROSS), 3)
    smooth &= start
    return smooth.reshape(crops.shape).view(bool)
