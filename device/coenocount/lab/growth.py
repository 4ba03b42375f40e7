"""A culture's growth, from its counts and what was done to it in between."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from coenocount.lab.culture import CultureEvent

Z_95 = 1.96
WINDOW = timedelta(days=3)
MIN_SPAN = timedelta(minutes=10)
DAY_S = 86400.0


@dataclass(frozen=True)
class Point:
    """One sample on a growth curve."""

    at: datetime
    cells_per_ml: float  # above zero
    relative_error: float  # standard deviation of its logarithm


@dataclass(frozen=True)
class Growth:
    """Specific growth rate and doubling time, each with its 95% interval.

    A time is None where the matching rate is not above zero: the culture may never double.
    """

    per_day: float
    low_per_day: float
    high_per_day: float
    doubling_h: float | None
    doubling_low_h: float | None
    doubling_high_h: float | None
    samples: int
    since: datetime


def undiluted(points: Sequence[Point], events: Sequence[CultureEvent]) -> list[Point]:
    """Points in time order, scaled as if every later dilution had been made before them.

    An event of unknown factor cuts off the points before it. A sample drawn at the very time of an
    event was drawn before it.
    """
    scaled: list[Point] = []
    pending = sorted((e for e in events if e.at < points[-1].at), key=lambda e: e.at)
    factor = 1.0
    for point in reversed(points):
        while pending and pending[-1].at >= point.at:
            step = pending.pop().factor
            if step is None:
                return scaled[::-1]
            factor *= step
        if point.cells_per_ml / factor == 0:  # the factors' product overflowed
            break
        scaled.append(Point(point.at, point.cells_per_ml / factor, point.relative_error))
    return scaled[::-1]


def fit_growth(points: Sequence[Point]) -> Growth | None:
    """Weighted least squares of ln(cells/mL) on sampling time, over the last three days.

    Sparser sampling uses the last two points. Scatter beyond the points' own errors, as when
    growth is not exponential, widens the interval.
    """
    recent = [point for point in points if points[-1].at - point.at <= WINDOW]
    if len(recent) < 2:
        recent = list(points[-2:])
    if len(recent) < 2 or recent[-1].at - recent[0].at < MIN_SPAN:
        return None
    rows = [
        (days_between(recent[0].at, p.at), math.log(p.cells_per_ml), p.relative_error**-2)
        for p in recent
    ]
    weight = sum(w for _, _, w in rows)
    mean_day = sum(w * day for day, _, w in rows) / weight
    mean_log = sum(w * log for _, log, w in rows) / weight
    rows = [(day - mean_day, log - mean_log, w) for day, log, w in rows]
    spread = sum(w * day**2 for day, _, w in rows)
    rate = sum(w * day * log for day, log, w in rows) / spread
    misfit = sum(w * (log - rate * day) ** 2 for day, log, w in rows)
    inflation = max(1.0, misfit / (len(rows) - 2)) if len(rows) > 2 else 1.0
    margin = Z_95 * math.sqrt(inflation / spread)
    low, high = rate - margin, rate + margin
    times_h = (_doubling_h(rate), _doubling_h(high), _doubling_h(low))
    return Growth(rate, low, high, *times_h, len(recent), recent[0].at)


def days_between(earlier: datetime, later: datetime) -> float:
    return (later - earlier).total_seconds() / DAY_S


def _doubling_h(per_day: float) -> float | None:
    return 24 * math.log(2) / per_day if per_day > 0 else None
