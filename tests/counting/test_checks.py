from dataclasses import replace

import numpy as np
import pytest

from coenocount.counting import signs
from tests.counting.loads import GOOD_PHOTO, make_count, make_field, make_object, spread

GOOD = spread([4, 2] * 100)


def codes(notes):
    return [note.code for note in notes]


def with_second_photo(**quality):
    fields = [make_field(), make_field("lower.jpg", quality=replace(GOOD_PHOTO, **quality))]
    return make_count(GOOD, fields=fields)


def test_an_ordinary_load_is_ok_with_a_third_touching():
    count = make_count(spread([4, 2] * 50, touching=True) + GOOD)
    assert (count.status, count.flags, count.advice) == ("ok", (), ())


@pytest.mark.parametrize(
    ("code", "quality"),
    [
        ("clipped", {"clipped": 0.95}),
        ("dark", {"light": 12}),
        ("noisy", {"noise": 0.2}),
        ("out-of-focus", {"line_blur_um": 8}),
    ],
)
def test_a_bad_photo_is_named(code, quality):
    (flag,) = with_second_photo(**quality).flags
    assert flag.code == code
    assert "lower.jpg" in flag.message
    assert "upper.jpg" not in flag.message


def test_a_sharp_photo_does_not_hide_a_blurred_one():
    objects = GOOD + spread([4] * 50, field=1, blur_um=3.0)
    (flag,) = make_count(objects, fields=[make_field(), make_field("lower.jpg")]).flags
    assert (flag.code, "lower.jpg" in flag.message) == ("out-of-focus", True)


@pytest.mark.parametrize(
    ("code", "objects", "changes"),
    [
        ("too-coarse", GOOD, {"fields": [make_field(um_per_px=2.5)]}),
        ("unfamiliar", GOOD + spread([1] * 22, foreign=True), {}),
        ("doubtful", spread([4] * 200, doubt_cells=0.3), {}),
        ("doubtful", spread([0] * 200, doubt_cells=0.1), {}),
        ("too-dense", spread([4] * 2000), {}),
        ("too-dense", GOOD, {"covered_um2": 20_000}),
        ("uncounted-matter", GOOD, {"covered_um2": 3000}),
        ("uncounted-matter", [], {"covered_um2": 1500}),
        ("uneven", [item for item in GOOD if item.square < 15], {}),
        ("clumped", spread([4] * 200, touching=True), {}),
        ("clumped", GOOD + spread([20] * 25, kind="clump", coenobia=6), {}),
        ("bubble", GOOD, {"bubbles": [7]}),
        ("repeated-view", GOOD, {"fields": [make_field(), make_field(repeated=True)]}),
        ("drift", GOOD, {"drift_um": 12}),
    ],
)
def test_each_fault_raises_its_flag_alone(code, objects, changes):
    count = make_count(objects, **changes)
    assert (count.status, codes(count.flags)) == ("flagged", [code])


def test_the_suggested_dilution_includes_the_one_already_made():
    (flag,) = make_count(spread([4] * 2500), dilution=2).flags
    assert "1 part of this suspension with 9 of medium" in flag.remedy
    assert "dilution as 20." in flag.remedy


def test_few_objects_is_advice_and_one_odd_cell_is_no_flag():
    count = make_count([*spread([4] * 9), make_object(900, 900, 1, foreign=True, doubt_cells=1)])
    assert (count.status, codes(count.advice)) == ("ok", ["few-objects"])


def test_the_advised_loadings_reach_the_precision():
    count = make_count(spread([4] * 50))
    assert "Pool 3 such" in count.advice[0].remedy
    assert make_count(spread([4] * 150)).cells_per_ml.precision < 0.2


def test_nothing_found_reads_below_a_limit():
    count = make_count([])
    assert count.status == "ok"
    assert "below 5.9e+05 cells/mL" in count.advice[0].message


def test_chance_of_touching_matches_discs_scattered_at_random():
    centres_um = np.random.default_rng(0).uniform(0, 1000, (1000, 2))
    ring_um = 6 * np.stack([f(np.arange(24) * np.pi / 12) for f in (np.cos, np.sin)], 1)
    objects = [
        make_object(*centre, outline_um=tuple(map(tuple, centre + ring_um)), area_um2=36 * np.pi)
        for centre in centres_um
    ]
    nearest_um = np.sort(np.linalg.norm(centres_um - centres_um[:, None], axis=2))[:, 1]
    expected = np.mean(nearest_um < 12)
    assert signs.chance_of_touching(make_count(objects)) == pytest.approx(expected, abs=0.04)
