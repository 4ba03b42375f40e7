"""A photo to absorbance at a fixed scale, with the lighting and the ruling divided out.

Lines and lighting multiply the light, so they subtract in log space, and a cell on a line then
looks like any other. Everything later works at UM_PER_PX, so one model serves every camera.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from coenocount.arrays import Floats, Grey, Mask, Points
from coenocount.vision.geometry import Box, Ruling

UM_PER_PX = 0.625
MARGIN_UM = 60.0  # an object centred in a square lies wholly within this of it

_STEP_PX = 8  # lighting and lines are estimated from means over this many pixels
_LIGHT_WINDOW_STEPS = 21  # 105 µm, far wider than any organism
_LINE_WINDOW_STEPS = 32  # 160 µm along a line
_MAP_STEP_PX = 16
_BLACK_LEVEL = 10  # keeps the noise of a dark field finite in log space
_LOG = np.log(np.arange(256, dtype=np.float32) + _BLACK_LEVEL)


@dataclass(frozen=True, eq=False)
class FlatField:
    """Pixel (x, y) lies at `origin_um + UM_PER_PX * (x, y)` in the photo's ruling frame."""

    absorbance: Floats  # float32, natural log; positive is darker than the background
    lines: Floats  # float32, the absorbance of the ruling that was taken out
    seen: Mask  # bool; absorbance is 0 elsewhere
    origin_um: tuple[float, float]

    def to_um(self, points_px: Points) -> Points:
        points_um: Points = np.asarray(points_px) * UM_PER_PX + self.origin_um
        return points_um


def flatten(grey: Grey, ruling: Ruling) -> FlatField:
    """The central squares in view and a margin round them, turned square to the ruling."""
    box_um = _box_to_flatten(ruling)
    origin_um = (box_um.left, box_um.top)
    size_px = (_whole_steps(box_um.right - box_um.left), _whole_steps(box_um.bottom - box_um.top))
    upright = _rectify(grey, ruling, origin_um, size_px)
    seen = np.zeros(upright.shape, np.uint8)
    view_px = np.round((ruling.view_um - origin_um) / UM_PER_PX).astype(np.int32)
    cv2.fillPoly(seen, [view_px], (1,))

    absorbance = _absorbance(upright)
    lines = _lines(absorbance, seen)
    absorbance -= lines
    absorbance *= seen
    return FlatField(absorbance, lines, seen.view(bool), origin_um)


def flatten_plain(grey: Grey, um_per_px: float) -> FlatField:
    """A photo without a ruling. Its frame is its own pixels times `um_per_px`."""
    scale = um_per_px / UM_PER_PX
    method = cv2.INTER_AREA if scale < 0.7 else cv2.INTER_CUBIC
    scale = max(scale, 1 / min(grey.shape))  # leaves at least one pixel
    scaled = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=method)
    absorbance = _absorbance(scaled)
    origin_um = (UM_PER_PX - um_per_px) / 2
    return FlatField(
        absorbance, np.zeros_like(absorbance), np.ones(scaled.shape, bool), (origin_um, origin_um)
    )


def _box_to_flatten(ruling: Ruling) -> Box:
    central_um = np.reshape(ruling.central_um, (2, 2))
    low = np.maximum(central_um[0] - MARGIN_UM, ruling.view_um.min(axis=0))
    high = np.minimum(central_um[1] + MARGIN_UM, ruling.view_um.max(axis=0))
    low = np.floor(low / UM_PER_PX) * UM_PER_PX  # so that middle lines run through pixel centres
    return Box(*low.tolist(), *high.tolist())


def _whole_steps(length_um: float) -> int:
    return max(1, math.ceil(length_um / UM_PER_PX / _MAP_STEP_PX)) * _MAP_STEP_PX


