"""Repeatability and proportionality along a dilution series, in the manner of ISO 20391-2."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import stats

from coenocount.arrays import Floats, Ints
from coenocount.counting.intervals import TAIL, Estimate
from coenocount.errors import UsageError
from coenocount_training.validation.agreement import t_interval

FEWEST_LEVELS = 3

Verdict = Literal["proportional", "not proportional", "undecided"]


@dataclass(frozen=True)
class Level:
    fraction: float  # of the stock's concentration
    tubes: int
    counts: int
    mean_per_ml: float  # in the tubes
    cv: float | None  # between counts of one tube; between tubes where each was counted once
    departure: Estimate  # from the proportional line, as a share of it


@dataclass(frozen=True)
class Series:
    levels: tuple[Level, ...]
    stock_per_ml: Estimate
    r_squared: float
    verdict: Verdict


def judge_series(fractions: Floats, per_ml: Floats, tubes: Ints, tolerance: float) -> Series:
    """One entry for each count. Tubes are the independent units, since each has its own pipetting.

    The line through the origin is weighted for a variance in proportion to the mean, as of counts.
    """
    steps, level_of = np.unique(fractions, return_inverse=True)
    tube_codes = np.unique(tubes, return_inverse=True)[1]
    _, firsts, tube_of = np.unique(
        tube_codes * len(steps) + level_of, return_index=True, return_inverse=True
    )
    means = np.bincount(tube_of, per_ml) / np.bincount(tube_of)
    shares, tube_level = fractions[firsts], level_of[firsts]
    freedom = len(means) - len(steps)
    if len(steps) < FEWEST_LEVELS or freedom < 2 or not per_ml.any():
        raise UsageError(
            f"The series needs cells, {FEWEST_LEVELS} or more dilutions, and two more tubes than "
            f"dilutions. It has {len(steps)} dilutions in {len(means)} tubes."
        )

    tube_counts = np.bincount(tube_level)
    level_means = np.bincount(tube_level, means) / tube_counts
    stock = means.sum() / shares.sum()
    scatter = np.sum((means - level_means[tube_level]) ** 2 / shares) / freedom
    departures = level_means / (stock * steps) - 1
    errors = np.sqrt(scatter * (1 / (tube_counts * steps) - 1 / shares.sum())) / stock
    levels = tuple(
        Level(
            fraction=float(steps[k]),
            tubes=int(tube_counts[k]),
            counts=int(np.sum(level_of == k)),
            mean_per_ml=float(level_means[k]),
            cv=_cv(per_ml[level_of == k], tube_of[level_of == k]),
            departure=Estimate(*t_interval(departures[k], errors[k], freedom)),
        )
        for k in reversed(range(len(steps)))
    )
    beyond_chance = np.abs(departures) > stats.t.isf(TAIL / len(steps), freedom) * errors
    verdict: Verdict = "undecided"
    if np.any(beyond_chance & (np.abs(departures) > tolerance)):
        verdict = "not proportional"
    elif all(max(-level.departure.low, level.departure.high) <= tolerance for level in levels):
        verdict = "proportional"
    spread = np.sum((means - means.mean()) ** 2)
    return Series(
        levels,
        Estimate(*t_interval(stock, np.sqrt(scatter / shares.sum()), freedom)),
        float(1 - np.sum((means - stock * shares) ** 2) / spread) if spread else 0.0,
        verdict,
    )


def _cv(values: Floats, tubes: Ints) -> float | None:
    groups = [values[tubes == tube] for tube in np.unique(tubes)]
    if len(groups) == len(values):
        groups = [values]
    freedom = len(values) - len(groups)
    if not freedom or not values.any():
        return None
    return float(np.sqrt(sum(len(g) * g.var() for g in groups) / freedom) / values.mean())
