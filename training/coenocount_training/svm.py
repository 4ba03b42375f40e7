"""The classifier: standardise, project, then an RBF SVM with calibrated probabilities."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from coenocount.arrays import Floats, Ints


class Projection(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """The first `kept` columns as they are, and all columns along their discriminant axes.

    The SVM's cost grows with its inputs, and most descriptors add little one by one.
    """

    def __init__(self, kept: int = 0) -> None:
        self.kept = kept

    def fit(self, features: Floats, labels: Ints) -> Self:
        analysis = LinearDiscriminantAnalysis(solver="eigen", shrinkage=0.02)
        axes = analysis.fit(features.astype(float), labels).scalings_[
            :, : len(analysis.classes_) - 1
        ]
        axes = axes / (features @ axes).std(axis=0)
        self.matrix_ = np.hstack([np.eye(features.shape[1], self.kept), axes]).astype(np.float32)
        return self

    def transform(self, features: Floats) -> Floats:
        projected: Floats = features @ self.matrix_
        return projected


def make_classifier(kept: int, cost: float = 3.0, gamma: float = 0.02) -> Pipeline:
    svm = SVC(C=cost, gamma=gamma, cache_size=500)
    return make_pipeline(
        StandardScaler(), Projection(kept), CalibratedClassifierCV(svm, cv=3, ensemble=False)
    )
