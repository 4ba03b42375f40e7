"""Fit to the lab's objects, and test on samples that no step of the fitting has seen."""

from dataclasses import dataclass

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
FOLDS = 5

_MAX_OWN_ROWS = 8000  # the SVM's time grows with the square of its rows


@dataclass(frozen=True, eq=False)
class Outcome:
    classifier: Pipeline  # fitted to every sample
    fitted_to: Examples
    labels: Ints  # for each object, by a model that was fitted without its sample
    probabilities: Floats


def check_enough(own: Specimens) -> None:
    if len(own.names) < MIN_OBJECTS:
        raise UsageError(
            f"Only {len(own.names)} different labelled objects were found, and {MIN_OBJECTS} are "
            "needed. Review more, or check the scale of the pictures."
        )
    if (samples := len(np.unique(own.examples.samples))) < MIN_SAMPLES:
        raise UsageError(
            f"A fair test needs objects from {MIN_SAMPLES} samples, and these are from {samples}. "
            "Add samples, or name them: in a table's sample column, or as subfolders of each "
            "class folder."
        )
    if len(organisms := own.objects.organisms) < MIN_OBJECTS / 2:
        raise UsageError(f"Only {len(organisms)} objects are the culture's own. Add coenobia.")


def fit_and_test(own: Specimens, simulated: Examples | None) -> Outcome:
    objects, samples = own.objects, own.examples.samples
    splitter = GroupKFold(min(FOLDS, len(np.unique(samples))))
    tests = [tested for _, tested in splitter.split(objects.labels, groups=objects.samples)]
    kept = [np.ones(len(samples), bool), *(~np.isin(samples, objects.samples[t]) for t in tests)]
    parts = [_rows_to_fit(own, among, simulated) for among in kept]
    final, *others = run_all(_fit, parts, "Fitting and testing")
    labels, probabilities = np.empty(len(objects), object), np.empty(len(objects))
    for classifier, tested in zip(others, tests, strict=True):
        labels[tested], probabilities[tested] = verdicts(classifier, objects.features[tested])
    return Outcome(final, parts[0], labels.astype(str), probabilities)


def _rows_to_fit(own: Specimens, among: Mask, simulated: Examples | None) -> Examples:
    rows = np.flatnonzero(among)
    views = rows - own.first_rows[own.numbers[rows]]  # turned copies are the first to be dropped
    order = np.lexsort((np.random.default_rng(0).random(len(rows)), views))
    examples = own.examples[np.sort(rows[order[:_MAX_OWN_ROWS]])]
    if simulated:
        examples = Examples.joined([examples, simulated])
    if len(np.unique(examples.labels)) < 2:
        raise UsageError("Some samples hold one class only. Add objects, or simulated scenes.")
    return examples


def _fit(examples: Examples) -> Pipeline:
    return fit_classifier(examples.features, examples.labels, examples.samples)
