"""Measures of a specimen's surface: its tone, and its ridges and valleys at several widths."""

import cv2
import numpy as np

from coenocount.arrays import Floats, Grey, Mask

_SCALES_PX = (0.7, 1.4, 2.8)
_QUANTILES = (0.02, 0.1, 0.5, 0.9, 0.98)
_DIRECTIONS = 5  # from along the long axis to across it
_RIM_PX = 3.0


def vein_measures(grey: Grey, mask: Mask, to_upright: Floats) -> Floats:
    """Taken inside the rim, where the edge does not pass for a vein."""
    left, top, width, height = cv2.boundingRect(mask)
    box = np.s_[top : top + height, left : left + width]
    depths = cv2.distanceTransform(np.pad(mask[box], 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
    inner = depths >= min(_RIM_PX, depths.max() / 2)
    weights, values = inner.astype(np.float32), grey[box].astype(np.float32)
    axis_angle = np.arctan2(to_upright[0, 1], to_upright[0, 0])

    tones = np.quantile(values[inner], _QUANTILES)
    rim = values[(depths > 0) & (depths <= _RIM_PX)].mean() - tones[2]
    measures = [tones[2], rim, *np.diff(tones)]
    for scale in _SCALES_PX:
        blurred, share = (cv2.GaussianBlur(i, (0, 0), scale) for i in (values * weights, weights))
        smooth = blurred / np.maximum(share, 1e-6)
        x, y, xx, xy, yy = (
            cv2.Sobel(smooth, -1, *order)[inner]
            for order in ((1, 0), (0, 1), (2, 0), (1, 1), (0, 2))
        )
        mean, lopsided = (xx + yy) / 2, (xx - yy) / 2 + 1j * xy
        strength = np.abs(lopsided)
        for response in (mean + strength, mean - strength, np.hypot(x, y)):
            typical = np.abs(response).mean() + 1e-3
            measures += [np.log(typical), *np.quantile(response, _QUANTILES) / typical]
        turns = np.abs(np.angle(lopsided * np.exp(-2j * axis_angle)))
        for kind in (mean > 0, mean < 0):  # valleys, then ridges
            sums = np.histogram(turns, _DIRECTIONS, (0, np.pi), weights=strength * kind)[0]
            measures += [*sums / (strength.sum() + 1e-6)]
    return np.array(measures)
