from dataclasses import replace

import cv2
import numpy as np
import pytest

from coenocount.errors import UsageError
from coenocount.simulator import (
    Cell,
    Culture,
    Thing,
    make_load,
    random_culture,
    truth_in,
    truth_labels,
    typical_culture,
)

CLEAN = Culture(empty_walls=0, debris_per_mm2=0, specks_per_mm2=0)
MM2 = (0, 0, 1000, 1000)


def load_of(culture, per_mm2=300, area_um=MM2, seed=0):
    return make_load(np.random.default_rng(seed), culture, per_mm2, area_um)


def grown(mask, by_px):
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * by_px + 1,) * 2)
    return cv2.dilate(mask.astype(np.uint8), disc) > 0


def test_the_number_of_coenobia_is_poisson():
    culture = replace(CLEAN, classes={1: 1})
    numbers = [len(load_of(culture, 200, (0, 0, 250, 200), seed).things) for seed in range(200)]
    assert np.mean(numbers) == pytest.approx(10, abs=0.6)
    assert np.var(numbers) == pytest.approx(10, abs=2.5)


def test_classes_follow_the_culture_and_size_does_not_give_them_away():
    load = load_of(replace(CLEAN, classes={2: 2, 7: 1, 16: 1}, dividing=0), 150, (0, 0, 2000, 2000))
    widths = {2: [], 7: [], 16: []}
    for thing in load.things:
        widths[len(thing.cells)].append(thing.cells[0].width_um)
    assert len(widths[2]) / len(load.things) == pytest.approx(0.5, abs=0.06)
    for of_one_class in widths.values():
        assert np.median(of_one_class) == pytest.approx(CLEAN.width_um, rel=0.05)


def test_only_coenobia_count_and_the_box_is_half_open():
    def thing(kind, x):
        return Thing(kind, CLEAN.look, (Cell((x, 9), 10, 4, 0),) * 2, centre_um=(x, 9))

    things = (thing("coenobium", 0), thing("coenobium", 1000), thing("foreign", 500))
    truth = truth_in(replace(load_of(CLEAN, 0), things=things))
    assert (truth.counted, truth.cells, truth.by_cells) == (things[:1], 2, {2: 1})


def test_dirt_has_no_cells():
    dirty = Culture(foreign=0.3, empty_walls=0.3, debris_per_mm2=60, bubbles_per_mm2=10)
    has_cells = {(thing.kind, bool(thing.cells)) for thing in load_of(dirty, 60).things}
    living, dead = ("coenobium", "foreign"), ("wall", "debris", "bubble")
    assert has_cells == {(kind, kind in living) for kind in living + dead}


def test_about_a_third_touch_by_default_and_none_when_kept_apart():
    usual = load_of(CLEAN).things
    assert np.mean([thing.touching for thing in usual]) == pytest.approx(1 / 3, abs=0.1)
    apart = load_of(replace(CLEAN, touching=0, gap_um=8), area_um=(0, 0, 500, 500))
    labels, _ = truth_labels(apart, (-90, -90), (680, 680), 1.0)
    assert not any(thing.touching for thing in apart.things)
    assert cv2.connectedComponents(grown(labels, 2).view(np.uint8))[0] == len(apart.things) + 1


def test_the_touching_mark_agrees_with_the_masks():
    load = load_of(replace(CLEAN, touching=0.3), 400, (0, 0, 350, 350))
    labels, _ = truth_labels(load, (-60, -60), (940, 940), 0.5)
    meets = [
        len(set(labels[grown(labels == label, 2)]) - {0, label}) > 0
        for label in range(1, len(load.things) + 1)
    ]
    assert np.mean(np.equal(meets, [thing.touching for thing in load.things])) > 0.9


@pytest.mark.parametrize("um_per_px", [0.25, 0.625])
def test_labels_have_the_true_places_and_areas(um_per_px):
    culture = replace(CLEAN, taper=0.5, spacing=1.1, tilted=0, touching=0, gap_um=2)
    load, origin_um = load_of(culture, 300, (0, 0, 200, 200)), np.array([-50.3, -40.0])
    things, cells = truth_labels(load, origin_um, (int(300 / um_per_px),) * 2, um_per_px)

    def centre_um(mask):
        return origin_um + um_per_px * np.argwhere(mask).mean(axis=0)[::-1]

    for label, thing in enumerate(load.things, 1):
        assert centre_um(things == label) == pytest.approx(thing.centre_um, abs=0.5)
    true_cells = [cell for thing in load.things for cell in thing.cells]
    for label, cell in enumerate(true_cells, 1):
        assert centre_um(cells == label) == pytest.approx(cell.centre_um, abs=0.5)
    area_um2 = sum(np.pi / 4 * cell.length_um * cell.width_um for cell in true_cells)
    assert (cells > 0).sum() * um_per_px**2 == pytest.approx(area_um2, rel=0.05)


def test_a_small_bud_belongs_to_its_mother_and_is_no_cell():
    culture = replace(typical_culture("single-cells"), budding=1, debris_per_mm2=0)
    load = load_of(culture, 300, (0, 0, 200, 200))
    things, cells = truth_labels(load, (0, 0), (800, 800), 0.25)
    assert (things > 0).sum() > 1.03 * (cells > 0).sum()
    for thing in load.things:
        (mother,), (bud,) = thing.cells, thing.lumps
        assert bud.width_um < mother.width_um / 2


def test_an_unknown_profile_is_named():
    with pytest.raises(UsageError, match="diatoms"):
        random_culture(np.random.default_rng(0), "diatoms")
