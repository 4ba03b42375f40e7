"""Bringing descriptors to one scale, or to a scale that follows their worth."""

from itertools import combinations
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from coenocount.arrays import Floats, Ints

_LEAST_VARIANCE = 0.02  # of a pair of classes, in z-scores; a column flat in both is no marvel


class Scaling(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """z-scores. If `weighted`, long tails are drawn in first, and then each column is stretched by
    how well it parts pairs of classes: a soft selection, which suits a kernel that sums distances.
    """

    def __init__(self, weighted: bool = False) -> None:
        self.weighted = weighted

    def fit(self, features: Floats, labels: Ints) -> Self:
        self.knees_ = np.array([_knee(column) for column in features.T], np.float32)
        values = self._drawn_in(features).astype(float)
        mean, spread = values.mean(axis=0), values.std(axis=0)
        spread[spread <= 1e-6 * np.abs(mean)] = np.inf  # constant, but for rounding
        weights = _worth((values - mean) / spread, labels) if self.weighted else 1
        self.offsets_ = mean.astype(np.float32)
        self.factors_ = (weights / spread).astype(np.float32)
        return self

    def transform(self, features: Floats) -> Floats:
        scaled: Floats = (self._drawn_in(features) - self.offsets_) * self.factors_
        return scaled

    def _drawn_in(self, features: Floats) -> Floats:
        features = features.astype(np.float32)
        return np.arcsinh(features / self.knees_) if self.weighted else features


def _knee(column: Floats) -> float:
    """The size above which values count by their logarithm."""
    sizes = np.abs(column[column != 0])
    return max(float(np.median(sizes)) / 2, 1e-30) if len(sizes) else 1.0


def _worth(scores: Floats, labels: Ints) -> Floats:
    """Fisher's ratio for each pair of classes, with every pair given the same say."""
    classes = [scores[labels == name] for name in np.unique(labels)]
    moments = [(rows.mean(axis=0), rows.var(axis=0)) for rows in classes]
    ratios = np.array(
        [
            (mean - other_mean) ** 2 / (variance + other_variance + _LEAST_VARIANCE)
            for (mean, variance), (other_mean, other_variance) in combinations(moments, 2)
        ]
    )
    worth: Floats = np.sqrt((ratios / (ratios.mean(axis=1, keepdims=True) + 1e-12)).mean(axis=0))
    return worth
