"""Cross-validation in which related rows stay together, and the search for a setting."""

import warnings
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from coenocount.arrays import Floats, Ints

Fold = tuple[Ints, Ints]  # the rows to fit to, and the rows to test on
Setting = TypeVar("Setting")

_HEATS = 3  # folds that every setting is tried on
_FINALISTS = 3


def related(*keys: Floats) -> Ints:
    """A group for each row. Rows that are equal in any one key share a group."""
    count = len(keys[0])
    firsts = []
    for key in keys:
        _, first, inverse = np.unique(key, axis=0, return_index=True, return_inverse=True)
        firsts.append(first[inverse.ravel()])
    rows = np.tile(np.arange(count), len(keys))
    links = coo_array((np.ones(len(rows)), (rows, np.concatenate(firsts))), (count, count))
    groups: Ints = connected_components(links, directed=False)[1]
    return groups


def make_folds(labels: Ints, groups: Ints | None, count: int, seed: int = 0) -> list[Fold]:
    """Stratified by class; fewer than `count` where there are few groups or rows."""
    count = min(count, np.unique(labels, return_counts=True)[1].max())
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of a rare class
        if groups is None:
            return list(
                StratifiedKFold(count, shuffle=True, random_state=seed).split(labels, labels)
            )
        _, firsts, groups = np.unique(groups, return_index=True, return_inverse=True)
        if (labels[firsts][groups] != labels).any():
            splitter = StratifiedGroupKFold(
                min(count, len(firsts)), shuffle=True, random_state=seed
            )
            return [fold for fold in splitter.split(labels, labels, groups) if len(fold[1])]
    # With one class in each group, the groups are dealt out as rows are, which is far quicker.
    tested = (np.isin(groups, test) for _, test in make_folds(labels[firsts], None, count, seed))
    return [(np.flatnonzero(~test), np.flatnonzero(test)) for test in tested]


def best_setting(
    settings: Sequence[Setting], folds: Sequence[Fold], right: Callable[[Setting, Fold], int]
) -> tuple[Setting, float]:
    """The setting that gets most rows right, and its accuracy. Ties go to the earlier one.

    Most of a grid is hopeless, so only the leaders after the first folds are tried on the rest.
    """
    totals = [sum(right(setting, fold) for fold in folds[:_HEATS]) for setting in settings]
    leaders = sorted(np.argsort(np.negative(totals), kind="stable")[:_FINALISTS])
    for index in leaders:
        totals[index] += sum(right(settings[index], fold) for fold in folds[_HEATS:])
    best = max(leaders, key=totals.__getitem__)
    return settings[best], totals[best] / sum(len(test) for _, test in folds)
