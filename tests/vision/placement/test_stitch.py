import numpy as np
import pytest

from coenocount.errors import Refusal
from tests.vision.placement.bench import (
    LOWER,
    NOWHERE,
    PAIR_UM,
    TILES,
    UPPER,
    lay_out,
    misplacement_um,
    scatter,
    take,
    true_squares,
)

LOAD = scatter(0, 300)
SPOTS = [(100, 100), (900, 100), (500, 500), (100, 900), (900, 900)]


def dust(count, size_um):
    return np.random.default_rng(9).uniform(0, size_um, (count, 2))


def refusal_of(photos, separate=False):
    with pytest.raises(Refusal) as raised:
        lay_out(photos, separate)
    return raised.value


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("per_mm2", [0, 3, 300, 3000])
def test_a_pair_gives_the_25_squares_in_reading_order(per_mm2, order):
    photos = [take(scatter(1, per_mm2), at, PAIR_UM) for at in (UPPER, LOWER)[::order]]
    layout = lay_out(photos)
    assert true_squares(layout, photos) == TILES
    assert [(s.row, s.column) for s in layout.squares] == [divmod(k, 5) for k in range(25)]
    assert misplacement_um(layout, photos) < 1e-6
    assert layout.repeats == ()


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_the_camera_may_turn_between_photos(turns):
    photos = [take(LOAD, (400, 400), (600, 600)), take(LOAD, (650, 550), (600, 600), turns=turns)]
    assert misplacement_um(lay_out(photos), photos) < 1e-6


def test_a_square_that_is_whole_only_across_two_photos_counts():
    photos = [take(LOAD, at, (700, 400)) for at in ((500, 350), (500, 650))]
    assert [len(lay_out([photo]).squares) for photo in photos] == [3, 3]
    assert len(lay_out(photos).squares) == 9


@pytest.mark.parametrize(("height_um", "squares"), [(602, 9), (598, 3)])
def test_a_square_needs_its_middle_lines_and_no_more(height_um, squares):
    assert len(lay_out([take(LOAD, (500, 500), (700, height_um))]).squares) == squares


def test_a_view_without_a_whole_square_is_refused():
    assert refusal_of([take(LOAD, (400, 400), (350, 350))]).reason == "no-whole-square"


@pytest.mark.parametrize("seed", range(3))
def test_25_tiles_in_any_order(seed):
    rng, size_um = np.random.default_rng(seed), (400, 300)
    centres_um = rng.permutation(TILES) + rng.uniform(-15, 15, (25, 2)) * seed
    photos = [take(scatter(seed, 300), at, size_um, dust(6, size_um)) for at in centres_um]
    layout = lay_out(photos)
    assert true_squares(layout, photos) == TILES
    assert misplacement_um(layout, photos) < 1e-6


def test_26_photos_are_refused():
    assert refusal_of([take(LOAD, (500, 500), (250, 250))] * 26).reason == "too-many-photos"


@pytest.mark.parametrize("step_um", [(0, 200), (200, 200), (7, 230)])
def test_dust_does_not_vote(step_um):
    """After a step of whole squares, the dust lines up under a pose that is one period out."""
    size_um = (700, 560)
    centres_um = (400, 400), np.add((400, 400), step_um)
    photos = [take(scatter(2, 80), at, size_um, dust(60, size_um)) for at in centres_um]
    layout = lay_out(photos)
    assert misplacement_um(layout, photos) < 1e-6
    assert layout.repeats == ()


def test_sparse_dusty_views_are_placed_right_or_refused():
    placed = 0
    for seed in range(60):
        rng, size_um = np.random.default_rng(seed), (600, 450)
        load, specks = scatter(seed, rng.choice([5, 20, 80])), dust(rng.choice([0, 8]), size_um)
        photos = [take(load, at, size_um, specks) for at in rng.uniform(200, 800, (2, 2))]
        try:
            layout = lay_out(photos)
        except Refusal:
            continue
        assert misplacement_um(layout, photos) < 1e-6, seed
        placed += 1
    assert placed >= 15


