from dataclasses import replace

import numpy as np
import pytest

from coenocount.simulator import Culture, Optics, make_load, photograph
from coenocount.vision.flatten import flatten
from coenocount.vision.quality import measure_quality

EVEN = Optics(vignette=0, gradient=0)


def quality_of(**optics):
    rng = np.random.default_rng(0)
    load = make_load(rng, Culture(), 200, (250, 250, 750, 750))
    shot = photograph(load, replace(EVEN, **optics), (500, 500), (700, 700), rng)
    return measure_quality(shot.grey, shot.ruling, flatten(shot.grey, shot.ruling))


@pytest.mark.parametrize("level", [30, 150])
def test_light_is_the_background_level(level):
    quality = quality_of(level=level)
    assert quality.light == pytest.approx(level, rel=0.05)
    assert quality.clipped < 0.05


def test_a_burnt_out_background_is_clipped():
    assert quality_of(level=290).clipped > 0.8


def test_noise_follows_the_sensor_and_not_the_cells():
    quiet, some, much = (quality_of(noise=noise).noise for noise in (0.5, 8, 16))
    assert quiet < 0.01
    assert much == pytest.approx(2 * some, rel=0.15)


def test_line_blur_follows_the_focus():
    sharp, soft, lost = (quality_of(blur_um=blur_um).line_blur_um for blur_um in (0.4, 3, 6))
    assert sharp < 1.5 < 3 < soft < lost
