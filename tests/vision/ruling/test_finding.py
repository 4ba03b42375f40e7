import cv2
import numpy as np
import pytest

from coenocount.simulator import Optics
from coenocount.vision.ruling import find_ruling
from tests.vision.ruling.shots import corner_error_um, cropped, random_shot, shoot, squares_in_view


def assert_found(grey, truth, tolerance_um=1.0):
    ruling = find_ruling(grey)
    squares_um = squares_in_view(ruling, 0)
    assert len(squares_um) >= len(squares_in_view(truth, 3)) > 0
    assert corner_error_um(ruling, squares_um, truth) < tolerance_um
    return ruling


@pytest.mark.parametrize(
    "changes",
    [
        {"rotation_deg": 0},
        {"rotation_deg": 23},
        {"rotation_deg": -45},
        {"line_contrast": -0.3},
        {"line_contrast": 1.7, "line_width_um": 4},
        {"line_contrast": -0.12, "line_width_um": 1.3, "noise": 5},
        {"line_contrast": -0.3, "line_relief": 0.5},
        {"triple_gap_um": 2.5},
        {"line_blur_um": 2.5},
        {"distortion": 0.06},
        {"distortion": -0.06},
        {"glare": 0.5},
        {"vignette": 0.6},
        {"jpeg_quality": 25},
    ],
    ids=str,
)
def test_corners_are_true_on_any_rig(changes):
    shot = shoot((480, 530), 800, Optics(um_per_px=1.1, **changes))
    assert_found(shot.grey, shot.ruling, tolerance_um=2 if "line_relief" in changes else 1)


@pytest.mark.parametrize(("um_per_px", "width_um"), [(0.2, 300), (0.62, 700), (3, 3000)])
def test_scale_comes_from_the_lines(um_per_px, width_um):
    shot = shoot((500, 500), width_um, Optics(um_per_px, distortion=0), density=30)
    assert assert_found(shot.grey, shot.ruling).um_per_px == pytest.approx(um_per_px, rel=0.003)


def test_the_finest_scale():
    grey = shoot((500, 500), 300, Optics(um_per_px=0.42, distortion=0)).grey
    enlarged = cv2.resize(grey, None, fx=6, fy=6)
    assert find_ruling(enlarged).um_per_px == pytest.approx(0.07, rel=0.003)


@pytest.mark.parametrize("seed", range(12))
def test_random_rigs_and_cultures(seed):
    shot = random_shot(seed, reach_um=400)
    ruling = find_ruling(shot.grey)
    squares_um = squares_in_view(ruling, 0)
    assert len(squares_um) >= len(squares_in_view(shot.ruling, 3))
    assert corner_error_um(ruling, squares_um, shot.ruling) < 2.5
    assert ruling.um_per_px == pytest.approx(shot.ruling.um_per_px, rel=0.02)


@pytest.mark.parametrize("seed", range(6))
def test_one_square_under_a_dense_load(seed):
    shot = shoot((300, 700), 310, density=1500, seed=seed)
    assert_found(shot.grey, shot.ruling)


@pytest.mark.parametrize("margin_um", [2, 4, 6])
def test_a_lone_square_needs_little_more_than_its_middle_lines(margin_um):
    shot = shoot((500, 500), 400, Optics(um_per_px=0.5, rotation_deg=0))
    ruling = find_ruling(cropped(shot, 400 - margin_um, 600 + margin_um))
    assert len(squares_in_view(ruling, 0)) == 1
    assert ruling.um_per_px == pytest.approx(shot.ruling.um_per_px, rel=0.01)


@pytest.mark.parametrize(
    ("centre_um", "is_edge"),
    [
        ((500, 500), (False, False, False, False)),
        ((100, 100), (True, True, False, False)),
        ((900, 500), (False, False, True, False)),
        ((500, 900), (False, False, False, True)),
    ],
)
def test_the_edges_of_the_central_area_are_told(centre_um, is_edge):
    shot = shoot(centre_um, 540)
    assert assert_found(shot.grey, shot.ruling).is_edge == is_edge


def test_glare_that_hides_the_lines_is_not_an_edge():
    shot = shoot((500, 500), 700, Optics(um_per_px=1, rotation_deg=0))
    grey = shot.grey
    grey[:, 465:] = 250
    ruling = find_ruling(grey)
    assert not any(ruling.is_edge)
    assert corner_error_um(ruling, squares_in_view(ruling, 0), shot.ruling) < 1


@pytest.mark.parametrize("surround", [8, 150, 255])
def test_the_view_ends_at_a_field_stop_or_an_editors_padding(surround):
    shot = shoot((500, 500), 800)
    stop = cv2.circle(np.zeros_like(shot.grey), (400, 300), 250, 1, cv2.FILLED)
    ruling = find_ruling(np.where(stop, shot.grey, np.uint8(surround)))
    radii_px = np.hypot(*(ruling.to_px(ruling.view_um) - (400, 300)).T)
    assert radii_px == pytest.approx(250, abs=5)
    (square_um,) = squares_in_view(ruling, 0)
    assert corner_error_um(ruling, square_um, shot.ruling) < 1


def test_the_two_maps_undo_each_other():
    ruling = find_ruling(shoot((500, 500), 800, Optics(um_per_px=1.2, distortion=0.05)).grey)
    points_px = np.random.default_rng(0).uniform(0, (666, 499), (200, 2))
    assert np.abs(ruling.to_px(ruling.to_um(points_px)) - points_px).max() < 0.1
