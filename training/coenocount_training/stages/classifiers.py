"""The classifiers. Those that have settings choose them by cross-validation."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from coenocount.arrays import Floats, Ints
from coenocount_training.stages.folds import Fold, best_setting
from coenocount_training.stages.kernel import tune_svm

# Gives the best classifier, not yet fitted, and its accuracy over the folds.
Tuner = Callable[[Floats, Ints, Sequence[Fold]], tuple[Any, float]]

PUBLISHED_GRID = (1e-2, 1e-1, 1.0, 1e1, 1e2)  # of both C and γ
PUBLISHED_WIDTHS = tuple(range(5, 61, 5))

_COSTS = (10.0, 100.0)
_REACHES = (1.0, 0.3, 0.1, 2.0)  # γ times the total variance
_NETWORK_STEPS = 60  # stopping early regularises too


def scaled_svm(features: Floats, labels: Ints, folds: Sequence[Fold]) -> tuple[Any, float]:
    """γ follows the spread of the data, so that a small grid serves any table."""
    variance = max(float(features.var(axis=0).sum()), 1e-6)
    return tune_svm(features, labels, folds, _COSTS, [reach / variance for reach in _REACHES])


def grid_svm(features: Floats, labels: Ints, folds: Sequence[Fold]) -> tuple[Any, float]:
    return tune_svm(features, labels, folds, PUBLISHED_GRID, PUBLISHED_GRID)


def network(
    features: Floats, labels: Ints, folds: Sequence[Fold], widths: Sequence[int] = PUBLISHED_WIDTHS
) -> tuple[Any, float]:
    """Two hidden layers of equal width."""

    def make(width: int) -> MLPClassifier:
        return MLPClassifier(
            (width, width), "tanh", solver="lbfgs", alpha=1, max_iter=_NETWORK_STEPS, random_state=0
        )

    def right(width: int, fold: Fold) -> int:
        train, test = fold
        fitted = fit_quietly(make(width), features[train], labels[train])
        return int(np.sum(fitted.predict(features[test]) == labels[test]))

    width, accuracy = best_setting(widths, folds, right)
    return make(width), accuracy


def fit_quietly(classifier: Any, features: Floats, labels: Ints) -> Any:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return classifier.fit(features, labels)


TUNERS: dict[str, Tuner] = {"svm": scaled_svm, "grid-svm": grid_svm, "network": network}
