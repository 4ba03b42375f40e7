"""Air under the coverslip. A bubble holds no cells, so its area must not count as volume."""

import cv2
import numpy as np

from coenocount.arrays import Floats, Mask, Points

RIM_ABSORBANCE = 0.25
MIN_RADIUS_UM = 30.0
MIN_ARC_UM = 150.0  # longer than a chain of coenobia that follows a circle by chance
MIN_ARC_RADIANS = 0.5  # a scratch or a fibre is straighter
RIM_TOLERANCE_UM = 3.0
MIN_ON_RIM = 0.4  # share of the convex hull's length


def find_bubbles(absorbance: Floats, um_per_px: float) -> Mask:
    """The discs whose rim shows, whole or in part, as a dark arc."""
    discs = np.zeros(absorbance.shape, np.uint8)
    dark = (absorbance > RIM_ABSORBANCE).view(np.uint8)
    for contour in cv2.findContours(dark, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        if len(contour) * um_per_px < MIN_ARC_UM:
            continue
        if circle := _rim_circle(contour[:, 0] * um_per_px):
            x, y, radius = (round(length_um / um_per_px) for length_um in circle)
            cv2.circle(discs, (x, y), radius, (1,), cv2.FILLED)
    return discs.view(bool)


def _rim_circle(outline_um: Points) -> tuple[float, float, float] | None:
    """The circle that most of the outline follows. Cells that touch a rim only add stray points."""
    count = len(outline_um)
    starts = np.arange(0, count, max(1, count // 24))
    gaps = np.array([count // 4, count // 8, count // 16])
    triples = outline_um[(starts[:, None, None] + gaps[:, None] * np.arange(3)) % count]
    triples = triples.reshape(-1, 3, 2)
    sides = triples[:, 1:] - triples[:, :1]
    curved = np.abs(np.linalg.det(sides)) > 1
    offsets = np.linalg.solve(2 * sides[curved], (sides[curved] ** 2).sum(axis=2, keepdims=True))
    centres, radii = triples[curved, 0] + offsets[..., 0], np.hypot(*offsets[..., 0].T)
    distances = np.linalg.norm(outline_um - centres[:, None], axis=2)
    on_rim = (np.abs(distances - radii[:, None]) < RIM_TOLERANCE_UM) & (
        radii[:, None] > MIN_RADIUS_UM
    )
    if not on_rim.any():
        return None
    best = on_rim.sum(axis=1).argmax()
    x, y = (outline_um[on_rim[best]] - centres[best]).T
    angles = np.sort(np.arctan2(y, x))
    gaps_um = np.diff(angles, append=angles[0] + 2 * np.pi) * radii[best]
    arc_um = gaps_um[gaps_um < 2 * RIM_TOLERANCE_UM].sum()
    hull_um = cv2.arcLength(cv2.convexHull(outline_um.astype(np.float32)), True)
    if arc_um < max(MIN_ARC_UM, MIN_ARC_RADIANS * radii[best], MIN_ON_RIM * hull_um):
        return None
    return centres[best, 0], centres[best, 1], radii[best]
