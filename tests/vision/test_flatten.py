from dataclasses import replace

import cv2
import numpy as np
import pytest

from coenocount.simulator import Culture, Optics, make_load, photograph, truth_labels
from coenocount.vision.flatten import UM_PER_PX, flatten, flatten_plain

CLEAN = Culture(debris_per_mm2=0, specks_per_mm2=0, empty_walls=0)
RIG = Optics(level=120, dust_per_mm2=0, line_scatter=0, vignette=0.35, rotation_deg=7)


def flattened(optics, per_mm2):
    rng = np.random.default_rng(0)
    load = make_load(rng, CLEAN, per_mm2, (250, 250, 750, 750))
    side_px = round(440 / optics.um_per_px)
    shot = photograph(load, optics, (500, 500), (side_px, side_px), rng)
    flat = flatten(shot.grey, shot.ruling)
    inner = cv2.erode(flat.seen.view(np.uint8), np.ones((41, 41)), borderValue=(0,)) > 0
    return flat, inner, truth_labels(load, flat.origin_um, inner.shape, UM_PER_PX)[0] > 0


@pytest.mark.parametrize("line_contrast", [0.6, -0.4])
def test_an_empty_chamber_comes_out_flat(line_contrast):
    flat, inner, _ = flattened(replace(RIG, line_contrast=line_contrast), 0)
    assert np.abs(flat.lines[inner]).max() > 0.3
    assert np.quantile(np.abs(flat.absorbance[inner]), 0.999) < 0.07
    assert not flat.absorbance[~flat.seen].any()


def test_a_cell_on_a_line_is_as_dark_as_one_beside_it():
    flat, inner, cells = flattened(RIG, 600)
    on_line = np.abs(flat.lines) > 0.2
    on, beside = (flat.absorbance[inner & cells & where].mean() for where in (on_line, ~on_line))
    assert on == pytest.approx(beside, rel=0.15)


def test_the_camera_and_the_exposure_do_not_change_the_absorbance():
    rigs = RIG, replace(RIG, um_per_px=0.3, level=90, rotation_deg=-20)
    means = [
        flat.absorbance[inner & cells].mean()
        for flat, inner, cells in (flattened(optics, 600) for optics in rigs)
    ]
    assert means[0] == pytest.approx(means[1], rel=0.12)


def test_a_plain_photo_keeps_its_own_frame():
    grey = cv2.circle(np.full((300, 400), 200, np.uint8), (250, 100), 12, 100, cv2.FILLED)
    flat = flatten_plain(grey, 0.25)
    dark_px = np.argwhere(flat.absorbance > 0.3)[:, ::-1].mean(axis=0)
    assert flat.to_um(dark_px) == pytest.approx((62.5, 25), abs=0.2)
