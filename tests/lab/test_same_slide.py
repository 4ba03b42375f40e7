import numpy as np
import pytest

from coenocount.lab.same_slide import is_same_slide
from coenocount.vision.placement.pose import Pose


@pytest.mark.parametrize("coenobia", [12, 300, 2000])
@pytest.mark.parametrize("turns", [0, 2])
def test_a_slide_is_known_again_after_it_was_turned_and_its_cells_crept(coenobia, turns):
    rng = np.random.default_rng(coenobia)
    first_um = rng.uniform(0, 1000, (coenobia, 2))
    seen_um = first_um[rng.random(coenobia) < 0.85]
    second_um = Pose(turns)(seen_um + rng.normal(0, 1, seen_um.shape)) + np.array([1000, 200])
    assert is_same_slide(first_um, second_um)


@pytest.mark.parametrize(("coenobia", "pairs"), [(0, 1), (3, 100), (30, 100), (300, 30), (2000, 2)])
def test_fresh_fillings_differ_even_where_a_few_cells_stick_to_the_chamber(coenobia, pairs):
    rng = np.random.default_rng(coenobia)
    stuck_um = rng.uniform(0, 1000, (coenobia // 20, 2))

    def filling():
        return np.vstack([rng.uniform(0, 1000, (coenobia, 2)), stuck_um])

    assert not any(is_same_slide(filling(), filling()) for _ in range(pairs))
