"""Confidence limits for counts. SciPy has the gamma functions, but is too slow to load."""

import math
from dataclasses import dataclass
from statistics import NormalDist

TAIL = 0.025


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% limits."""

    value: float
    low: float
    high: float

    @property
    def precision(self) -> float:
        """Half the interval as a share of the value; infinite where nothing was found."""
        return (self.high - self.low) / 2 / self.value if self.value else math.inf

    def times(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.low * factor, self.high * factor)


def fay_feuer(total: float, variance: float, largest: float) -> Estimate:
    """Limits for a weighted sum of Poisson counts (Fay and Feuer, Stat. Med. 16:791, 1997).

    `largest` is the most that one unseen object could have added. With weights of 1 these are the
    exact Poisson limits.
    """

    def limit(mean: float, spread: float, probability: float) -> float:
        return gamma_quantile(mean * mean / spread, probability) * spread / mean

    low = limit(total, variance, TAIL) if total else 0.0
    return Estimate(total, low, limit(total + largest, variance + largest**2, 1 - TAIL))


def chi_square_quantile(freedom: int, probability: float) -> float:
    return 2 * gamma_quantile(freedom / 2, probability)


def gamma_quantile(shape: float, probability: float) -> float:
    """For scale 1, by Newton's method on log x from the Wilson-Hilferty approximation."""
    root = 1 - 1 / (9 * shape) + NormalDist().inv_cdf(probability) / (3 * math.sqrt(shape))
    lower_bound = math.exp((math.log(probability) + math.lgamma(shape + 1)) / shape)
    x = max(shape * root**3, lower_bound)
    if not x:
        return 0.0
    for _ in range(50):
        slope = math.exp(shape * math.log(x) - x - math.lgamma(shape))
        step = probability / slope - _gamma_series(shape, x)
        x *= math.exp(max(-1.0, min(1.0, step)))
        if abs(step) < 1e-7:
            break
    return x


def _gamma_series(shape: float, x: float) -> float:
    """The distribution function over its slope in log x (Abramowitz and Stegun 6.5.29)."""
    term = total = 1 / shape
    while term > 1e-15 * total:
        shape += 1
        term *= x / shape
        total += term
    return total