def _rectify(
    grey: Grey, ruling: Ruling, origin_um: tuple[float, float], size_px: tuple[int, int]
) -> Grey:
    # Averaging first keeps the noise of a fine photo from folding into the result.
    binning = max(1, round(UM_PER_PX / ruling.um_per_px))
    if binning > 1:
        height, width = (side // binning * binning for side in grey.shape)
        grey = cv2.resize(
            grey[:height, :width],
            (width // binning, height // binning),
            interpolation=cv2.INTER_AREA,
        )
    # The map is smooth, so it is evaluated on a coarse grid, one knot wider than the image.
    x_px, y_px = (
        (np.arange(-1, side // _MAP_STEP_PX + 1) + 0.5) * _MAP_STEP_PX - 0.5 for side in size_px
    )
    knots_um = np.stack(np.meshgrid(x_px, y_px), axis=-1) * UM_PER_PX + origin_um
    source_px = (ruling.to_px(knots_um.reshape(-1, 2)) + 0.5) / binning - 0.5
    inside = np.s_[_MAP_STEP_PX:-_MAP_STEP_PX, _MAP_STEP_PX:-_MAP_STEP_PX]
    map_x, map_y = (
        cv2.resize(
            axis.reshape(knots_um.shape[:2]).astype(np.float32),
            None,
            fx=_MAP_STEP_PX,
            fy=_MAP_STEP_PX,
        )[inside]
        for axis in source_px.T
    )
    return cv2.remap(grey, map_x, map_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def _absorbance(grey: Grey) -> Floats:
    height, width = grey.shape
    coarse_size = (max(1, width // _STEP_PX), max(1, height // _STEP_PX))
    coarse = cv2.resize(grey, coarse_size, interpolation=cv2.INTER_AREA)
    pad = _LIGHT_WINDOW_STEPS // 2
    padded = cv2.copyMakeBorder(coarse, pad, pad, pad, pad, cv2.BORDER_REFLECT)
    light = cv2.medianBlur(padded, _LIGHT_WINDOW_STEPS)[pad:-pad, pad:-pad]
    absorbance: Floats = cv2.resize(cv2.GaussianBlur(_LOG[light], (0, 0), 1.5), (width, height))
    absorbance -= cv2.LUT(grey, _LOG)
    return absorbance


def _lines(absorbance: Floats, seen: Mask) -> Floats:
    height, width = absorbance.shape
    half_step = _STEP_PX // 2
    along_rows = cv2.resize(absorbance, (width // _STEP_PX, height))
    along_columns = cv2.resize(absorbance, (width, height // _STEP_PX))
    rows = _running_median(along_rows, seen[:, half_step::_STEP_PX])
    # What the rows took of the background must not be taken again by the columns.
    along_columns -= cv2.resize(rows, along_columns.shape[::-1])
    columns = _running_median(along_columns.T, seen[half_step::_STEP_PX].T).T

    row_lines = cv2.resize(rows, (width, height))
    column_lines = cv2.resize(columns, (width, height))
    overlap = _crossing_overlap(absorbance, row_lines, column_lines, seen, rows, columns)
    lines: Floats = cv2.multiply(row_lines, column_lines, scale=-overlap)
    lines += row_lines
    lines += column_lines
    return lines


def _running_median(values: Floats, seen: Mask) -> Floats:
    """Medians of the seen values along each row, in half-overlapping windows evenly spread."""
    length, half = values.shape[1], _LINE_WINDOW_STEPS // 2
    count = max(1, round(length / half))
    starts = ((np.arange(count) + 0.5) * length / count).astype(int)
    padded = np.full((len(values), length + 2 * half), np.inf, np.float32)
    np.copyto(padded[:, half:-half], values, where=seen.view(bool))
    windows = sliding_window_view(padded, _LINE_WINDOW_STEPS, axis=1)[:, starts]
    windows.sort(axis=2)
    samples = np.count_nonzero(windows < np.inf, axis=2, keepdims=True)
    medians = np.take_along_axis(windows, samples // 2, axis=2)
    return np.where(samples > 0, medians, np.float32(0))[..., 0]


def _crossing_overlap(
    absorbance: Floats,
    row_lines: Floats,
    column_lines: Floats,
    seen: Mask,
    rows: Floats,
    columns: Floats,
) -> float:
    """The k of `row + column - k * row * column`: glass is not etched twice where lines cross."""
    strengths = np.abs(rows).mean(axis=1), np.abs(columns).mean(axis=0)
    crossings = np.ix_(*(np.flatnonzero(s > 0.6 * np.quantile(s, 0.99))[:200] for s in strengths))
    row, column = row_lines[crossings], column_lines[crossings]
    usable = seen[crossings].view(bool) & (row * column > 1e-4)
    if not usable.any():
        return 0.0
    excess = row + column - absorbance[crossings]
    return float(np.median(excess[usable] / (row * column)[usable]))
