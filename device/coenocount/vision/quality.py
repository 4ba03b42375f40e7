"""Measurements of how good a photo is. `counting.checks` judges them."""

from dataclasses import dataclass

import numpy as np

from coenocount.arrays import Floats, Grey
from coenocount.vision.flatten import UM_PER_PX, FlatField
from coenocount.vision.geometry import Ruling

CLIPPED_LEVEL = 253
_SAMPLES = 1500
_MAD_TO_SIGMA = 1.4826
_NOISE_STEP_PX = 4  # further apart than resampling and demosaicing spread one pixel's noise
_PROFILES = 6


@dataclass(frozen=True)
class Quality:
    light: float  # median grey level over the ruling, 0 to 255
    clipped: float = 0.0  # share of that area at the brightest level
    noise: float = 0.0  # standard deviation of the background, in absorbance
    line_blur_um: float = 0.0  # sigma of a Gaussian as steep as the lines; includes their width


def measure_quality(grey: Grey, ruling: Ruling, flat: FlatField) -> Quality:
    # Scattered points, since a regular grid could fall on the lines.
    height, width = flat.seen.shape
    step = _NOISE_STEP_PX
    x, y = np.random.default_rng(0).integers(0, (width - step, height - step), (_SAMPLES, 2)).T
    seen = flat.seen[y, x] & flat.seen[y + step, x + step]
    x, y = x[seen], y[seen]
    x_px, y_px = ruling.to_px(flat.to_um(np.column_stack([x, y]))).round().astype(int).T
    levels = grey[y_px.clip(0, grey.shape[0] - 1), x_px.clip(0, grey.shape[1] - 1)]
    steps = flat.absorbance[y, x] - flat.absorbance[y + step, x + step]
    return Quality(
        light=float(np.median(levels)),
        clipped=round(float(np.mean(levels >= CLIPPED_LEVEL)), 3),
        noise=round(float(_MAD_TO_SIGMA * np.median(np.abs(steps)) / np.sqrt(2)), 4),
        line_blur_um=round(max(_line_blur_um(flat.lines), _line_blur_um(flat.lines.T)), 2),
    )


def _line_blur_um(lines: Floats) -> float:
    """From rows across the upright lines: a Gaussian's steepest slope is 0.607 height / sigma."""
    profiles = lines[np.linspace(0, len(lines) - 1, _PROFILES + 2).astype(int)[1:-1]]
    profiles = profiles - np.median(profiles, axis=1, keepdims=True)
    height = np.quantile(np.abs(profiles), 0.98)
    slope = np.quantile(np.abs(profiles[:, 2:] - profiles[:, :-2]), 0.98) / (2 * UM_PER_PX)
    return float(0.607 * height / slope) if slope else 0.0
