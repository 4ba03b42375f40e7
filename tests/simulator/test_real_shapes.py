"""Simulated outlines against the hand-drawn ones of Giraldo-Zuluaga et al. (2017)."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from coenocount.simulator import make_load, random_culture, truth_labels


def simulated_hu(cells):
    rng, rows = np.random.default_rng(cells), []
    while len(rows) < 400:
        culture = replace(random_culture(rng), classes={cells: 1}, empty_walls=0, specks_per_mm2=0)
        load = make_load(rng, culture, 800, (0, 0, 50, 50))
        for thing in (thing for thing in load.things if thing.cells):
            origin_um = np.subtract(thing.centre_um, thing.reach_um)
            shape = (int(2 * thing.reach_um / 0.3),) * 2
            mask, _ = truth_labels(replace(load, things=(thing,)), origin_um, shape, 0.3)
            rows.append(cv2.HuMoments(cv2.moments(mask.astype(np.uint8)))[:2, 0])
    return np.array(rows)


@pytest.mark.parametrize("cells", [1, 2, 4, 8])
def test_simulated_shapes_span_the_real_ones(shared_data, cells):
    path = shared_data / "paper-features" / "manual-aligned-ground-truth.csv"
    table = np.loadtxt(path, delimiter=",", skiprows=1, usecols=(0, 1, 2))
    real = table[table[:, 0] == cells, 1:]
    low, usual_low, usual_high, high = np.percentile(simulated_hu(cells), [1, 10, 90, 99], axis=0)
    spanned = ((low <= real) & (real <= high)).all(axis=1).mean()
    assert spanned >= 0.85
    median = np.median(real, axis=0)
    assert ((usual_low < median) & (median < usual_high)).all()
