"""Measures of an outline: its proportions, its profile, its waves and its teeth."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from coenocount.arrays import Floats, Points

_POINTS = 512
_SLICES = 12
_HARMONICS = 12
_SCALES = (1.5, 3, 6, 12, 24)  # in points along the outline


def outline_measures(outline_px: Points) -> Floats:
    """The outline lies about its centroid, with its long axis along x."""
    points = _evenly_spaced(outline_px)
    return np.hstack([_proportions(outline_px), _profile(points), _waves(points), _teeth(points)])


def _evenly_spaced(outline_px: Points) -> Floats:
    """As complex numbers, anticlockwise."""
    if cv2.contourArea(outline_px.astype(np.float32), oriented=True) < 0:
        outline_px = outline_px[::-1]
    ring = gaussian_filter1d(outline_px, 1.0, axis=0, mode="wrap") @ (1, 1j)
    ring = np.append(ring, ring[0])
    along = np.append(0, np.cumsum(np.abs(np.diff(ring))))
    points: Floats = np.interp(np.linspace(0, along[-1], _POINTS, endpoint=False), along, ring)
    return points


def _proportions(outline_px: Points) -> Floats:
    outline = outline_px.astype(np.float32)
    hull = cv2.convexHull(outline)
    area, hull_area = cv2.contourArea(outline), cv2.contourArea(hull)
    perimeter, hull_perimeter = cv2.arcLength(outline, True), cv2.arcLength(hull, True)
    length, width = np.ptp(outline, axis=0)
    ratios = [length / width, area / (length * width), perimeter**2 / area]
    excesses = [hull_area / area - 0.99, perimeter / hull_perimeter - 0.99]
    return np.log([area, length, width, *ratios, *excesses])


def _profile(points: Floats) -> Floats:
    """Widths along the axis: as they come, and folded so that base and tip may change places."""
    along = (points.real - points.real.min()) / np.ptp(points.real)
    slices = np.minimum((along * _SLICES).astype(int), _SLICES - 1)
    widths = np.array([np.ptp(points.imag[slices == k]) for k in range(_SLICES)])
    widths /= widths.max()
    front, back = widths[: _SLICES // 2], widths[::-1][: _SLICES // 2]
    return np.hstack([widths, front + back, np.abs(front - back)])


def _waves(points: Floats) -> Floats:
    radii = np.abs(points) / np.abs(points).mean()
    spectrum = np.abs(np.fft.rfft(radii))[1:] / _POINTS
    bands = np.add.reduceat(spectrum**2, [12, 16, 24, 32, 48, 64, 96, 128]) ** 0.5
    return np.hstack([spectrum[:_HARMONICS], np.log(bands + 1e-6), np.quantile(radii, (0, 0.5, 1))])


def _teeth(points: Floats) -> Floats:
    """At each scale, how far the outline lies inside and outside its smoothed self."""
    measures = []
    for scale in _SCALES:
        smooth = gaussian_filter1d(points, scale, mode="wrap")
        heading = np.roll(smooth, -1) - np.roll(smooth, 1)
        offsets = ((smooth - points) * np.exp(-1j * np.angle(heading))).imag / scale
        measures += [*np.quantile(offsets, (0, 0.05, 0.25, 0.5, 0.75, 0.95, 1)), offsets.std()]
    return np.array(measures)
