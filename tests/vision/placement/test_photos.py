"""From pixels to a layout."""

import random
from dataclasses import replace

import cv2
import numpy as np
import pytest

from coenocount.errors import Refusal
from coenocount.simulator import random_culture, random_optics, simulate_pair
from coenocount.vision.flatten import flatten
from coenocount.vision.placement import place
from coenocount.vision.ruling import find_ruling


def lay_out(greys):
    rulings = [find_ruling(grey) for grey in greys]
    return rulings, place(rulings, list(map(flatten, greys, rulings)))


def read(paths):
    return [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths]


@pytest.mark.parametrize(("seed", "coenobia"), list(enumerate([0, 5, 30, 300])))
def test_simulated_pairs_on_random_rigs(seed, coenobia):
    rng = np.random.default_rng(seed)
    culture = random_culture(rng, "scenedesmus")
    optics = replace(random_optics(rng, culture), um_per_px=1.2)
    pair = simulate_pair(seed, coenobia=coenobia, culture=culture, optics=optics)
    rulings, layout = lay_out([shot.grey for shot in pair.shots])
    assert len(layout.squares) == 25
    for square in layout.squares:
        centre_px = rulings[square.field].to_px(np.array([square.centre_um]))
        true_um = pair.shots[square.field].ruling.to_um(centre_px)[0]
        assert true_um == pytest.approx((100 + 200 * square.column, 100 + 200 * square.row), abs=2)


def test_real_tiles_in_any_order(shared_data):
    paths = sorted(shared_data.glob("loads/yeast-1/tiles/*.jpg"))
    places = []
    for order in (paths, random.Random(0).sample(paths, len(paths))):
        _, layout = lay_out(read(order))
        places.append({order[s.field]: (s.row, s.column) for s in layout.squares})
    assert len(places[0]) == 25
    assert places[0] == places[1]


def test_halves_of_different_loads_are_refused(shared_data):
    paths = [
        shared_data / "scenes/lugol-1/upper.jpg",
        shared_data / "scenes/paper-like-5/lower.jpg",
    ]
    with pytest.raises(Refusal, match="different loads"):
        lay_out(read(paths))
