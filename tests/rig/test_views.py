from itertools import pairwise, product

import numpy as np
import pytest

from coenocount.rig.views import OVERLAP_UM, Sight, grid_views, guide, plan_views
from tests.rig.helpers import refused


def field(width_um, height_um):
    return np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * (width_um / 2, height_um / 2)


def sight(x_um, y_um, size_um=(1257, 942)):
    return Sight(0.62, field(*size_um), (x_um, y_um), 0, ())


@pytest.mark.parametrize(
    ("size_um", "names"),
    [
        ((1600, 1200), ["whole"]),
        ((1257, 942), ["upper", "lower"]),
        ((942, 1257), ["left", "right"]),
        ((1005, 751), ["upper-left", "upper-right", "lower-right", "lower-left"]),
    ],
)
def test_a_wide_field_needs_few_views(size_um, names):
    assert [view.name for view in plan_views(field(*size_um))] == names


def test_a_round_field_needs_more_views_than_the_square_round_it():
    angles = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    assert len(plan_views(600 * np.column_stack([np.cos(angles), np.sin(angles)]))) == 4


@pytest.mark.parametrize("size_um", list(product((400, 520, 640, 900, 1300), (340, 470, 700))))
def test_the_views_cover_the_area_and_each_overlaps_the_last(size_um):
    views = plan_views(field(*size_um))
    centres = np.array([view.centre_um for view in views])
    points = np.array(list(product(range(-50, 1051, 25), repeat=2)))
    seen = (np.abs(points[:, None] - centres) <= np.divide(size_um, 2)).all(axis=2)
    assert seen.any(axis=1).all()
    assert all((size_um - np.abs(a - b) >= OVERLAP_UM).all() for a, b in pairwise(centres))
    assert len({view.name for view in views}) == len(views)


def test_a_field_too_small_is_refused_with_its_size():
    with refused("field-too-small", "367 × 276 µm"):
        plan_views(field(367, 276))


@pytest.mark.parametrize(
    ("centre_um", "on_target", "hint"),
    [
        ((520, 700), True, "In position."),
        ((500, 245), False, "Move the view down by 2.5 squares."),
        ((700, 745), False, "Move the view left by 1.0 squares."),
        ((500, None), False, "Move the view down to the edge of the central area."),
    ],
)
def test_the_operator_is_guided_to_the_lower_view(centre_um, on_target, hint):
    assert guide(sight(*centre_um), grid_views(1, 2)[1]) == (on_target, hint)


def test_a_view_without_an_edge_is_not_confirmed():
    assert guide(sight(None, None, (500, 500)), grid_views(3, 3)[4]).on_target is None
