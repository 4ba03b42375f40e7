"""The nine experiments of "Performance Improvement of Plant Identification Model based on PSO
Segmentation" (MECS, 2016), and our best recipe, all scored on held-out leaves.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from coenocount.arrays import Floats, Ints
from coenocount.errors import UsageError
from coenocount_training.leaves.photos import describe_photos, labelled_photos
from coenocount_training.progress import run_all
from coenocount_training.stages.fitting import fit_recipe
from coenocount_training.stages.folds import Fold
from coenocount_training.stages.recipes import RECIPES, Recipe

TRAINING_LEAVES, TEST_LEAVES = 30, 10  # of each species

_PAPER = RECIPES["leaf-paper"]
_STEPS = {
    "64 HOG": replace(_PAPER, selection="none", discretisation="none"),
    "+ information gain": replace(_PAPER, discretisation="none"),
    "+ discretisation": _PAPER,
}
_PUBLISHED = {
    "tree": (95.87, 96.15, 94.23),
    "bayes": (82.14, 82.42, 90.38),
    "svm": (91.48, 80.21, 98.72),
}


@dataclass(frozen=True)
class Experiment:
    name: str
    recipe: Recipe
    published: float | None = None  # F-measure in %


EXPERIMENTS = (
    *(
        Experiment(f"{classifier}, {step}", replace(recipe, classifier=classifier), published)
        for classifier, figures in _PUBLISHED.items()
        for (step, recipe), published in zip(_STEPS.items(), figures, strict=True)
    ),
    Experiment("our best recipe", RECIPES["best"]),
)


def run_experiments(folder: Path, split_count: int) -> dict[Experiment, Floats]:
    """For each experiment, a row for each split: F in % on the test and on the training leaves.

    The splits are random, but for an added last one in the order of the files.
    """
    paths, labels = labelled_photos(folder)
    splits = [split_leaves(labels, seed) for seed in (*range(split_count), None)]
    tables = {r.descriptors: describe_photos(paths, r) for r in (_PAPER, RECIPES["best"])}
    tasks = [(experiment.recipe, split) for experiment in EXPERIMENTS for split in splits]
    scores = run_all(partial(_f_measures, tables, labels), tasks, "Fitting")
    return dict(zip(EXPERIMENTS, np.reshape(scores, (-1, len(splits), 2)), strict=True))


def split_leaves(labels: Ints, seed: int | None) -> Fold:
    """Without a seed, the first files of each species train and its last files test."""
    names, counts = np.unique(labels, return_counts=True)
    if len(names) < 2 or counts.min() < TRAINING_LEAVES + TEST_LEAVES:
        raise UsageError(
            f"The experiments need two or more species of {TRAINING_LEAVES + TEST_LEAVES} photos "
            f"each. There are {len(names)}, and {str(names[counts.argmin()])!r} has {counts.min()}."
        )
    species = [np.flatnonzero(labels == name) for name in names]
    if seed is None:
        tests = [rows[-TEST_LEAVES:] for rows in species]
    else:
        species = [*map(np.random.default_rng(seed).permutation, species)]
        tests = [rows[TRAINING_LEAVES:][:TEST_LEAVES] for rows in species]
    return np.hstack([rows[:TRAINING_LEAVES] for rows in species]), np.hstack(tests)


def _f_measures(tables: Mapping[str, Floats], labels: Ints, task: tuple[Recipe, Fold]) -> Floats:
    recipe, (train, test) = task
    features = tables[recipe.descriptors]
    fitted = fit_recipe(recipe, features[train], labels[train])
    return np.array(
        [
            100 * f1_score(labels[rows], fitted.predict(features[rows]), average="weighted")
            for rows in (test, train)
        ]
    )
