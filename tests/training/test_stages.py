from itertools import combinations

import cv2
import numpy as np
import pytest
from skimage.filters import threshold_multiotsu

from coenocount_training.stages.entropy import Discretiser, cut_points, information_gain
from coenocount_training.stages.folds import best_setting, make_folds, related
from coenocount_training.stages.scaling import Scaling
from coenocount_training.stages.selection import forward_order, gain_order
from coenocount_training.stages.thresholds import between_class_variance, swarm_thresholds


def mixture(seed):
    rng = np.random.default_rng(seed)
    modes = [
        rng.normal(rng.uniform(20, 235), rng.uniform(3, 25), rng.integers(500, 5000))
        for _ in range(rng.integers(2, 6))
    ]
    return np.hstack(modes).clip(0, 255).astype(np.uint8)[None]


def variance_between(grey, thresholds):
    classes = np.searchsorted(thresholds, grey.ravel())
    means = np.bincount(classes, grey.ravel()) / np.maximum(np.bincount(classes), 1)
    return means[classes].var()


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("levels", [1, 2, 3])
def test_the_swarm_does_as_well_as_exhaustive_otsu(levels, seed):
    grey = mixture(seed)
    exhaustive = variance_between(grey, threshold_multiotsu(grey, levels + 1))
    assert variance_between(grey, swarm_thresholds(grey, levels)) >= 0.9995 * exhaustive


def test_the_objective_peaks_at_opencvs_otsu_threshold():
    grey = mixture(0)
    scores = between_class_variance(np.bincount(grey[0], minlength=256))(np.arange(255)[:, None])
    level = int(cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)[0])
    assert scores[level] == pytest.approx(scores.max())
    assert scores.max() == pytest.approx(variance_between(grey, [level]))


def test_cuts_fall_between_classes_and_never_in_noise():
    labels = np.repeat([0, 1, 2, 0], 25)
    assert cut_points(np.arange(100), labels).tolist() == [24.5, 49.5, 74.5]
    assert information_gain(np.arange(100), labels) == pytest.approx(1.5)
    assert not cut_points(np.random.default_rng(0).random(100), labels).size
    assert information_gain(np.ones(100), labels) == 0


def test_values_become_intervals():
    features = np.column_stack([np.arange(60), np.ones(60)])
    labels, new = np.repeat([0, 1, 2], 20), np.array([[-5, 1], [19.5, 9], [20, 1], [99, 0]])
    assert Discretiser().fit(features, labels).transform(new).T.tolist() == [[0, 0, 1, 2], [0] * 4]
    one_hot = Discretiser(one_hot=True).fit(features, labels).transform(new)
    assert one_hot.tolist() == [[1, 0, 0, 1], [1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 1, 1]]


def test_forward_selection_matches_a_search_that_inverts_every_matrix():
    rng = np.random.default_rng(0)
    labels = rng.integers(4, size=200)
    features = (rng.normal(size=(4, 12))[labels] + rng.normal(size=(200, 12))) @ rng.random(
        (12, 12)
    )
    means = np.array([features[labels == c].mean(axis=0) for c in range(4)])[labels]

    def fisher(columns):
        within, between = (
            np.atleast_2d(np.cov(a[:, columns].T)) for a in (features - means, means)
        )
        return np.trace(np.linalg.solve(within, between))

    chosen = []
    for _ in range(6):
        chosen.append(max(set(range(12)) - {*chosen}, key=lambda k: fisher([*chosen, k])))
    assert forward_order(features, labels, 6).tolist() == chosen


def test_forward_selection_skips_a_copy_that_ranking_takes():
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=300)
    noise, strong, weak = rng.normal(size=(3, 300)) + np.outer((0, 3, 1.5), labels)
    features = np.column_stack([noise, strong, strong, weak, np.zeros(300)])
    assert forward_order(features, labels, 2).tolist() == [1, 3]
    assert gain_order(features, labels, 2).tolist() == [1, 2]


def test_weighting_favours_the_column_that_parts_the_hard_pair():
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1, 2], 200)
    features = rng.normal(size=(600, 3)) + np.array([[9, 0, 0], [0, 0, 0], [0, 2, 0]])[labels] + 20
    easy, hard, noise = Scaling(weighted=True).fit_transform(features, labels).std(axis=0)
    assert hard > easy / 2 and noise < hard / 5


def test_rows_equal_in_any_key_are_related():
    groups = related(np.array([[1, 1], [1, 1], [2, 2], [3, 3]]), np.array(["a", "b", "b", "c"]))
    assert groups.tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize("classes_mix", [False, True])
def test_folds_test_every_row_once_and_part_no_group(classes_mix):
    rng = np.random.default_rng(0)
    groups = rng.integers(30, size=200)
    folds = make_folds(rng.integers(3, size=200) if classes_mix else groups % 3, groups, 5)
    assert sorted(np.hstack([test for _, test in folds])) == list(range(200))
    assert all(not {*groups[a]} & {*groups[b]} for (_, a), (_, b) in combinations(folds, 2))
    assert all(not {*groups[train]} & {*groups[test]} for train, test in folds)


def test_a_setting_is_scored_on_all_folds():
    folds = [(k, np.arange(10)) for k in range(5)]
    rights = {"poor": [1] * 5, "fades": [10, 10, 10, 2, 2], "steady": [8] * 5, "fair": [5] * 5}
    assert best_setting([*rights], folds, lambda name, fold: rights[name][fold[0]]) == (
        "steady",
        0.8,
    )
