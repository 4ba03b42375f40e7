"""The RBF support vector machine, with its C and γ chosen by cross-validation."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations, product
from typing import Self

import numpy as np
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import SVC

from coenocount.arrays import Floats, Ints
from coenocount_training.stages.folds import Fold, best_setting
from coenocount_training.svm import PairScores

_SHARPNESSES = np.geomspace(0.3, 10, 24)
_CALIBRATION_FOLDS = 3


class Svm(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A class scores its narrowest margin over any other, and a softmax makes that a probability.

    Votes would jump where a margin passes 0, and so could not be exported with parity.
    """

    def __init__(self, cost: float, gamma: float, sharpness: float) -> None:
        self.cost = cost
        self.gamma = gamma
        self.sharpness = sharpness

    def fit(self, features: Floats, labels: Ints) -> Self:
        self.pairs_ = PairScores(self.cost, self.gamma).fit(features, labels)
        self.classes_ = np.unique(labels)
        return self

    def predict_proba(self, features: Floats) -> Floats:
        scores = _scores(self.pairs_.transform(features), len(self.classes_))
        probabilities: Floats = softmax(self.sharpness * scores, axis=1)
        return probabilities

    def predict(self, features: Floats) -> Ints:
        labels: Ints = self.classes_[self.predict_proba(features).argmax(axis=1)]
        return labels


def tune_svm(
    features: Floats,
    labels: Ints,
    folds: Sequence[Fold],
    costs: Sequence[float],
    gammas: Sequence[float],
) -> tuple[Svm, float]:
    """The best machine, not yet fitted, and its accuracy over the folds."""
    distances = euclidean_distances(features.astype(float), squared=True)

    @lru_cache(maxsize=1)
    def kernel(gamma: float) -> Floats:
        values: Floats = np.exp(-np.minimum(gamma * distances, 60))  # spares slow subnormals
        return values

    def fitted(gamma: float, cost: float, fold: Fold) -> tuple[SVC, Floats]:
        train, test = fold
        columns = kernel(gamma).take(train, axis=1)
        machine = SVC(C=cost, kernel="precomputed", decision_function_shape="ovo")
        return machine.fit(columns[train], labels[train]), columns[test]

    def right(setting: tuple[float, float], fold: Fold) -> int:
        machine, tested = fitted(*setting, fold)
        return int((machine.predict(tested) == labels[fold[1]]).sum())

    (gamma, cost), accuracy = best_setting(list(product(gammas, costs)), folds, right)
    likelihoods = np.zeros(len(_SHARPNESSES))
    for fold in folds[:_CALIBRATION_FOLDS]:
        machine, tested = fitted(gamma, cost, fold)
        margins = machine.decision_function(tested).reshape(len(tested), -1)
        scores = _scores(margins, len(machine.classes_))
        logs = log_softmax(_SHARPNESSES[:, None, None] * scores, axis=2)
        likelihoods += logs[:, labels[fold[1], None] == machine.classes_].sum(axis=1)
    return Svm(cost, gamma, float(_SHARPNESSES[likelihoods.argmax()])), accuracy


def rivals(class_count: int) -> Ints:
    """For each class, where its margins stand among those of all pairs and then their negatives."""
    pairs = list(combinations(range(class_count), 2))
    if class_count == 2:  # scikit-learn turns the sign of a single margin round
        return np.array([[1], [0]])
    winners = [first for first, _ in pairs] + [second for _, second in pairs]
    return np.argsort(winners, kind="stable").reshape(class_count, -1)


def _scores(margins: Floats, class_count: int) -> Floats:
    scores: Floats = np.hstack([margins, -margins])[:, rivals(class_count)].min(axis=2)
    return scores
