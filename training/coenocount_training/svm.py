"""The classifier: standardise, project, then an RBF SVM with calibrated probabilities."""

from itertools import combinations
from typing import Self

import numpy as np
from scipy.linalg import eigh
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils import compute_sample_weight

from coenocount.arrays import Floats, Ints
from coenocount.vision.objects.features import MEASURES

FOLDS = 3

_RIDGE = 0.02
_COST = 3.0
_GAMMA = 0.02
_BALANCE = 0.3
_WEIGHTS = {"log_cells": 4.0, "log_cores": 4.0}  # so that three cells lie well apart from four


class Projection(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """The first columns, each times its weight, and all columns along their discriminant axes.

    The SVM's cost grows with its inputs, and most descriptors add little one by one.
    """

    def __init__(self, weights: tuple[float, ...] = ()) -> None:
        self.weights = weights

    def fit(self, features: Floats, labels: Ints) -> Self:
        # scikit-learn's shrunk discriminant analysis returns axes along which nothing varies.
        classes, members = np.unique(labels, return_inverse=True)
        means = np.array([features[labels == name].mean(axis=0) for name in classes])[members]
        within = np.cov((features - means).T) + _RIDGE * np.eye(features.shape[1])
        axes = eigh(np.cov(means.T), within)[1][:, ::-1][:, : len(classes) - 1]
        axes = axes / (features @ axes).std(axis=0)
        kept = np.eye(features.shape[1], len(self.weights)) * self.weights
        self.matrix_ = np.hstack([kept, axes]).astype(np.float32)
        return self

    def transform(self, features: Floats) -> Floats:
        projected: Floats = features @ self.matrix_
        return projected


class PairScores(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """An RBF SVM's score for each pair of classes.

    What follows it in a pipeline is fitted to the scores of held-out rows, and so is calibrated.
    """

    def __init__(self, cost: float = 1.0, gamma: float = 1.0, balance: float = 0.0) -> None:
        self.cost, self.gamma = cost, gamma
        self.balance = balance  # 0: each row weighs the same; 1: each class does

    def fit(self, features: Floats, labels: Ints) -> Self:
        weights = compute_sample_weight("balanced", labels) ** self.balance
        svm = SVC(C=self.cost, gamma=self.gamma, cache_size=500).fit(features, labels, weights)
        ends = np.cumsum(svm.n_support_)
        rows = [slice(end - size, end) for end, size in zip(ends, svm.n_support_, strict=True)]
        self.weights_ = np.zeros((ends[-1], len(svm.intercept_)), np.float32)
        for pair, (first, second) in enumerate(combinations(range(len(rows)), 2)):
            self.weights_[rows[first], pair] = svm.dual_coef_[second - 1, rows[first]]
            self.weights_[rows[second], pair] = svm.dual_coef_[first, rows[second]]
        self.svm_ = svm.set_params(decision_function_shape="ovo")
        return self

    def transform(self, features: Floats) -> Floats:
        scores: Floats = self.svm_.decision_function(features).reshape(len(features), -1)
        return scores

    def fit_transform(self, features: Floats, labels: Ints, samples: Ints | None = None) -> Floats:
        scores = self.fit(features, labels).transform(features)
        pairs = list(combinations(self.svm_.classes_, 2))
        folds = StratifiedKFold(FOLDS) if samples is None else GroupKFold(FOLDS)
        for fitted, held_out in folds.split(features, labels, samples):
            # A class that only the held-out rows have keeps the scores of the whole fit.
            if len(known := np.unique(labels[fitted])) > 1:
                part = clone(self).fit(features[fitted], labels[fitted])
                columns = [pairs.index(pair) for pair in combinations(known, 2)]
                scores[np.ix_(held_out, columns)] = part.transform(features[held_out])
        return scores


def fit_classifier(features: Floats, labels: Ints, samples: Ints) -> Pipeline:
    """The SVM is balanced, so that it learns rare classes. The calibration after it restores
    their true shares, without which a count would be biased."""
    classifier = make_pipeline(
        StandardScaler(),
        Projection(tuple(_WEIGHTS.get(name, 1.0) for name in MEASURES)),
        PairScores(_COST, _GAMMA, _BALANCE),
        LogisticRegression(max_iter=2000),
    )
    enough = len(np.unique(samples)) >= FOLDS
    groups = samples if enough else np.arange(len(labels)) * 10 * FOLDS // len(labels)
    return classifier.fit(features, labels, pairscores__samples=groups)


def verdicts(classifier: Pipeline, features: Floats) -> tuple[Ints, Floats]:
    """Each row's class and its probability."""
    probabilities = classifier.predict_proba(features)
    return classifier.classes_[probabilities.argmax(axis=1)], probabilities.max(axis=1)
