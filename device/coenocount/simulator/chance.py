"""Random draws that the simulator's parts share."""

import math
from bisect import bisect
from collections.abc import Mapping
from itertools import accumulate
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

from coenocount.arrays import Floats

T = TypeVar("T")


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return low * math.exp(rng.random() * math.log(high / low))


def sometimes(rng: Generator, chance: float, low: float, high: float) -> float:
    """Uniform between the limits with the given chance, and otherwise zero."""
    return rng.uniform(low, high) if rng.random() < chance else 0.0


def factor(rng: Generator, spread: float) -> float:
    """A log-normal factor near 1, cut off at two standard deviations."""
    return math.exp(spread * max(-2.0, min(2.0, rng.standard_normal())))


def pick(rng: Generator, weights: Mapping[T, float]) -> T:
    ends = list(accumulate(weights.values()))
    return list(weights)[bisect(ends, rng.random() * ends[-1])]


def new_seed(rng: Generator) -> int:
    return int(rng.integers(2**32))


def clouds(rng: Generator, shape: tuple[int, ...], grain_px: float) -> Floats:
    """Smooth noise of about unit variance, whose features are `grain_px` across."""
    grain_px = max(grain_px, 1.0)
    height, width = shape
    knots = rng.standard_normal(
        (int(height / grain_px) + 2, int(width / grain_px) + 2), dtype=np.float32
    )
    if grain_px == 1:
        return knots[:height, :width]
    smooth = cv2.resize(knots, None, fx=grain_px, fy=grain_px, interpolation=cv2.INTER_CUBIC)
    return smooth[:height, :width]
