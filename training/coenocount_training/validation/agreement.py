"""Bias and limits of agreement (Bland and Altman, 1999), on log ratios.

Counting errors grow with the count, so ratios are what stays alike between loads.
"""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from coenocount.arrays import Floats
from coenocount.counting.intervals import TAIL, Estimate

_Z = float(stats.norm.isf(TAIL))
_LEAST_TREND_SPAN = 3.0  # highest concentration over lowest


@dataclass(frozen=True)
class Agreement:
    """Each figure is a share by which the instrument exceeds the hand count: 0.05 is 5% more."""

    pairs: int
    bias: Estimate
    lower_limit: Estimate  # 95% of loads lie between the two limits
    upper_limit: Estimate
    trend: Estimate | None  # for each tenfold rise in concentration; None over a narrow range


def agreement_of(instrument: Floats, hand: Floats) -> Agreement:
    """Of three or more pairs."""
    count = len(hand)
    ratios, levels = np.log(instrument / hand), np.log10(instrument * hand) / 2
    mean, error = ratios.mean(), ratios.std(ddof=1) / np.sqrt(count)
    # A normal quantile's exact interval comes from the noncentral t distribution.
    shift = _Z * np.sqrt(count)
    reach = error * np.array([shift, *stats.nct.ppf((TAIL, 1 - TAIL), count - 1, shift)])
    trend = None
    if np.ptp(levels) >= np.log10(_LEAST_TREND_SPAN):
        line = stats.linregress(levels, ratios)
        slope_error = np.nan_to_num(line.stderr)  # undefined where all ratios are equal
        trend = _shares(*t_interval(line.slope, slope_error, count - 2))
    return Agreement(
        pairs=count,
        bias=_shares(*t_interval(mean, error, count - 1)),
        lower_limit=_shares(*mean - reach[[0, 2, 1]]),
        upper_limit=_shares(*mean + reach),
        trend=trend,
    )


def t_interval(value: float, error: float, freedom: int) -> tuple[float, float, float]:
    half = float(stats.t.isf(TAIL, freedom) * error)
    return float(value), float(value) - half, float(value) + half


def _shares(*logs: float) -> Estimate:
    return Estimate(*np.expm1(np.minimum(logs, 100)).tolist())
