"""Choosing descriptors: forward by Fisher's criterion, or by information gain."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from coenocount.arrays import Floats, Ints
from coenocount_training.stages.entropy import information_gain

_RIDGE = 1e-6  # of each column's variance; without it a copied column would divide by zero


def forward_order(features: Floats, labels: Ints, count: int) -> Ints:
    """Sequential forward selection by trace(Sw⁻¹ Sb), the ratio of between to within scatter.

    Sweeping each chosen column out of the others leaves every candidate's gain in plain sight.
    """
    _, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    features = features.astype(float)
    scores = (features - features.mean(axis=0)) / (features.std(axis=0) + 1e-300)
    means = np.eye(len(sizes))[codes].T @ scores / sizes[:, None]
    residuals = scores - means[codes]
    within = residuals.T @ residuals / len(codes) + _RIDGE * np.eye(scores.shape[1])
    between = means * np.sqrt(sizes / len(codes))[:, None]
    chosen: list[int] = []
    for _ in range(min(count, scores.shape[1])):
        gains = (between**2).sum(axis=0) / np.maximum(within.diagonal(), _RIDGE)
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        slopes = within[best] / within[best, best]
        between = between - np.outer(between[:, best], slopes)
        within = within - np.outer(within[:, best], slopes)
    return np.array(chosen)


def gain_order(features: Floats, labels: Ints, count: int) -> Ints:
    gains = np.array([information_gain(column, labels) for column in features.T])
    return np.argsort(-gains, kind="stable")[:count]


ORDERS = {"forward": forward_order, "gain": gain_order}


class Selection(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Keeps the first `count` columns in one of the ORDERS."""

    def __init__(self, order: str, count: int) -> None:
        self.order = order
        self.count = count

    def fit(self, features: Floats, labels: Ints) -> Self:
        self.columns_ = ORDERS[self.order](features, labels, self.count)
        return self

    def transform(self, features: Floats) -> Floats:
        return features[:, self.columns_]
