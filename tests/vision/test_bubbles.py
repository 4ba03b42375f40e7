import cv2
import numpy as np
import pytest

from coenocount.vision.bubbles import find_bubbles

UM_PER_PX = 2.0
SEEN = np.ones((500, 500), bool)


def strewn(cells, seed=0):
    rng = np.random.default_rng(seed)
    absorbance = np.zeros((500, 500), np.float32)
    for x, y, angle in rng.integers(0, 500, (cells, 3)).tolist():
        cv2.ellipse(absorbance, (x, y), (6, 3), angle, 0, 360, 0.6, cv2.FILLED)
    return absorbance


@pytest.mark.parametrize(
    ("centre", "radius"), [((250, 200), 30), ((250, 200), 150), ((0, 250), 90), ((-150, -150), 400)]
)
def test_a_bubble_is_found_whole_or_cut_by_the_border(centre, radius):
    disc = cv2.circle(np.zeros((500, 500), np.uint8), centre, radius, 1, cv2.FILLED) > 0
    absorbance = cv2.circle(strewn(300) * ~disc, centre, radius - 2, 1.5, 4)
    found = find_bubbles(absorbance, SEEN, UM_PER_PX)
    assert (found & disc).sum() / (found | disc).sum() > 0.8


@pytest.mark.parametrize("cells", [0, 300, 1500, 4000])
def test_chains_of_cells_are_no_bubble(cells):
    assert not find_bubbles(strewn(cells), SEEN, UM_PER_PX).any()


def test_a_scratch_a_curved_fibre_and_a_microbubble_are_no_bubble():
    absorbance = cv2.line(strewn(300), (20, 30), (480, 300), 1.0, 2)
    cv2.ellipse(absorbance, (300, 300), (120, 120), 0, 20, 140, 1.0, 2)
    cv2.circle(absorbance, (100, 400), 8, 1.5, 2)
    assert not find_bubbles(absorbance, SEEN, UM_PER_PX).any()


def test_the_rim_of_an_eyepiece_is_no_bubble():
    seen = cv2.circle(np.zeros((500, 500), np.uint8), (250, 250), 240, 1, cv2.FILLED) > 0
    absorbance = cv2.circle(strewn(300), (250, 250), 239, 1.5, 4) * seen
    assert not find_bubbles(absorbance, seen, UM_PER_PX).any()
