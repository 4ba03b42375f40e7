import cv2
import numpy as np
import pytest

from coenocount.errors import UsageError
from coenocount.store.photos import PhotoFile
from tests.counting.loads import make_count, make_object


@pytest.fixture
def loading(instrument):
    """One red object at (300, 500) µm on white."""
    photo = np.full((2200, 2200, 3), 255, np.uint8)
    cv2.circle(photo, (700, 1100), 12, (0, 0, 255), -1)
    sample, loadings = instrument.open(), instrument.store.loadings
    file = PhotoFile("a.jpg", cv2.imencode(".jpg", photo)[1].tobytes())
    with instrument.store._database.transaction():
        loading = loadings.save_photos(sample, [file], "import").loading_id
        loadings.record_count(loading, make_count([make_object(100, 100), make_object(300, 500)]))
    return sample, loading


def red_spot_um(patch):
    red, green, _ = np.asarray(patch.picture.image(), float).transpose(2, 0, 1)
    rows, columns = np.nonzero(red - green > 128)
    return patch.origin_um + np.array([columns.mean(), rows.mean()]) * patch.um_per_px


@pytest.mark.parametrize("side_px", [16, 96])
def test_a_crop_shows_its_object_in_the_middle(instrument, loading, side_px):
    spot, empty = instrument.ops.pictures.crops(*loading, [1, 0], side_px)
    assert red_spot_um(spot) == pytest.approx((300, 500), abs=0.3)
    assert spot.origin_um[0] + spot.um_per_px * (side_px - 1) / 2 == pytest.approx(300)
    assert min(empty.picture.rgb) > 250


def test_a_point_in_a_region_maps_back_to_the_chamber(instrument, loading):
    patch = instrument.ops.pictures.region(*loading, (340, 470), 220, (300, 200))
    assert red_spot_um(patch) == pytest.approx((300, 500), abs=0.5)


@pytest.mark.parametrize(("indexes", "side_px"), [([2], 32), ([-1], 32), ([0], 0), ([0], 5000)])
def test_an_impossible_crop_is_refused(instrument, loading, indexes, side_px):
    with pytest.raises(UsageError):
        instrument.ops.pictures.crops(*loading, indexes, side_px)
