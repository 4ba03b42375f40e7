"""The twelve experiments of Giraldo-Zuluaga et al. (2017), on its own four feature tables."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from coenocount.errors import UsageError
from coenocount.vision.paper.features import FAMILIES
from coenocount_training.progress import run_all
from coenocount_training.stages.classifiers import PUBLISHED_WIDTHS, grid_svm, network
from coenocount_training.stages.fitting import check_classes, cross_validate
from coenocount_training.stages.folds import make_folds, related
from coenocount_training.stages.recipes import RECIPES
from coenocount_training.stages.scaling import Scaling
from coenocount_training.stages.selection import forward_order
from coenocount_training.tables import FeatureTable, read_features

TABLES = (
    "manual-aligned-active-contour",
    "manual-aligned-ground-truth",
    "auto-aligned-active-contour",
    "auto-aligned-ground-truth",
)
SELECTED = "selected"
# Accuracy in %, in the order of TABLES.
PUBLISHED = {
    ("zernike", "svm"): (81.85, 79.64, 82.32, 79.52),
    ("hog", "svm"): (89.17, 89.52, 90.24, 90.42),
    ("hu", "svm"): (85.60, 88.69, 85.42, 88.21),
    ("lbp", "svm"): (93.10, 93.04, 93.87, 93.51),
    ("haralick", "svm"): (73.21, 79.17, 74.88, 78.75),
    (SELECTED, "svm"): (98.07, 98.63, 98.15, 98.21),
    ("zernike", "network"): (77.38, 76.01, 77.62, 76.49),
    ("hog", "network"): (83.57, 83.51, 83.81, 84.40),
    ("hu", "network"): (78.93, 80.36, 76.85, 82.32),
    ("lbp", "network"): (89.46, 90.77, 92.02, 92.02),
    ("haralick", "network"): (67.26, 73.81, 68.75, 75.42),
    (SELECTED, "network"): (97.14, 97.14, 97.20, 97.32),
}
_FOLDS = 10

Key = tuple[str, str, str]  # features, classifier and table


@dataclass(frozen=True)
class Plan:
    tables: tuple[str, ...] = TABLES
    sizes: tuple[int, ...] = (55, 65, 75)  # of the selected subset
    widths: tuple[int, ...] = PUBLISHED_WIDTHS
    nested: tuple[str, ...] = ("scenedesmus-paper", "best")


QUICK = Plan(TABLES[1:2], (65,), (10, 30), ("best",))


def read_tables(folder: Path, plan: Plan) -> dict[str, FeatureTable]:
    tables = {name: read_features(folder / f"{name}.csv") for name in plan.tables}
    for name, table in tables.items():
        check_classes(table.features, table.labels)
        if missing := [family for family in FAMILIES if not table.family(family).size]:
            raise UsageError(f"{name}.csv has no column such as {missing[0]}_1.")
    return tables


def as_published(tables: Mapping[str, FeatureTable], plan: Plan) -> dict[Key, float]:
    """Accuracy in % by the paper's protocol, which flatters: selection sees all rows, copies of
    a crop may fall in different folds, and the best setting's score is reported.
    """
    keys = [(*experiment, name) for experiment in PUBLISHED for name in tables]
    scores = run_all(partial(_best_accuracy, tables, plan), keys, "The paper's protocol")
    return dict(zip(keys, scores, strict=True))


def nested(table: FeatureTable, recipe_name: str) -> float:
    """Accuracy in % with everything fitted inside the folds, and each crop's copies in one."""
    # A crop that was outlined twice differs in its mask's descriptors but not in its HOG values.
    copies = related(table.family("hog"), table.family("hu"))
    predicted = cross_validate(RECIPES[recipe_name], table.features, table.labels, copies, _FOLDS)
    return 100 * float(np.mean(predicted == table.labels))


def _best_accuracy(tables: Mapping[str, FeatureTable], plan: Plan, key: Key) -> float:
    family, classifier, name = key
    labels = tables[name].labels
    scores = Scaling().fit_transform(
        tables[name].family("" if family == SELECTED else family), labels
    )
    subsets = [scores]
    if family == SELECTED:
        order = forward_order(scores, labels, max(plan.sizes))
        subsets = [scores[:, order[:size]] for size in plan.sizes]
    tune = grid_svm if classifier == "svm" else partial(network, widths=plan.widths)
    folds = make_folds(labels, None, _FOLDS)
    return 100 * max(tune(subset, labels, folds)[1] for subset in subsets)
