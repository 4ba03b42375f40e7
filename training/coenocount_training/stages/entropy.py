"""Entropy discretisation with the MDL stop (Fayyad and Irani, IJCAI 1993), as Weka does it."""

from typing import Self

import numpy as np
from scipy.special import xlogy
from sklearn.base import BaseEstimator, TransformerMixin

from coenocount.arrays import Floats, Ints


def cut_points(values: Floats, labels: Ints) -> Floats:
    """In rising order; none where no cut pays for its own description."""
    return _cuts_of(*_running_counts(values, labels), by_values=False)[0]


def information_gain(values: Floats, labels: Ints) -> float:
    """Bits that the value's interval tells about the class.

    As in Weka's ranking, a cut is paid for as one among the distinct values, not among the rows.
    """
    intervals = _cuts_of(*_running_counts(values, labels), by_values=True)[1]
    return float((_bits(intervals.sum(axis=0)) - _bits(intervals).sum()) / len(values))


class Discretiser(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Each value to the number of its interval, or to one 0/1 column for each interval."""

    def __init__(self, one_hot: bool = False) -> None:
        self.one_hot = one_hot

    def fit(self, features: Floats, labels: Ints) -> Self:
        cuts = [cut_points(column, labels) for column in features.T]
        self.sizes_ = np.array([len(points) + 1 for points in cuts])
        self.columns_ = np.repeat(np.arange(len(cuts)), self.sizes_)
        self.floors_ = np.concatenate([[-np.inf, *points] for points in cuts]).astype(np.float32)
        # From "above this interval's floor" to the output, both forms are one linear map.
        if self.one_hot:
            same = self.columns_[:, None] == self.columns_
            matrix = (np.eye(len(same)) - np.eye(len(same), k=-1)) * same
        else:
            matrix = np.eye(len(cuts))[self.columns_] * np.isfinite(self.floors_)[:, None]
        self.matrix_ = matrix.astype(np.float32)
        return self

    def transform(self, features: Floats) -> Floats:
        above = features[:, self.columns_].astype(np.float32) > self.floors_
        codes: Floats = above.astype(np.float32) @ self.matrix_
        return codes


def _running_counts(values: Floats, labels: Ints) -> tuple[Floats, Ints]:
    """The distinct values in order, and the class counts below each and then in all."""
    distinct, ranks = np.unique(values.astype(float), return_inverse=True)
    classes, codes = np.unique(labels, return_inverse=True)
    counts = np.zeros((len(distinct) + 1, len(classes)), int)
    np.add.at(counts, (ranks + 1, codes), 1)
    return distinct, counts.cumsum(axis=0)


def _cuts_of(distinct: Floats, running: Ints, by_values: bool) -> tuple[Floats, Ints]:
    """The cut points, and the class counts of each interval."""
    edges, pending = [0, len(distinct)], [(0, len(distinct))]
    while pending:
        start, stop = pending.pop()
        if offset := _accepted_cut(running[start : stop + 1] - running[start], by_values):
            edges.append(start + offset)
            pending += [(start, start + offset), (start + offset, stop)]
    places = np.sort(edges)
    return (distinct[places[1:-1] - 1] + distinct[places[1:-1]]) / 2, np.diff(
        running[places], axis=0
    )


def _accepted_cut(running: Ints, by_values: bool) -> int:
    """How many distinct values lie below the best cut; 0 if it does not pay."""
    whole, below = running[-1], running[1:-1]
    if not len(below):
        return 0
    bits = _bits(below) + _bits(whole - below)
    best = int(bits.round(9).argmin())
    parts = np.stack([whole, below[best], whole - below[best]])
    classes = (parts > 0).sum(axis=1)
    entropies = _bits(parts) / parts.sum(axis=1)
    description = np.log2(3 ** int(classes[0]) - 2.0) - (classes * entropies) @ (1, -1, -1)
    places = len(below) if by_values else whole.sum() - 1
    return best + 1 if _bits(whole) - bits[best] > np.log2(places) + description else 0


def _bits(counts: Ints) -> Floats:
    """The entropy of the class counts along the last axis, times their total."""
    totals = counts.sum(axis=-1)
    bits: Floats = (xlogy(totals, totals) - xlogy(counts, counts).sum(axis=-1)) / np.log(2)
    return bits
