"""A photo to absorbance at a fixed scale, with the lighting and the ruling divided out.

Lines and lighting multiply the light, so they subtract in log space, and a cell on a line then
looks like any other. Everything later works at UM_PER_PX, so one model serves every camera.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from coenocount.arrays import Floats, Grey, Mask, Points
from coenocount.vision.geometry import Box, Ruling

UM_PER_PX = 0.625
MARGIN_UM = 60.0  # an object centred in a square lies wholly within this of it

_STEP_PX = 8  # lighting and lines are estimated from means over this many pixels
_LIGHT_WINDOW_STEPS = 21  # 105 µm, far wider than any organism
_LINE_WINDOW_STEPS = 32  # 160 µm along a line
_SIDE_MULTIPLE_PX = 16
_MAP_STEP_PX = 32
_BAND_PX = 64  # this many rows at a time stay in the processor's cache
_MIDDLES = np.s_[_STEP_PX // 2 :: _STEP_PX]
_BEYOND = 100.0  # larger than any absorbance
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

    light = _light(upright, seen)
    lines = _lines(upright, seen, light)
    return FlatField(_absorbance(upright, seen, light, lines), lines, seen.view(bool), origin_um)


def flatten_plain(grey: Grey, um_per_px: float) -> FlatField:
    """A photo without a ruling. Its frame is its own pixels times `um_per_px`."""
    scale = um_per_px / UM_PER_PX
    method = cv2.INTER_AREA if scale < 0.7 else cv2.INTER_CUBIC
    scale = max(scale, 1 / min(grey.shape))  # leaves at least one pixel
    scaled = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=method)
    padding = [(0, -side % _SIDE_MULTIPLE_PX) for side in scaled.shape]
    seen = np.pad(np.ones_like(scaled), padding)
    padded, lines = np.pad(scaled, padding, "edge"), np.zeros(seen.shape, np.float32)
    absorbance = _absorbance(padded, seen, _light(padded, seen), lines)
    origin_um = (UM_PER_PX - um_per_px) / 2
    return FlatField(absorbance, lines, seen.view(bool), (origin_um, origin_um))


def _box_to_flatten(ruling: Ruling) -> Box:
    central_um = np.reshape(ruling.central_um, (2, 2))
    low = np.maximum(central_um[0] - MARGIN_UM, ruling.view_um.min(axis=0))
    high = np.minimum(central_um[1] + MARGIN_UM, ruling.view_um.max(axis=0))
    low = np.floor(low / UM_PER_PX) * UM_PER_PX  # so that middle lines run through pixel centres
    return Box(*low.tolist(), *high.tolist())


def _whole_steps(length_um: float) -> int:
    return max(1, math.ceil(length_um / UM_PER_PX / _SIDE_MULTIPLE_PX)) * _SIDE_MULTIPLE_PX


def _rectify(
    grey: Grey, ruling: Ruling, origin_um: tuple[float, float], size_px: tuple[int, int]
) -> Grey:
    # Averaging first keeps the noise of a fine photo from folding into the result.
    binning = max(1, round(UM_PER_PX / ruling.um_per_px))
    if binning > 1:
        grey = _shrunk(grey, binning)
    # The map is smooth, so it is evaluated on a coarse grid that reaches beyond the image.
    step, (width, height) = _MAP_STEP_PX, size_px
    x_px, y_px = ((np.arange(-1, side // step + 2) + 0.5) * step - 0.5 for side in size_px)
    knots_um = np.stack(np.meshgrid(x_px, y_px), axis=-1) * UM_PER_PX + origin_um
    source_px = (ruling.to_px(knots_um.reshape(-1, 2)) + 0.5) / binning - 0.5
    inside = np.s_[step : step + width], np.s_[step : step + height]
    across = _interpolation(len(x_px), len(x_px) * step)[inside[0]].T
    down = _interpolation(len(y_px), len(y_px) * step)[inside[1]]
    knots_px = source_px.T.reshape(2, len(y_px), -1).astype(np.float32) @ across
    upright = np.empty((height, width), np.uint8)
    for top in range(0, height, _BAND_PX):
        band, near = np.s_[top : top + _BAND_PX], np.s_[top // step : (top + _BAND_PX) // step + 2]
        map_x, map_y = down[band, near] @ knots_px[:, near]
        cv2.remap(grey, map_x, map_y, cv2.INTER_LINEAR, upright[band], cv2.BORDER_REPLICATE)
    return upright


def _shrunk(grey: Grey, factor: int) -> Grey:
    height, width = (side // factor for side in grey.shape)
    whole = grey[: height * factor, : width * factor]
    return cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA)


def _light(grey: Grey, seen: Mask) -> Floats:
    """Log of the background, one value a step."""
    coarse = _shrunk(_shrunk(_shrunk(grey, 2), 2), _STEP_PX // 4)  # halving is much the fastest
    pad = _LIGHT_WINDOW_STEPS // 2
    known = np.pad(seen[_MIDDLES, _MIDDLES], pad).view(bool)
    # Black and white in turn cancel in a median, so what is not seen has no say in it.
    neutral = (np.indices(known.shape, np.uint8).sum(axis=0, dtype=np.uint8) & 1) * np.uint8(255)
    padded = np.where(known, np.pad(coarse, pad), neutral)
    light = cv2.LUT(cv2.medianBlur(padded, _LIGHT_WINDOW_STEPS), _LOG)
    weights = known.astype(np.float32) + np.float32(1e-4)
    smooth: Floats = cv2.blur(light * weights, (5, 5)) / cv2.blur(weights, (5, 5))
    return smooth[pad:-pad, pad:-pad]


def _absorbance(grey: Grey, seen: Mask, light: Floats, lines: Floats) -> Floats:
    absorbance: Floats = cv2.resize(light, grey.shape[::-1])
    for top in range(0, len(grey), _BAND_PX):
        band = np.s_[top : top + _BAND_PX]
        absorbance[band] -= cv2.add(cv2.LUT(grey[band], _LOG), lines[band])
        np.copyto(absorbance[band], 0, where=seen[band] == 0)
    return absorbance


def _lines(grey: Grey, seen: Mask, light: Floats) -> Floats:
    height, width = grey.shape
    # Both directions are sampled as (steps along the line, place across it).
    along_rows: Floats = cv2.resize(light.T, (height, light.shape[1]))
    along_rows -= cv2.LUT(np.ascontiguousarray(grey[:, _MIDDLES].T), _LOG)
    rows = _running_median(along_rows, seen[:, _MIDDLES].T).T
    across = _interpolation(rows.shape[1], width).T
    # What the rows took of the background must not be taken again by the columns.
    along_columns = cv2.resize(light, (width, len(light))) - rows[_MIDDLES] @ across
    along_columns -= cv2.LUT(grey[_MIDDLES], _LOG)
    columns = _running_median(along_columns, seen[_MIDDLES])
    down = _interpolation(len(columns), height)

    overlap = _crossing_overlap(grey, seen, light, rows, columns)
    lines = np.empty(grey.shape, np.float32)
    for top in range(0, height, _BAND_PX):
        band = np.s_[top : top + _BAND_PX]
        row_lines, column_lines = rows[band] @ across, down[band] @ columns
        cv2.multiply(1 - overlap * row_lines, column_lines, lines[band])
        lines[band] += row_lines
    return lines


def _interpolation(knots: int, length: int) -> Floats:
    """The matrix that stretches `knots` values to `length`: far faster than resizing by it."""
    return cv2.resize(np.eye(knots, dtype=np.float32), (knots, length))


def _running_median(values: Floats, seen: Mask) -> Floats:
    """Medians of the seen values down each column, in half-overlapping windows evenly spread."""
    length, half = len(values), _LINE_WINDOW_STEPS // 2
    count = max(1, round(length / half))
    starts = ((np.arange(count) + 0.5) * length / count).astype(int)
    padded = np.empty((length + 2 * half, values.shape[1]), np.float32)
    padded[::2], padded[1::2] = -_BEYOND, _BEYOND  # these cancel, as in `_light`
    np.copyto(padded[half:-half], values, where=seen.view(bool))
    medians = np.empty((count, values.shape[1]), np.float32)
    for median, start in zip(medians, starts, strict=True):
        window = cv2.transpose(padded[start : start + _LINE_WINDOW_STEPS])
        window.sort(axis=1)
        median[:] = (window[:, half - 1] + window[:, half]) / 2
    return np.where(np.abs(medians) < _BEYOND / 4, medians, np.float32(0))


def _crossing_overlap(
    grey: Grey, seen: Mask, light: Floats, rows: Floats, columns: Floats
) -> float:
    """The k of `row + column - k * row * column`: glass is not etched twice where lines cross."""
    height, width = grey.shape
    y, x = (
        np.flatnonzero(strength > 0.6 * np.quantile(strength, 0.99))[:120]
        for strength in (np.abs(rows).mean(axis=1), np.abs(columns).mean(axis=0))
    )
    row = rows[np.ix_(y, x * rows.shape[1] // width)]
    column = columns[np.ix_(y * len(columns) // height, x)]
    usable = seen[np.ix_(y, x)].view(bool) & (row * column > 1e-4)
    if not usable.any():
        return 0.0
    absorbance = light[np.ix_(y // _STEP_PX, x // _STEP_PX)] - _LOG[grey[np.ix_(y, x)]]
    return float(np.median((row + column - absorbance)[usable] / (row * column)[usable]))
