"""Outer contours of a plausible size that have a child contour."""

import cv2
import numpy as np

from coenocount.arrays import Grey, Ints, Mask
from coenocount.vision.flatten import UM_PER_PX

_AREAS_UM2 = (8.0, 6000.0)  # from a small lone cell to a heap of large coenobia


def candidate_contours(poster: Grey, dark: Mask) -> list[Ints]:
    """A child is a hole, as a clear cell leaves, or a darker grey, as a pigmented one does.

    Stains and shadows have neither.
    """
    contours, hierarchy = cv2.findContours(dark, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return []
    _, parts = cv2.connectedComponents(dark)
    with_core = set(np.unique(parts[poster == 0]).tolist())
    return [
        contour
        for contour, (_, _, child, parent) in zip(contours, hierarchy[0].tolist(), strict=True)
        if parent < 0
        and (child >= 0 or parts[contour[0, 0, 1], contour[0, 0, 0]] in with_core)
        and _AREAS_UM2[0] <= cv2.contourArea(contour) * UM_PER_PX**2 <= _AREAS_UM2[1]
    ]


def filled(contours: list[Ints], shape: tuple[int, ...]) -> Ints:
    """Label k fills `contours[k - 1]`; one that lies inside another keeps its own label."""
    labels = np.zeros(shape, np.float32)  # which cv2.remap can sample
    for index in np.argsort([-cv2.contourArea(contour) for contour in contours]).tolist():
        cv2.fillPoly(labels, [contours[index]], (index + 1,))
    return labels
