import cv2
import numpy as np
import pytest

from coenocount.vision.flatten import FlatField
from coenocount.vision.objects.candidates import BLOCK_PX, find_candidates
from coenocount.vision.objects.sheet import plan_packing


def spotted(spots, seed=0):
    """Dark squares and bright ones on faint noise."""
    rng = np.random.default_rng(seed)
    absorbance = rng.normal(0, 0.01, (480, 640)).astype(np.float32)
    marked = np.zeros(absorbance.shape, bool)
    for top, left, side in rng.integers((0, 0, 6), (460, 620, 30), (spots, 3)):
        absorbance[top : top + side, left : left + side] = rng.choice([0.4, -0.3])
        marked[top : top + side, left : left + side] = True
    return FlatField(absorbance, np.zeros_like(absorbance), np.ones_like(marked), (0, 0)), marked


@pytest.mark.parametrize("spots", [1, 40, 300])
def test_each_marked_pixel_is_owned_once_and_maps_back_to_its_place(spots):
    flat, marked = spotted(spots)
    sheet = plan_packing(find_candidates(flat)).sheet(flat)
    rows, columns = np.nonzero(sheet.owned)
    x, y = sheet.shifts_px[rows // BLOCK_PX, columns // BLOCK_PX].T
    times_owned = np.zeros(marked.shape, int)
    np.add.at(times_owned, (rows + y, columns + x), 1)
    assert times_owned.max() == 1
    assert times_owned[1:-1, 1:-1][marked[1:-1, 1:-1]].all()
    assert (sheet.absorbance[rows, columns] == flat.absorbance[rows + y, columns + x]).all()


def test_no_owned_region_spans_two_boxes():
    flat, _ = spotted(80)
    sheet = plan_packing(find_candidates(flat)).sheet(flat)
    regions = cv2.connectedComponents(sheet.owned.view(np.uint8))[1]
    rows, columns = np.nonzero(regions)
    places = np.c_[regions[rows, columns], sheet.shifts_px[rows // BLOCK_PX, columns // BLOCK_PX]]
    assert len(np.unique(places, axis=0)) == regions.max() > 20


def test_noise_alone_gives_no_candidate():
    assert not find_candidates(spotted(0)[0]).ids.size


def test_only_wanted_candidates_are_kept():
    flat, _ = spotted(40)
    everything = find_candidates(flat)
    left = find_candidates(flat, lambda points_um: points_um[:, 0] < 200)
    assert 0 < len(left.ids) < len(everything.ids)
    assert (left.boxes[:, 0] * BLOCK_PX < 320).all()
