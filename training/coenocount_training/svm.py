"""The classifier: standardise, project, then an RBF SVM with calibrated probabilities."""

from itertools import combinations
from typing import Self

import numpy as np
from scipy.linalg import eigh
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from coenocount.arrays import Floats, Ints

FOLDS = 3

_RIDGE = 0.02


class Projection(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """The first `kept` columns as they are, and all columns along their discriminant axes.

    The SVM's cost grows with its inputs, and most descriptors add little one by one.
    """

    def __init__(self, kept: int = 0) -> None:
        self.kept = kept

    def fit(self, features: Floats, labels: Ints) -> Self:
        # scikit-learn's shrunk discriminant analysis returns axes along which nothing varies.
        classes, members = np.unique(labels, return_inverse=True)
        means = np.array([features[labels == name].mean(axis=0) for name in classes])[members]
        within = np.cov((features - means).T) + _RIDGE * np.eye(features.shape[1])
        axes = eigh(np.cov(means.T), within)[1][:, ::-1][:, : len(classes) - 1]
        axes = axes / (features @ axes).std(axis=0)
        self.matrix_ = np.hstack([np.eye(features.shape[1], self.kept), axes]).astype(np.float32)
        return self

    def transform(self, features: Floats) -> Floats:
        projected: Floats = features @ self.matrix_
        return projected


class PairScores(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """An RBF SVM's score for each pair of classes.

    What follows it in a pipeline is fitted to the scores of held-out rows, and so is calibrated.
    """

    def __init__(self, cost: float = 1.0, gamma: float = 1.0) -> None:
        self.cost, self.gamma = cost, gamma

    def fit(self, features: Floats, labels: Ints) -> Self:
        svm = SVC(C=self.cost, gamma=self.gamma, cache_size=500).fit(features, labels)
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

    def fit_transform(self, features: Floats, labels: Ints) -> Floats:
        scores = np.empty((len(labels), self.fit(features, labels).weights_.shape[1]))
        for fitted, held_out in StratifiedKFold(FOLDS).split(features, labels):
            part = clone(self).fit(features[fitted], labels[fitted])
            scores[held_out] = part.transform(features[held_out])
        return scores


def make_classifier(kept: int, cost: float = 3.0, gamma: float = 0.02) -> Pipeline:
    """Each class needs FOLDS rows or more."""
    return make_pipeline(
        StandardScaler(),
        Projection(kept),
        PairScores(cost, gamma),
        LogisticRegression(max_iter=1000),
    )
