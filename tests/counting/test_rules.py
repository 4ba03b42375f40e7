import numpy as np
import pytest

from coenocount.counting.rules import RULES, counting_point, square_at
from tests.counting.loads import BOXES_UM, make_object

ON_LINES = {"top": (500, 402), "left": (402, 500), "bottom": (500, 598), "right": (598, 500)}
MIDDLE_SQUARE = 12


@pytest.mark.parametrize("rule", RULES[1:])
@pytest.mark.parametrize("side", ON_LINES)
def test_a_two_side_rule_counts_the_sides_that_it_names(rule, side):
    item = make_object(*ON_LINES[side])
    square = square_at(counting_point(rule, item.centre_um, item.outline_um), BOXES_UM)
    assert (square == MIDDLE_SQUARE) == (side in rule)


def test_a_point_on_a_line_lies_in_one_square():
    holders = [box for box in BOXES_UM if square_at((400, 400), [box]) is not None]
    assert holders == [BOXES_UM[MIDDLE_SQUARE]]
    assert square_at((1000, 500), BOXES_UM) is None


@pytest.mark.parametrize("rule", RULES)
def test_long_objects_are_counted_without_bias(rule):
    places_um = np.mgrid[350.5:650:5, 350.5:650:5].reshape(2, -1).T.tolist()
    objects = [make_object(x, y, cells=16) for x, y in places_um]
    points = [counting_point(rule, item.centre_um, item.outline_um) for item in objects]
    assert sum(square_at(point, BOXES_UM) == MIDDLE_SQUARE for point in points) == (200 / 5) ** 2
