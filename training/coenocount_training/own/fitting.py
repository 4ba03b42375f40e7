"""Fit to the lab's objects, and test on samples that no step of the fitting has seen."""

from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import Pipeline

from coenocount.arrays import Floats, Ints, Mask
from coenocount.errors import UsageError
from coenocount_training.examples import Examples
from coenocount_training.own.specimens import Specimens
from coenocount_training.progress import run_all
from coenocount_training.svm import fit_classifier, verdicts

MIN_SAMPLES = 3
MIN_OBJECTS = 30
OUTER_FOLDS, INNER_FOLDS = 5, 2

_MAX_OWN_ROWS = 8000  # the SVM's time grows with the square of its rows
_COSTS = (1.0, 5.0)
_SIMULATED_SHARES = (1.0, 0.25)  # simulated objects can contradict an unusual strain


@dataclass(frozen=True)
class Setting:
    cost: float
    simulated_share: float


@dataclass(frozen=True, eq=False)
class Fitted:
    classifier: Pipeline
    fitted_to: Examples
    setting: Setting


@dataclass(frozen=True, eq=False)
class Outcome:
    fitted: Fitted  # to every sample
    labels: Ints  # for each object, by a model that was fitted without its sample
    probabilities: Floats


def fit_and_test(own: Specimens, simulated: Examples | None) -> Outcome:
    _check(own)
    everything = np.ones(len(own.examples), bool)
    folds = _folds(own, everything, OUTER_FOLDS)
    parts = [everything, *(kept for kept, _ in folds)]
    final, *others = run_all(partial(_tuned, own, simulated), parts, "Fitting and testing")
    labels, probabilities = np.empty(len(own.names), object), np.empty(len(own.names))
    for fitted, (_, tested) in zip(others, folds, strict=True):
        numbers, features = own.numbers[tested], own.examples.features[tested]
        labels[numbers], probabilities[numbers] = verdicts(fitted.classifier, features)
    return Outcome(final, labels.astype(str), probabilities)


def _check(own: Specimens) -> None:
    if len(own.names) < MIN_OBJECTS:
        raise UsageError(
            f"Only {len(own.names)} labelled objects were found, and {MIN_OBJECTS} are needed. "
            "Review more, or check the scale of the pictures."
        )
    if (samples := len(np.unique(own.examples.samples))) < MIN_SAMPLES:
        raise UsageError(
            f"The objects come from {samples} named sample(s), and a fair test needs "
            f"{MIN_SAMPLES}. Add samples, or name them: in a table's sample column, or as "
            "subfolders of each class folder."
        )


def _folds(own: Specimens, among: Mask, count: int) -> list[tuple[Mask, Ints]]:
    """The rows to fit to, and the rows of other samples to test on."""
    samples, rows = own.examples.samples, own.first_rows[among[own.first_rows]]
    splitter = GroupKFold(min(count, len(np.unique(samples[rows]))))
    tests = [rows[tested] for _, tested in splitter.split(rows, groups=samples[rows])]
    return [(among & ~np.isin(samples, samples[tested]), tested) for tested in tests]


def _tuned(own: Specimens, simulated: Examples | None, among: Mask) -> Fitted:
    folds = _folds(own, among, INNER_FOLDS)

    def right(setting: Setting) -> int:
        hits = 0
        for kept, tested in folds:
            classifier, truth = _fit(own, simulated, kept, setting).classifier, own.examples[tested]
            hits += (classifier.predict(truth.features) == truth.labels).sum()
        return hits

    shares = _SIMULATED_SHARES if simulated else (0.0,)
    settings = [Setting(cost, share) for share, cost in product(shares, _COSTS)]
    return _fit(own, simulated, among, max(settings, key=right))


def _fit(own: Specimens, simulated: Examples | None, among: Mask, setting: Setting) -> Fitted:
    rows = np.flatnonzero(among)
    views = rows - own.first_rows[own.numbers[rows]]  # turned copies are the first to be dropped
    order = np.lexsort((np.random.default_rng(0).random(len(rows)), views))
    examples = own.examples[np.sort(rows[order[:_MAX_OWN_ROWS]])]
    if simulated:
        extra = simulated[np.arange(round(setting.simulated_share * len(simulated)))]
        examples = Examples.joined([examples, extra])
    if len(np.unique(examples.labels)) < 2:
        raise UsageError("Some samples hold one class only. Add objects, or simulated scenes.")
    classifier = fit_classifier(examples.features, examples.labels, examples.samples, setting.cost)
    return Fitted(classifier, examples, setting)
