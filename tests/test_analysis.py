"""Whole counts of simulated loads, with the shipped models."""

import json
import weakref
from dataclasses import replace

import numpy as np
import pytest

from coenocount.analysis import analyse, identify
from coenocount.counting.options import CountOptions
from coenocount.errors import Refusal, UsageError
from coenocount.models import load_model
from coenocount.photos import Photo
from coenocount.result import Count
from coenocount.simulator import Culture, Optics, make_load, photograph, simulate_pair
from coenocount.simulator import typical_culture as typical
from tests.benchmarks.accuracy.degrading import DEGRADATIONS

OPTICS = Optics(um_per_px=0.7)


@pytest.fixture(scope="module")
def pair():
    return simulate_pair(1, coenobia=200, optics=OPTICS)


@pytest.fixture(scope="module")
def count(pair):
    return count_of([shot.grey for shot in pair.shots])


def count_of(greys, **options):
    photos = (Photo(f"{k}.jpg", grey) for k, grey in enumerate(greys))
    return analyse(photos, load_model("scenedesmus"), CountOptions(**options))


def nine_squares(culture, coenobia_per_mm2, optics=OPTICS):
    """One photo of the middle squares, and the cells in them."""
    rng = np.random.default_rng(2)
    load = make_load(rng, culture, coenobia_per_mm2, (150, 150, 850, 850))
    inside = [t for t in load.things if all(200 <= place < 800 for place in t.centre_um)]
    cells = sum(len(thing.cells) for thing in inside if thing.kind == "coenobium")
    return photograph(load, optics, (500, 500), (1000, 1000), rng).grey, cells


@pytest.fixture(scope="module")
def good():
    return nine_squares(Culture(), 300)


def codes(count):
    return {flag.code for flag in count.flags}


def test_a_good_pair_is_ok_and_near_the_truth(pair, count):
    assert (count.flags, len(count.squares)) == ((), 25)
    assert count.cells == pytest.approx(pair.truth.cells, rel=0.06)
    assert Count.from_json(json.loads(json.dumps(count.to_json(), allow_nan=False))) == count


def test_pixels_and_the_chamber_frame_agree(pair, count):
    for item in count.objects[::10]:
        field = count.fields[item.field]
        assert field.to_px(np.array([item.centre_um]))[0] == pytest.approx(item.centre_px, abs=0.5)
        assert field.to_chamber(np.array([item.centre_px]))[0] == pytest.approx(
            item.centre_um, abs=0.5
        )
    for square in count.squares:
        true_um = pair.shots[square.field].ruling.to_um(np.array([square.centre_px]))[0]
        assert true_um == pytest.approx((200 * square.column + 100, 200 * square.row + 100), abs=2)


def test_a_two_side_rule_moves_only_objects_on_a_line(pair, count):
    ruled = count_of([shot.grey for shot in pair.shots], rule="top-left")
    moved = [a for a, b in zip(count.objects, ruled.objects, strict=True) if a.square != b.square]
    assert moved
    assert all(np.ptp(np.floor_divide(item.outline_um, 200), axis=0).any() for item in moved)


def test_a_view_given_twice_counts_once_and_no_photo_is_held(good):
    held = []

    def copies():
        for _ in range(4):
            assert sum(photo() is not None for photo in held) <= 1
            grey = good[0].copy()
            held.append(weakref.ref(grey))
            yield grey

    once, repeated = count_of([good[0]]), count_of(copies())
    assert (repeated.cells, codes(repeated) - codes(once)) == (once.cells, {"repeated-view"})


def test_a_refusal_names_its_photo(good):
    with pytest.raises(Refusal, match=r"^1\.jpg: "):
        count_of([good[0], np.full((600, 800), 128, np.uint8)])
    with pytest.raises(UsageError):
        count_of([])


def assert_right_or_doubted(grey, true_cells):
    try:
        count = count_of([grey])
    except Refusal:
        return
    assert count.flags or count.cells == pytest.approx(true_cells, rel=0.1)


@pytest.mark.parametrize("name", DEGRADATIONS)
def test_a_degraded_photo_is_doubted_before_it_is_a_tenth_out(good, name):
    degrade, steps = DEGRADATIONS[name]
    for step in steps:
        assert_right_or_doubted(degrade(good[0], step), good[1])


def test_an_overgrown_load_is_too_dense():
    assert "too-dense" in codes(count_of([nine_squares(Culture(), 2200)[0]]))


@pytest.mark.parametrize("culture", [typical("single-cells"), Culture(foreign=0.15)])
def test_other_organisms_are_unfamiliar(culture):
    assert "unfamiliar" in codes(count_of([nine_squares(culture, 300)[0]]))


def test_identify_gives_each_coenobium_at_its_pixel():
    rng = np.random.default_rng(3)
    apart = Culture(touching=0, gap_um=10, debris_per_mm2=0, empty_walls=0, classes={4: 1})
    load = make_load(rng, apart, 200, (380, 380, 620, 620))
    shot = photograph(load, replace(OPTICS, line_contrast=0), (500, 500), (600, 600), rng)
    found = identify(Photo("plain.png", shot.grey), OPTICS.um_per_px, load_model("scenedesmus"))
    true_px = shot.ruling.to_px(np.array([thing.centre_um for thing in load.things]))
    found_px = np.array([o["centre_px"] for o in found.to_json()["objects"] if o["cells"]])
    assert found.coenobia == len(true_px)
    assert np.linalg.norm(true_px[:, None] - found_px, axis=2).min(axis=1).max() < 3


@pytest.mark.parametrize(
    ("um_per_px", "error"), [(0, UsageError), (np.nan, UsageError), (3, Refusal)]
)
def test_identify_refuses_an_impossible_scale(um_per_px, error):
    photo = Photo("plain.png", np.zeros((1000, 1000), np.uint8))
    with pytest.raises(error):
        identify(photo, um_per_px, load_model("scenedesmus"))


def test_identify_says_when_the_photo_has_a_ruling(good):
    result = identify(Photo("ruled.jpg", good[0]), OPTICS.um_per_px, load_model("scenedesmus"))
    assert result.flags[0].code == "ruled"
