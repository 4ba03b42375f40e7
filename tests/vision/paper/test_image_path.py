import cv2
import numpy as np
import pytest
from skimage.segmentation import morphological_chan_vese

from coenocount.vision import descriptors
from coenocount.vision.flatten import UM_PER_PX, FlatField
from coenocount.vision.paper.candidates import candidate_contours
from coenocount.vision.paper.crops import spectrum_angles
from coenocount.vision.paper.features import FAMILIES
from coenocount.vision.paper.outlines import active_contours
from coenocount.vision.paper.prepare import BACKGROUND, dark_parts, posterised
from coenocount.vision.paper.survey import survey


def coenobium(side, centre, cells, degrees):
    """A mask of cells 8 px wide and 22 long, in a row that runs at `degrees`."""
    mask, step = np.zeros((side, side), np.uint8), 7.5 * np.exp(1j * np.radians(degrees))
    for place in complex(*centre) + step * (np.arange(cells) - (cells - 1) / 2):
        cv2.ellipse(mask, ((place.real, place.imag), (8, 22), float(degrees)), 1, -1)
    return mask


def field(absorbance):
    seen = np.ones(absorbance.shape, bool)
    return FlatField(absorbance.astype("f4"), np.zeros(seen.shape, "f4"), seen, (100.0, 200.0))


def overlap(first, second):
    return np.logical_and(first, second).sum() / np.logical_or(first, second).sum()


def test_posterisation_leaves_four_greys():
    greys = np.array([[0, 42, 43, 127, 128, 212, 213, 255]], np.uint8)
    assert posterised(greys).tolist() == [[0, 0, 85, 85, 170, 170, 255, 255]]


def test_a_candidate_needs_a_child_and_a_plausible_size():
    grey = np.full((400, 400), BACKGROUND, np.uint8)
    cv2.circle(grey, (50, 50), 10, 85, 3)  # a clear cell
    cv2.circle(grey, (120, 50), 10, 85, -1)  # a pigmented one
    cv2.circle(grey, (120, 50), 5, 0, -1)
    cv2.circle(grey, (190, 50), 10, 85, -1)  # a shadow
    cv2.circle(grey, (260, 50), 1, 0, -1)  # a speck
    cv2.circle(grey, (200, 250), 100, 0, 4)  # a bubble
    contours = candidate_contours(*dark_parts(grey))
    assert sorted(round(cv2.minEnclosingCircle(c)[0][0]) for c in contours) == [50, 120]


@pytest.mark.parametrize("cells", [1, 2, 4])
def test_the_spectrum_gives_the_direction_across_the_cells(cells):
    degrees = np.arange(0, 180, 15)
    walls = [
        cv2.distanceTransform(coenobium(48, (24, 24), cells, d), cv2.DIST_L2, 3) for d in degrees
    ]
    found = np.degrees(spectrum_angles((170 - 30 * np.stack(walls)).astype("f4")))
    assert np.abs((found - degrees + 90) % 180 - 90).max() < 6


def test_active_contours_agree_with_the_truth_and_with_scikit_image():
    masks = np.stack([coenobium(42, (21, 21), cells, 25 * cells) for cells in (1, 2, 3, 4)])
    crops = 170 - 100.0 * masks + np.random.default_rng(0).normal(0, 10, masks.shape)
    whole = np.pad(np.ones((40, 40)), 1)
    for crop, mask, ours in zip(crops, masks, active_contours(crops), strict=True):
        assert overlap(ours, mask) > 0.88
        assert overlap(ours, morphological_chan_vese(crop, 70, whole)) > 0.85


def test_the_fourteenth_measure_is_haralicks():
    levels = (cv2.blur(np.random.default_rng(0).random((30, 30)), (3, 3)) * 12 - 4).clip(0, 3)
    levels = levels.astype(np.uint8)
    coefficients = []
    for first, second in (
        (levels[:, :-1], levels[:, 1:]),
        (levels[:-1], levels[1:]),
        (levels[:-1, :-1], levels[1:, 1:]),
        (levels[:-1, 1:], levels[1:, :-1]),
    ):
        joint = np.bincount((4 * first + second).ravel(), minlength=16).reshape(4, 4)
        given = (joint + joint.T) / (joint + joint.T).sum(axis=1, keepdims=True)
        coefficients.append(np.sqrt(np.sort(np.linalg.eigvals(given @ given).real)[-2]))
    ours = descriptors.haralick(levels[None], np.ones((1, 30, 30), bool), 4, fourteenth=True)[0]
    assert ours[[13, 27]] == pytest.approx([np.mean(coefficients), np.ptp(coefficients)], abs=1e-4)


def test_a_survey_places_outlines_and_gives_215_values():
    masks = [coenobium(160, (40, 50), 4, 30), coenobium(160, (110, 100), 2, 100)]
    flat = field(0.5 * sum(masks))
    objects = sorted(survey(flat), key=lambda item: item.centre_px[0])
    for item, mask in zip(objects, masks, strict=True):
        assert item.centre_px == pytest.approx(np.argwhere(mask).mean(axis=0)[::-1], abs=0.5)
        assert item.area_px == pytest.approx(mask.sum(), rel=0.12)
        assert (
            overlap(cv2.fillPoly(0 * mask, [item.outline_px.round().astype("i4")], 1), mask) > 0.8
        )
        assert item.features.shape == (sum(FAMILIES.values()),) == (215,)
        assert np.isfinite(item.features).all()
    (left,) = survey(flat, lambda points_um: points_um[:, 0] < 100 + 80 * UM_PER_PX)
    assert left.centre_px == pytest.approx(objects[0].centre_px)


@pytest.mark.parametrize("noise", [0, 0.03])
def test_an_empty_field_has_no_object(noise):
    assert survey(field(np.random.default_rng(0).normal(0, noise, (160, 160)))) == []
