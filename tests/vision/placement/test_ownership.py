import numpy as np
import pytest

from tests.vision.placement.bench import LOWER, PAIR_UM, TILES, UPPER, lay_out, scatter, take

LOAD = scatter(0, 300)


@pytest.fixture(scope="module")
def pair():
    photos = [take(LOAD, at, PAIR_UM) for at in (UPPER, LOWER)]
    return photos, lay_out(photos)


def inside(points_um):
    points_um = np.reshape(points_um, (-1, 2))
    return sorted(points_um[(np.abs(points_um - 500) < 500).all(axis=1)].round(3).tolist())


@pytest.mark.parametrize(
    ("centres_um", "size_um"),
    [((UPPER, LOWER), PAIR_UM), ((UPPER, LOWER, UPPER), PAIR_UM), (TILES, (400, 300))],
)
def test_each_object_is_kept_once_from_what_is_wanted(centres_um, size_um):
    photos = [take(LOAD, at, size_um) for at in centres_um]
    layout, found = lay_out(photos), []
    for k, photo in enumerate(photos):
        seen = photo.finds(LOAD)
        wanted = layout.wanted(k)(np.array([each.centre_um for each in seen]))
        found.append([each for each, keep in zip(seen, wanted, strict=True) if keep])
    assert inside([each.centre_um for each in layout.merge(found)]) == inside(LOAD)


@pytest.mark.parametrize("drift_um", [-8, 8])
def test_an_object_that_drifts_from_one_owner_to_the_other_is_kept_once(pair, drift_um):
    (upper, lower), layout = pair
    across_um = np.c_[np.linspace(150, 850, 20), np.linspace(486, 524, 20)]
    assert set(layout.owner(across_um)) == {0, 1}
    found = [upper.finds(across_um), lower.finds(np.add(across_um, (0, drift_um)))]
    assert sorted(each.centre_um[0] for each in layout.merge(found)) == pytest.approx(
        across_um[:, 0]
    )


@pytest.mark.parametrize("y_um", range(485, 530, 10))
def test_a_clump_that_only_one_photo_splits_is_kept_one_way(pair, y_um):
    (upper, lower), layout = pair
    whole = upper.finds([(500, y_um)], radius_um=24)
    parts = lower.finds([(500, y_um - 14), (500, y_um + 14)], radius_um=10)
    assert [each.found for each in layout.merge([whole, parts])] in (whole, parts)


def test_a_point_that_no_photo_shows_has_no_owner(pair):
    assert pair[1].owner(np.array([[500, 100], [500, 900], [500, 1500]])).tolist() == [0, 1, -1]