def test_an_empty_overlap_away_from_the_edges_is_refused():
    refusal = refusal_of([take(NOWHERE, at, (600, 450)) for at in ((400, 400), (450, 560))])
    assert refusal.reason == "no-overlap"
    assert "--separate" in refusal.message


@pytest.mark.parametrize("separate", [False, True])
@pytest.mark.parametrize("per_mm2", [15, 300, 3000])
def test_different_loads_are_refused(per_mm2, separate):
    specks = dust(10, PAIR_UM)
    photos = [
        take(scatter(seed, per_mm2), at, PAIR_UM, specks) for seed, at in enumerate((UPPER, LOWER))
    ]
    assert refusal_of(photos, separate).reason == "different-loads"


def test_dirt_on_the_glass_does_not_join_different_loads():
    photos = [
        take(np.vstack([scatter(seed, 200), scatter(5, 25)]), at, PAIR_UM)
        for seed, at in enumerate((UPPER, LOWER))
    ]
    assert refusal_of(photos).reason == "different-loads"


def test_different_loads_are_not_joined_by_the_one_pose_too_thin_to_refute():
    upper = take(scatter(1, 200), (200, 100), (700, 530))
    lower = take(scatter(2, 200), (200, 420), (700, 530))
    assert refusal_of([upper, lower]).reason == "no-overlap"


@pytest.mark.parametrize("nudge_um", [(0, 0), (2, 1), (5, 0), (6, 6), (15, 5)])
def test_the_same_view_twice_is_counted_once(nudge_um):
    size_um = (720, 700)
    centres_um = (500, 500), np.add(500, nudge_um)
    layout = lay_out([take(LOAD, at, size_um, dust(10, size_um)) for at in centres_um])
    assert (len(layout.squares), len(layout.repeats)) == (9, 1)


@pytest.mark.parametrize("per_mm2", [0, 300])
def test_a_repeat_beside_a_pair(per_mm2):
    photos = [take(scatter(0, per_mm2), at, PAIR_UM) for at in (UPPER, LOWER, UPPER)]
    layout = lay_out(photos)
    assert true_squares(layout, photos) == TILES
    assert layout.repeats == (2,)


def test_photos_that_do_not_overlap_need_separate():
    photos = [take(LOAD, at, (280, 240)) for at in SPOTS]
    assert refusal_of(photos).reason == "no-overlap"
    layout = lay_out(photos, separate=True)
    assert sorted(true_squares(layout, photos)) == sorted(SPOTS)
    assert len({(square.row, square.column) for square in layout.squares}) == 5


def test_separate_still_joins_what_overlaps():
    photos = [take(LOAD, at, (480, 280)) for at in ((200, 100), (400, 100), (800, 900))]
    assert len(lay_out(photos, separate=True).squares) == 5


def test_the_empty_tiles_of_a_sparse_load_keep_their_volume():
    centres_um = TILES + np.random.default_rng(0).uniform(-1, 1, (25, 2))
    photos = [take(scatter(3, 8), at, (240, 240), dust(2, (240, 240))) for at in centres_um]
    assert sorted(true_squares(lay_out(photos, separate=True), photos)) == sorted(TILES)


@pytest.mark.parametrize("drift_um", [0, 3, 6])
def test_drift_is_measured_and_moves_no_photo(drift_um):
    moved = LOAD + drift_um * np.array([0.6, 0.8])
    photos = [take(LOAD, UPPER, PAIR_UM), take(moved, LOWER, PAIR_UM)]
    layout = lay_out(photos)
    assert misplacement_um(layout, photos) < 1e-6
    assert layout.drift_um == pytest.approx(drift_um, abs=0.8)


def test_cells_that_flowed_away_are_refused():
    refusal = refusal_of([take(LOAD, UPPER, PAIR_UM), take(LOAD + 20, LOWER, PAIR_UM)])
    assert "the cells moved" in refusal.message
