from dataclasses import replace

import cv2
import numpy as np
import pytest

from coenocount.simulator import (
    Culture,
    Optics,
    make_load,
    photograph,
    random_culture,
    random_optics,
    simulate_pair,
    truth_labels,
)

CLEAN = Culture(empty_walls=0, debris_per_mm2=0, specks_per_mm2=0)
EVEN = Optics(vignette=0, gradient=0, mottle=0, dust_per_mm2=0, noise=0, grey_camera=True)
TWISTED = replace(EVEN, rotation_deg=-27, distortion=0.02)


def shoot(optics, centre_um, size_px, per_mm2=0, culture=CLEAN):
    rng = np.random.default_rng(3)
    load = make_load(rng, culture, per_mm2, (0, 0, 300, 300))
    return load, photograph(load, optics, centre_um, size_px, rng)


def seen_at(shot, x_um, y_um):
    """The photo's grey levels at points of the chamber, by way of its true ruling."""
    x_um, y_um = np.broadcast_arrays(np.atleast_2d(x_um), y_um)
    at_px = shot.ruling.to_px(np.column_stack([x_um.ravel(), y_um.ravel()]))
    at_px = at_px.reshape(*x_um.shape, 2).astype(np.float32)
    return cv2.remap(shot.grey, at_px, None, cv2.INTER_LINEAR).astype(float)


def line_centres_um(levels, along_um, background):
    strength = np.abs(levels.ravel() - background)
    _, runs = cv2.connectedComponents((strength > 0.4 * strength.max()).astype(np.uint8)[None])
    return [along_um[runs[0] == run].mean() for run in range(1, runs.max() + 1)]


@pytest.mark.parametrize("contrast", [0.5, -0.4])
def test_the_lines_lie_where_an_improved_neubauer_has_them(contrast):
    _, shot = shoot(replace(TWISTED, line_contrast=contrast), (0, 0), (1100, 1100))
    along_um = np.arange(-270, 220, 0.1)
    expected = [-250, -5, 0, 5, 50, 100, 150, 195, 200, 205]
    inside, outside = seen_at(shot, along_um, 25), seen_at(shot, -40, along_um)
    for levels in (inside, outside):
        assert line_centres_um(levels, along_um, EVEN.level) == pytest.approx(expected, abs=0.25)
    assert seen_at(shot, 50, 25).item() == pytest.approx(EVEN.level * (1 + contrast), rel=0.06)


def test_the_true_ruling_says_which_squares_and_edges_are_in_view():
    ruling = shoot(replace(EVEN, um_per_px=1), (150, 900), (400, 300))[1].ruling
    assert ruling.central_um == (0, 600, 400, 1000)
    assert ruling.is_edge == (True, False, False, True)
    assert ruling.um_per_px == pytest.approx(1, rel=0.005)
    assert ruling.to_um(ruling.to_px(ruling.view_um)) == pytest.approx(ruling.view_um, abs=0.01)


def test_cells_are_drawn_where_their_labels_are():
    load, shot = shoot(replace(TWISTED, line_contrast=0), (150, 150), (700, 700), 400)
    axis_um = np.arange(0, 300, 0.5)
    dark = seen_at(shot, axis_um, axis_um[:, None]) < 0.8 * EVEN.level
    true = truth_labels(load, (0, 0), dark.shape, 0.5)[1] > 0
    assert (dark & true).sum() / (dark | true).sum() > 0.85
    shift_px, _ = cv2.phaseCorrelate(dark.astype(np.float32), true.astype(np.float32))
    assert shift_px == pytest.approx((0, 0), abs=0.2)


def test_cells_move_with_the_stage_and_dust_stays_with_the_camera():
    optics = replace(EVEN, um_per_px=0.5, rotation_deg=0, distortion=0, focus_tilt_um=0)
    optics = replace(optics, line_contrast=0)

    def two_views(optics, per_mm2):
        return [
            shoot(optics, (x, 150), (300, 300), per_mm2)[1].grey.astype(int) for x in (130, 160)
        ]

    left, right = two_views(optics, 500)
    assert left.std() > 10
    assert np.abs(left[:, 60:] - right[:, :-60]).max() <= 4
    left, right = two_views(replace(optics, dust_per_mm2=500), 0)
    assert np.ptp(left) > 8
    assert np.array_equal(left, right)


@pytest.mark.parametrize("profile", ["scenedesmus", "single-cells"])
def test_random_cultures_are_visible_whether_dark_or_bright(profile):
    interiors = []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        culture = random_culture(rng, profile)
        optics = replace(random_optics(rng, culture), line_contrast=0)
        side_um = 20 * culture.width_um
        load = make_load(rng, culture, 1e7 / side_um**2, (0, 0, side_um, side_um))
        view = (side_um / 2,) * 2, (int(side_um / optics.um_per_px),) * 2
        empty = replace(load, things=tuple(thing for thing in load.things if not thing.cells))
        full, blank = (
            photograph(each, optics, *view, np.random.default_rng(0)).grey.astype(float)
            for each in (load, empty)
        )
        change = np.sort(full - blank, axis=None)
        assert np.percentile(np.abs(change), 99.5) > max(2 * optics.noise, 4), seed
        interiors.append(np.sign(change[20] + change[-20]))
    assert {-1, 1} <= set(interiors)


@pytest.mark.parametrize("rotation_deg", [1.2, 40])
def test_a_pair_shows_the_whole_central_area_but_neither_photo_does(rotation_deg):
    pair = simulate_pair(1, coenobia=5, optics=Optics(um_per_px=2, rotation_deg=rotation_deg))
    points_um = np.mgrid[-20:1021:40, -20:1021:40].reshape(2, -1).T
    size_px = pair.upper.grey.shape[::-1]
    upper, lower = (
        ((at_px >= 0) & (at_px < size_px)).all(axis=1)
        for at_px in (shot.ruling.to_px(points_um) for shot in pair.shots)
    )
    assert (upper | lower).all()
    assert 0.2 < (upper & lower).mean() < 0.8
    assert not upper.all()
    assert not lower.all()


def test_the_seed_decides_the_pair():
    first, again, other = (
        simulate_pair(seed, coenobia=20, optics=Optics(um_per_px=2)) for seed in (1, 1, 2)
    )
    assert np.array_equal(first.lower.colour, again.lower.colour)
    assert not np.array_equal(first.lower.colour, other.lower.colour)


def test_a_blank_pair_has_the_camera_s_size_and_nothing_to_count():
    pair = simulate_pair(0, coenobia=0)
    assert pair.upper.colour.shape == (1520, 2028, 3)
    assert (pair.truth.cells, pair.truth.coenobia) == (0, 0)
