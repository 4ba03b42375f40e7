"""Air under the coverslip. A bubble holds no cells, so its area must not count as volume."""

import cv2
import numpy as np

from coenocount.arrays import Floats, Mask, Points

RIM_ABSORBANCE = 0.25
RADII_UM = (30.0, 1500.0)  # a smaller bubble displaces too little to matter
MIN_ARC_UM = 150.0  # longer than a chain of coenobia that follows a circle by chance
MIN_RIM_SHARE = 0.7  # of the circle that is in view; a curved fibre ends sooner
_TOLERANCE_UM = 3.0
_FIELD_STOP_UM = 12.0  # an eyepiece leaves a dark ring this far inside the view

_Circle = tuple[Points, float]


def find_bubbles(absorbance: Floats, seen: Mask, um_per_px: float) -> Mask:
    """The discs whose rim shows as a dark circle, whole or cut by the border of the view."""
    reach_px = 2 * round(_FIELD_STOP_UM / um_per_px) + 1
    kernel = np.ones((reach_px, reach_px), np.uint8)
    inner = cv2.erode(seen.astype(np.uint8), kernel, borderValue=(0,))
    dark = (absorbance > RIM_ABSORBANCE) * inner
    discs = np.zeros_like(dark)
    for contour in cv2.findContours(dark, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        if len(contour) * um_per_px < MIN_ARC_UM:
            continue
        circle = _best_circle(contour[:, 0] * um_per_px)
        if circle and _is_rim(circle, dark, inner, um_per_px):
            x, y, radius = (round(length_um / um_per_px) for length_um in (*circle[0], circle[1]))
            cv2.circle(discs, (x, y), radius, (1,), cv2.FILLED)
    inside: Mask = discs.view(bool) & seen
    return inside


def _best_circle(outline_um: Points) -> _Circle | None:
    """The circle that most of the outline follows. Cells that touch a rim only add stray points."""
    count = len(outline_um)
    starts = np.arange(0, count, max(1, count // 24))
    gaps = np.array([count // 4, count // 8, count // 16])
    picks = (starts[:, None, None] + gaps[:, None] * np.arange(3)) % count
    triples = outline_um[picks.reshape(-1, 3)]
    sides = triples[:, 1:] - triples[:, :1]
    curved = np.abs(np.linalg.det(sides)) > 1
    squares = (sides[curved] ** 2).sum(axis=2, keepdims=True)
    offsets = np.linalg.solve(2 * sides[curved], squares)[..., 0]
    centres, radii = triples[curved, 0] + offsets, np.hypot(*offsets.T)[:, None]
    misses = np.abs(np.linalg.norm(outline_um - centres[:, None], axis=2) - radii)
    on_circle = (misses < _TOLERANCE_UM) & (radii > RADII_UM[0])
    if not on_circle.any():
        return None
    points = outline_um[on_circle[on_circle.sum(axis=1).argmax()]]
    terms = np.column_stack([2 * points, np.ones(len(points))])
    centre = np.linalg.lstsq(terms, (points**2).sum(axis=1), rcond=None)[0][:2]
    radius = float(np.linalg.norm(points - centre, axis=1).mean())
    return (centre, radius) if RADII_UM[0] < radius < RADII_UM[1] else None


def _is_rim(circle: _Circle, dark: Mask, inner: Mask, um_per_px: float) -> bool:
    """Dark along the circle and clear on one side of it, unlike a crowd of cells."""
    centre_um, radius_um = circle
    angles = np.arange(0, 2 * np.pi, um_per_px / radius_um)
    radii_um = radius_um + _TOLERANCE_UM * np.array([[-3], [-1], [0], [1], [3]])
    x, y = (
        ((start + radii_um * wave(angles)) / um_per_px).round().astype(int).clip(0, side - 1)
        for start, wave, side in zip(centre_um, (np.cos, np.sin), dark.shape[::-1], strict=True)
    )
    samples = dark[y, x][:, inner[y, x].all(axis=0)]
    if samples.shape[1] * um_per_px < MIN_ARC_UM:
        return False
    beside = min(samples[0].mean(), samples[-1].mean())
    return bool(samples[1:-1].any(axis=0).mean() - beside > MIN_RIM_SHARE)
