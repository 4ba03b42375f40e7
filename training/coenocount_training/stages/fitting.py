"""Fitting a recipe to a table, and judging it on rows that had no part in the fitting."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.tree import DecisionTreeClassifier

from coenocount.arrays import Floats, Ints
from coenocount.errors import UsageError
from coenocount_training.progress import run_all
from coenocount_training.stages.classifiers import TUNERS, fit_quietly
from coenocount_training.stages.entropy import Discretiser
from coenocount_training.stages.folds import Fold, make_folds, related
from coenocount_training.stages.recipes import Recipe
from coenocount_training.stages.scaling import Scaling
from coenocount_training.stages.selection import Selection
from coenocount_training.svm import Projection

FEWEST_ROWS = 5  # different ones, of each class
_INNER_FOLDS = 5
_MOST_TUNING_ROWS = 3000  # the search holds the distances between all of them


def fit_recipe(
    recipe: Recipe, features: Floats, labels: Ints, groups: Ints | None = None
) -> Pipeline:
    """Equal rows, and the rows of one group, stay in one fold while the classifier is tuned."""
    groups = related(features) if groups is None else related(features, groups)
    steps = preparation(recipe)
    for step in steps:
        features = step.fit_transform(features, labels)
    if recipe.classifier == "tree":
        classifier = DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2, random_state=0)
    elif recipe.classifier == "bayes" and recipe.discretisation == "none":
        classifier = GaussianNB(var_smoothing=1e-3)
    elif recipe.classifier == "bayes":
        classifier = CategoricalNB(min_categories=steps[-1].sizes_)
    else:
        rows = np.random.default_rng(0).permutation(len(labels))[:_MOST_TUNING_ROWS]
        folds = _usable_folds(labels[rows], groups[rows], _INNER_FOLDS)
        classifier = TUNERS[recipe.classifier](features[rows], labels[rows], folds)[0]
    return make_pipeline(*steps, fit_quietly(classifier, features, labels))


def preparation(recipe: Recipe) -> list[Any]:
    """The stages between the descriptors and the classifier, not yet fitted."""
    steps: list[Any] = [Scaling(weighted=recipe.scaling == "weighted")]
    if recipe.selection == "discriminant":
        steps.append(Projection())
    elif recipe.selection != "none":
        steps.append(Selection(recipe.selection, recipe.keep))
    if recipe.discretisation == "mdl":
        steps.append(Discretiser(one_hot=recipe.classifier in TUNERS))
    return steps


def cross_validate(
    recipe: Recipe, features: Floats, labels: Ints, groups: Ints | None, count: int = 10
) -> Ints:
    """Each row's class as told by a model that was scaled, selected and tuned without it."""
    groups = related(features) if groups is None else related(features, groups)
    folds = _usable_folds(labels, groups, count)
    work = partial(_predict_fold, recipe, features, labels, groups)
    predicted = np.full_like(labels, "")
    for (_, test), answers in zip(folds, run_all(work, folds, "Cross-validating"), strict=True):
        predicted[test] = answers
    return predicted


def check_classes(features: Floats, labels: Ints) -> None:
    names = np.unique(labels)
    if len(names) < 2:
        raise UsageError("There is only one class. A model needs at least two.")
    for name in names:
        if (count := len(np.unique(features[labels == name], axis=0))) < FEWEST_ROWS:
            raise UsageError(
                f"The class {str(name)!r} has {count} different examples, and each class needs "
                f"{FEWEST_ROWS}. Check its spelling, add examples, or leave it out."
            )


def _usable_folds(labels: Ints, groups: Ints, count: int) -> list[Fold]:
    if len(np.unique(groups)) > len(np.unique(labels)) or _spans_classes(labels, groups):
        folds = make_folds(labels, groups, count)
        if all(len(np.unique(labels[train])) > 1 for train, _ in folds):
            return folds
    raise UsageError(
        "There are too few samples to test on some while fitting to the others. "
        "Give each class in at least three samples."
    )


def _spans_classes(labels: Ints, groups: Ints) -> bool:
    return 1 < len(set(groups.tolist())) < len(set(zip(groups.tolist(), labels, strict=True)))


def _predict_fold(recipe: Recipe, features: Floats, labels: Ints, groups: Ints, fold: Fold) -> Ints:
    train, test = fold
    fitted = fit_recipe(recipe, features[train], labels[train], groups[train])
    answers: Ints = fitted.predict(features[test])
    return answers
