"""Brightness across short pieces of line, and where the line lies in such a profile."""

import cv2
import numpy as np

from coenocount.arrays import Floats, Mask, Points
from coenocount.vision.ruling.view import View, to_level

STEP_UM = 1.25
ACROSS_UM = STEP_UM * np.arange(-16, 17, dtype=np.float32)
ALONG_UM = np.linspace(-14, 14, 5, dtype=np.float32)  # stops short of the crossing lines
MIDDLE = len(ACROSS_UM) // 2
TRIPLE_HALF_WIDTH_UM = 7.0
SEARCH_UM = 12.0


def sample(
    view: View, centres_px: Points, across_px: Points, along_px: Points
) -> tuple[Floats, Mask]:
    """Profiles as contrast to their background, and which of them have a whole line in view.

    `across_px` and `along_px` are steps of 1 µm. The median along the line drops cells on it.
    """
    level = view.level_for(1.2 * STEP_UM * float(np.hypot(*across_px.T).mean()))
    basis = np.stack(np.broadcast_arrays(np.float32(1), ACROSS_UM, ALONG_UM[:, None]))
    frames = np.stack([centres_px, across_px, along_px], axis=2).astype(np.float32)
    lit = view.shows(*(frames[:, axis] @ basis[:, len(ALONG_UM) // 2] for axis in (0, 1)))
    frames[:, :, 0] = to_level(frames[:, :, 0], level)
    frames[:, :, 1:] /= 2**level
    x, y = (frames[:, axis] @ basis.reshape(3, -1) for axis in (0, 1))
    patches = cv2.remap(view.levels[level], x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    rows = patches.reshape(len(frames), len(ALONG_UM), -1).transpose(1, 0, 2)
    profiles = _median_of_five(*np.ascontiguousarray(rows)).astype(np.float32)
    ranked = np.sort(np.where(lit, profiles, np.float32(256))[:, ::2], axis=1)
    background = ranked[np.arange(len(ranked)), lit[:, ::2].sum(axis=1) // 2, None]
    contrast = lit * (profiles - background) / (background + 10)
    return contrast, lit[:, np.abs(ACROSS_UM) <= TRIPLE_HALF_WIDTH_UM].all(axis=1)


def _median_of_five(a: Floats, b: Floats, c: Floats, d: Floats, e: Floats) -> Floats:
    low = np.maximum(np.minimum(a, b), np.minimum(c, d))
    high = np.minimum(np.maximum(a, b), np.maximum(c, d))
    return np.asarray(np.maximum(np.minimum(low, high), np.minimum(np.maximum(low, high), e)))


def _line_filter() -> Floats:
    """A difference of Gaussians at each place, wide enough to see a triple line as one."""
    distance = ACROSS_UM[:, None] - ACROSS_UM
    narrow, wide = (np.exp(-0.5 * (distance / sigma_um) ** 2) for sigma_um in (4, 10))
    return np.asarray(narrow / narrow.sum(axis=0) - wide / wide.sum(axis=0))


LINE_FILTER = _line_filter()


def locate(profiles: Floats) -> tuple[Floats, Floats]:
    """Offset in µm and strength of the line in each profile; strength 0 where there is none."""
    return _peaks(profiles @ LINE_FILTER, SEARCH_UM)


def align(profiles: Floats, template: Floats) -> tuple[Floats, Floats]:
    """As `locate`, but finer, for lines of a known shape that are already within 2 µm or so."""
    shifted = np.interp(ACROSS_UM[:, None] - ACROSS_UM, ACROSS_UM, template - template.mean())
    return _peaks(profiles @ shifted.astype(np.float32), 3 * STEP_UM)


def _peaks(response: Floats, reach_um: float) -> tuple[Floats, Floats]:
    reach = round(reach_um / STEP_UM)
    best = MIDDLE - reach + response[:, MIDDLE - reach : MIDDLE + reach + 1].argmax(axis=1)
    before, peak, after = (response[np.arange(len(best)), best + k] for k in (-1, 0, 1))
    is_peak = (np.abs(best - MIDDLE) < reach) & (peak > 0)
    fraction = (after - before) / (2 * np.maximum(2 * peak - before - after, 1e-9))
    return is_peak * (ACROSS_UM[best] + STEP_UM * fraction), is_peak * peak
