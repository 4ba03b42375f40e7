from dataclasses import replace

import numpy as np
import pytest

from coenocount.errors import Refusal
from coenocount.simulator import Optics, random_culture, random_optics
from coenocount.vision.ruling import find_ruling
from tests.vision.ruling.patterns import CENTRAL, OTHERS, draw
from tests.vision.ruling.shots import cropped, shoot

WIDTHS_UM = (430, 1000, 2200)


def refusal_of(grey):
    with pytest.raises(Refusal, match=r"Centre the 5 x 5 squares.*photograph again") as raised:
        find_ruling(grey)
    return raised.value.reason


@pytest.mark.parametrize("width_um", WIDTHS_UM)
@pytest.mark.parametrize("name", OTHERS)
def test_other_rulings_are_refused(name, width_um):
    grey = draw(OTHERS[name], np.random.default_rng(width_um), width_um)
    assert refusal_of(grey) in ("not-central", "no-ruling")


@pytest.mark.parametrize("width_um", WIDTHS_UM)
def test_the_central_area_drawn_the_same_way_is_found(width_um):
    grey = draw((CENTRAL, CENTRAL), np.random.default_rng(width_um), width_um)
    assert find_ruling(grey).um_per_px == pytest.approx(width_um / grey.shape[1], rel=0.005)


def test_a_corner_square_is_not_taken_for_a_group_at_five_times_the_scale():
    assert refusal_of(shoot((-550, -550), 1450, Optics(um_per_px=1.5)).grey) == "not-central"


@pytest.mark.parametrize("margin_um", [5, 15, 25])
@pytest.mark.parametrize("seed", [0, 30, 38])
def test_nor_is_one_that_is_cropped_close(seed, margin_um):
    rng = np.random.default_rng(seed)
    culture = random_culture(rng)
    optics = replace(random_optics(rng, culture), rotation_deg=0, um_per_px=1.6)
    shot = shoot((-500, -500), 1500, optics, culture, 30, seed)
    refusal_of(cropped(shot, -1000 - margin_um, margin_um))


@pytest.mark.parametrize("seed", range(4))
def test_cells_and_noise_do_not_complete_a_side_square(seed):
    shot = shoot((500, -500), 600, Optics(um_per_px=1, noise=6), density=600, seed=seed)
    assert refusal_of(shot.grey) in ("not-central", "no-ruling")


def test_a_plain_slide():
    assert refusal_of(shoot((500, 500), 600, Optics(1, line_contrast=0)).grey) == "no-ruling"


@pytest.mark.parametrize("shape", [(16, 16), (16, 5000), (480, 640)])
@pytest.mark.parametrize("levels", [(0, 1), (255, 256), (0, 256)])
def test_pictures_of_nothing(shape, levels):
    assert refusal_of(np.random.default_rng(0).integers(*levels, shape, np.uint8)) == "no-ruling"
