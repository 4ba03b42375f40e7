"""Brightness across short pieces of line, and where the line lies in such a profile."""

from enum import Enum, auto
from functools import cache

import cv2
import numpy as np

from coenocount.arrays import Floats, Grey
from coenocount.vision.ruling.view import View, to_level

STEP_UM = 1.25
ACROSS_UM = STEP_UM * np.arange(-16, 17, dtype=np.float32)
LENGTH_UM = 35.0  # stops short of the crossing lines
MIDDLE = len(ACROSS_UM) // 2
TRIPLE_HALF_WIDTH_UM = 7.0
CROPPED_HALF_WIDTH_UM = 1.3
SEARCH_UM = 12.0
BLACK_LEVEL = 10  # keeps the noise of a dark field finite
CORE = np.abs(ACROSS_UM) <= 9


class Reading(Enum):
    """How the samples along a line become one profile, in the order in which to try them."""

    PLAIN = auto()  # the median of five, which drops a cell on the line
    FAINT = auto()  # the median of five means of three, against noise
    CROWDED = auto()  # the brightest of five, which drops more cells if they are dark
    CROPPED = auto()  # as PLAIN, but half a triple line will do to tell what it is


def sample(
    view: View, frames: Floats, polarity: int, widest_um: float, reading: Reading
) -> tuple[Floats, Floats]:
    """Profiles as contrast, lines positive, and how far from its middle each leaves the view.

    Each of the (n, 2, 3) `frames` has as columns, in pixels: the centre, a step of 1 µm across the
    line and one along it. Whatever is broader than `widest_um` is background.
    """
    frames = frames.astype(np.float32)
    lit = view.shows(*(frames[:, axis] @ _basis(1) for axis in (0, 1)))
    summed = 3 if reading is Reading.FAINT else 1
    rows = _rows(view, frames, 5 * summed).reshape(5, summed, *lit.shape).sum(1, dtype=np.int16)
    upward = polarity * (rows.max(axis=0) if reading is Reading.CROWDED else median_of_five(*rows))
    if not lit.all():
        # Beside the rim a triple line fills most of what is lit, so the median would be on it.
        ranked = np.sort(np.where(lit, upward, upward.max()), axis=1)
        floor = ranked[np.arange(len(ranked)), lit.sum(axis=1) // 4, None]
        upward = np.where(lit, upward, floor)
    window = np.ones((1, round(widest_um / STEP_UM)), np.uint8)
    floor = cv2.morphologyEx(upward, cv2.MORPH_OPEN, window, borderType=cv2.BORDER_REPLICATE)
    light = np.abs(floor[:, MIDDLE, None]).astype(np.float32) + summed * BLACK_LEVEL
    lit_um = np.where(lit, np.inf, np.abs(ACROSS_UM)).min(axis=1)
    return (upward - floor) / light, lit_um


def _rows(view: View, frames: Floats, rows: int) -> Grey:
    """Grey levels by row along the line, frame and place across the line."""
    level = view.level_for(1.2 * STEP_UM * float(np.hypot(*frames[:, :, 1].T).mean()))
    scaled = frames / 2**level
    scaled[:, :, 0] = to_level(frames[:, :, 0], level)
    x, y = (scaled[:, axis] @ _basis(rows) for axis in (0, 1))
    patches = cv2.remap(view.levels[level], x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.ascontiguousarray(patches.reshape(len(frames), rows, -1).transpose(1, 0, 2))


@cache
def _basis(rows: int) -> Floats:
    along_um = LENGTH_UM * ((np.arange(rows, dtype=np.float32)[:, None] + 0.5) / rows - 0.5)
    return np.stack(np.broadcast_arrays(np.float32(1), ACROSS_UM, along_um)).reshape(3, -1)


def median_of_five(a: Floats, b: Floats, c: Floats, d: Floats, e: Floats) -> Floats:
    low = np.maximum(np.minimum(a, b), np.minimum(c, d))
    high = np.minimum(np.maximum(a, b), np.maximum(c, d))
    return np.asarray(np.maximum(np.minimum(low, high), np.minimum(np.maximum(low, high), e)))


def _bell(sigma_um: float, side: int = 0) -> Floats:
    """Column k averages a profile round its sample k, or on one side of it only."""
    distance = ACROSS_UM[:, None] - ACROSS_UM
    weights = np.exp(-0.5 * (distance / sigma_um) ** 2) * (side * distance >= 0)
    return np.asarray(weights / weights.sum(axis=0))


# Wide enough to see a triple line as one.
LINE_FILTER = _bell(4) - _bell(10)
# Narrow, for a line whose place is known: mottle is wider than that.
SIDE_FILTERS = np.stack([(_bell(1.8) - _bell(10, side))[:, MIDDLE] for side in (-1, 1)], axis=1)


def strengths(profiles: Floats) -> Floats:
    """How far the middle of each profile stands above both sides: a line does, an edge does not."""
    return np.asarray((profiles @ SIDE_FILTERS).min(axis=1))


def masses(profiles: Floats) -> Floats:
    """The area under each line, which blur keeps and three lines treble."""
    return np.asarray(profiles[:, CORE].mean(axis=1) - profiles[:, ~CORE].mean(axis=1))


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
