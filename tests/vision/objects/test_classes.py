"""The shipped models on small scenes of known content."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import KDTree

from coenocount.models import load_model
from coenocount.simulator import Culture, Optics, make_load, photograph, typical_culture
from coenocount.vision.flatten import flatten
from coenocount.vision.objects import find_objects

APART = Culture(touching=0, gap_um=4, debris_per_mm2=0, empty_walls=0)


def found_in(culture, per_mm2, optics=None):
    rng, optics = np.random.default_rng(5), optics or Optics()
    load = make_load(rng, culture, per_mm2, (300, 300, 700, 700))
    side_px = round(560 / optics.um_per_px)
    shot = photograph(load, optics, (500, 500), (side_px, side_px), rng)
    found = find_objects(flatten(shot.grey, shot.ruling), load_model(culture.profile))
    return [item for item in found if item.cells], [t for t in load.things if t.cells]


@pytest.mark.parametrize(
    "optics", [Optics(), Optics(um_per_px=0.3, grey_camera=True), Optics(line_contrast=-0.3)]
)
def test_lone_coenobia_get_their_cell_numbers_on_any_rig(optics):
    found, true = found_in(replace(APART, classes=dict.fromkeys((1, 2, 4, 8, 16), 1)), 250, optics)
    nearest = KDTree([item.centre_um for item in found]).query([t.centre_um for t in true])[1]
    right = [found[k].cells == len(thing.cells) for k, thing in zip(nearest, true, strict=True)]
    assert np.mean(right) >= 0.92


@pytest.mark.parametrize("culture", [Culture(), typical_culture("single-cells")])
def test_touching_organisms_are_split(culture):
    found, true = found_in(replace(culture, touching=0.5), 600)
    assert np.mean([thing.touching for thing in true]) > 0.5
    assert sum(item.coenobia for item in found) == pytest.approx(len(true), rel=0.07)
    assert sum(item.cells for item in found) == pytest.approx(
        sum(len(thing.cells) for thing in true), rel=0.05
    )


def test_debris_and_empty_walls_are_not_counted():
    found, true = found_in(replace(APART, debris_per_mm2=200, empty_walls=1), 150)
    assert abs(len(found) - len(true)) <= 2
