from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from coenocount.vision.geometry import Polynomial
from coenocount.vision.placement import Pose
from coenocount.vision.placement.neighbours import close_pairs
from coenocount.vision.placement.squares import whole_squares
from coenocount.vision.placement.view import View
from tests.vision.placement.bench import NOWHERE, take

POINTS = np.random.default_rng(0).uniform(-500, 500, (300, 2))
POSES = [Pose(turns, 2 - turns, 3) for turns in range(4)]


def box(left, top, right, bottom):
    return View(np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float))


def test_poses_compose_and_invert():
    for first, second in product(POSES, repeat=2):
        assert second.after(first)(POINTS) == pytest.approx(second(first(POINTS)))
        assert first.inverse()(first(POINTS)) == pytest.approx(POINTS)


@pytest.mark.parametrize("pose", POSES)
def test_a_square_moves_with_its_centre(pose):
    assert pose.move_square(1, 3) == tuple(pose(np.array([300, 700])) // 200)


def test_close_pairs_are_those_of_a_full_search():
    first, second = POINTS[:200], POINTS[100:]
    i, j, _ = close_pairs(first, second, 40)
    expected = np.argwhere(np.linalg.norm(first[:, None] - second, axis=2) <= 40)
    assert sorted(np.c_[i, j].tolist()) == expected.tolist()


def test_a_polynomial_recovers_lens_distortion():
    bent = POINTS * (1 + 1e-7 * (POINTS**2).sum(axis=1, keepdims=True))
    assert Polynomial.fit(POINTS[:50], bent[:50], 3)(POINTS) == pytest.approx(bent)


def test_a_square_with_a_hole_among_the_photos_is_not_whole():
    ring = [box(-9, -9, 209, 80), box(-9, 120, 209, 209), box(-9, -9, 80, 209)]
    assert whole_squares([*ring, box(120, -9, 209, 209)], {(0, 0)}) == set()
    assert whole_squares([*ring, box(70, -9, 209, 209)], {(0, 0)}) == {(0, 0)}


def test_a_view_hollowed_by_barrel_distortion_claims_nothing_unseen():
    photo = take(NOWHERE, (500, 500), (700, 610))
    (left, top), (right, _), *rest = photo.ruling.view_um
    hollow = np.array([(left, top), ((left + right) / 2, top + 8), (right, top), *rest])
    view = View.of(replace(photo.ruling, view_um=hollow), photo.flat)
    assert view.depth_um(hollow[1:2]) == pytest.approx(0, abs=0.3)
