"""Texture: Haralick's co-occurrence measures and local binary patterns."""

from functools import cache

import cv2
import numpy as np

from coenocount.arrays import Floats, Ints, Mask

_DIRECTIONS = ((0, 1), (1, 1), (1, 0), (1, -1))  # down, across
_RING = ((0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1))
_LBP_BINS = 59


def haralick(
    levels: Ints, masks: Mask, level_count: int = 8, distance_px: int = 1, fourteenth: bool = False
) -> Floats:
    """Thirteen measures inside the masks: their means over four directions, then their ranges.

    `levels` holds 0 to level_count - 1, and level_count is at most 15. The `fourteenth` measure,
    the maximal correlation coefficient, costs more than the others together.
    """
    count, side, _ = levels.shape
    states = level_count + 1  # the last stands for outside
    padded = np.full((count, side + distance_px, side + distance_px), level_count, np.uint8)
    np.copyto(padded[:, :side, :side], levels, where=masks, casting="unsafe")
    flat = padded.ravel()
    pixels = np.flatnonzero(flat < level_count)
    first = (pixels // padded[0].size * states + flat[pixels]) * states
    pairs = np.stack(
        [
            np.bincount(
                first + flat[pixels + (down * padded.shape[2] + across) * distance_px],
                minlength=count * states**2,
            )
            for down, across in _DIRECTIONS
        ]
    )
    matrices = pairs.reshape(-1, states, states)[:, :-1, :-1].astype(np.float32)
    matrices = matrices + matrices.transpose(0, 2, 1)
    extra = [_maximal_correlation(matrices)] if fourteenth else []
    measures = np.column_stack([_measures(matrices), *extra]).reshape(4, count, -1)
    return np.hstack([measures.mean(axis=0), np.ptp(measures, axis=0)])


def _maximal_correlation(matrices: Floats) -> Floats:
    """Haralick's Q is similar to the square of this symmetric matrix."""
    roots = np.sqrt(np.maximum(matrices.sum(axis=2), 1))
    eigenvalues = np.linalg.eigvalsh(matrices / roots[:, :, None] / roots[:, None, :])
    return np.sort(np.abs(eigenvalues), axis=1)[:, -2]


def _measures(matrices: Floats) -> Floats:
    size = matrices.shape[1]
    joint = matrices.reshape(len(matrices), -1)
    joint /= np.maximum(joint.sum(axis=1, keepdims=True), 1)
    level, sums, gaps = np.split(joint @ _marginals(size), [size, 3 * size - 1], axis=1)
    values, sum_values = np.arange(size), np.arange(2 * size - 1)
    mean = level @ values
    variance = level @ values**2 - mean**2
    contrast = gaps @ values**2
    entropy, level_entropy = _entropy(joint), _entropy(level)
    information = np.maximum(2 * level_entropy - entropy, 0)
    columns = [
        np.einsum("ij,ij->i", joint, joint),
        contrast,
        1 - contrast / np.maximum(2 * variance, 1e-4),
        variance,
        gaps @ (1 / (1 + values**2)),
        2 * mean,
        sums @ sum_values**2 - 4 * mean**2,
        _entropy(sums),
        entropy,
        contrast - (gaps @ values) ** 2,
        _entropy(gaps),
        -information / np.maximum(level_entropy, 1e-4),
        np.sqrt(1 - np.exp(-2 * information)),
    ]
    return np.stack(columns, axis=1)


@cache
def _marginals(size: int) -> Floats:
    """Takes a flat matrix to the distributions of i, of i + j and of |i - j|."""
    i, j = np.divmod(np.arange(size * size), size)
    tables = np.eye(size)[i], np.eye(2 * size - 1)[i + j], np.eye(size)[np.abs(i - j)]
    return np.hstack(tables).astype(np.float32)


def _entropy(shares: Floats) -> Floats:
    bits: Floats = -np.einsum("ij,ij->i", shares, np.log2(shares + np.float32(1e-12)))
    return bits


def lbp_histogram(crops: Floats) -> Floats:
    """Shares of the 58 uniform patterns of 8 neighbours, then of all others, inside the border."""
    count, side, _ = crops.shape
    tall = crops.astype(np.float32, copy=False).reshape(-1, side)
    patterns = np.zeros(tall.shape, np.uint8)
    for bit, kernel in enumerate(_ring_kernels()):
        patterns += (cv2.filter2D(tall, -1, kernel) >= 0).view(np.uint8) * np.uint8(1 << bit)
    bins = cv2.LUT(patterns, _uniform_bins()).reshape(crops.shape)[:, 1:-1, 1:-1]
    slots = bins + (np.arange(count) * _LBP_BINS)[:, None, None]
    totals = np.bincount(slots.ravel(), minlength=count * _LBP_BINS).reshape(count, _LBP_BINS)
    shares: Floats = totals / (side - 2) ** 2
    return shares


@cache
def _ring_kernels() -> list[Floats]:
    """Each point of the unit circle, interpolated, less the centre."""
    kernels = []
    for step in _RING:
        down, across = np.array(step) / np.hypot(*step)
        rows, columns = (np.maximum(0, 1 - np.abs(np.arange(-1, 2) - k)) for k in (down, across))
        kernel = np.outer(rows, columns).astype(np.float32)
        kernel[1, 1] -= 1
        kernels.append(kernel)
    return kernels


@cache
def _uniform_bins() -> Ints:
    uniform = np.array([(p ^ (p >> 1 | (p & 1) << 7)).bit_count() <= 2 for p in range(256)])
    return np.where(uniform, np.cumsum(uniform) - 1, _LBP_BINS - 1).astype(np.uint8)
