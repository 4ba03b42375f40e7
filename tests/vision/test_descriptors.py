"""The batched descriptors against the libraries that define them."""

import cv2
import mahotas
import numpy as np
import pytest
from skimage import feature

from coenocount.vision import descriptors

SIDE = 24


@pytest.fixture(scope="module")
def crops():
    noise = np.random.default_rng(1).normal(size=(12, SIDE, SIDE)).astype(np.float32)
    return np.stack([cv2.GaussianBlur(crop, (0, 0), 1.2) for crop in noise])


@pytest.fixture(scope="module")
def masks(crops):
    y, x = np.indices((SIDE, SIDE)) - (SIDE - 1) / 2
    return np.hypot(x, 1.4 * y) + 10 * crops < 9


def test_hu_moments_equal_opencv(masks):
    expected = [cv2.HuMoments(cv2.moments(mask.astype(np.uint8))).ravel() for mask in masks]
    np.testing.assert_allclose(descriptors.hu_moments(masks), expected, rtol=1e-5, atol=1e-16)


def test_zernike_magnitudes_equal_mahotas(masks):
    centre = ((SIDE - 1) / 2,) * 2
    expected = [mahotas.features.zernike_moments(m, SIDE / 2, degree=8, cm=centre) for m in masks]
    np.testing.assert_allclose(descriptors.zernike_magnitudes(masks), expected, atol=1e-5)


def test_hog_equals_scikit_image(crops):
    expected = np.array([feature.hog(c, 9, (8, 8), (3, 3), block_norm="L2") for c in crops])
    # OpenCV's angles are good to a third of a degree, so a rare gradient lands in the next bin.
    gaps = np.abs(descriptors.hog(crops) - expected)
    assert np.quantile(gaps, 0.95) < 1e-3
    assert gaps.max() < 0.05


@pytest.mark.parametrize("distance_px", [1, 3])
def test_haralick_equals_mahotas(crops, masks, distance_px):
    levels = np.clip(crops * 8 + 4, 1, 7).astype(np.uint8)
    expected = [
        mahotas.features.haralick(
            level * mask,
            ignore_zeros=True,
            return_mean_ptp=True,
            distance=distance_px,
            use_x_minus_y_variance=True,
        )
        for level, mask in zip(levels, masks, strict=True)
    ]
    measured = descriptors.haralick(levels, masks, 8, distance_px)
    np.testing.assert_allclose(measured, expected, rtol=1e-3, atol=1e-3)


@pytest.mark.filterwarnings("ignore:Applying `local_binary_pattern`")
def test_lbp_equals_scikit_image_but_for_the_order_of_its_bins(crops):
    patterns = [feature.local_binary_pattern(c, 8, 1, "nri_uniform")[1:-1, 1:-1] for c in crops]
    expected = np.array([np.bincount(p.astype(int).ravel(), minlength=59) for p in patterns])
    measured = np.round(descriptors.lbp_histogram(crops) * (SIDE - 2) ** 2).astype(int)
    assert sorted(measured.T.tolist()) == sorted(expected.T.tolist())


def test_an_empty_mask_gives_finite_values():
    nothing = np.zeros((1, SIDE, SIDE), bool)
    values = [
        descriptors.hu_moments(nothing),
        descriptors.zernike_magnitudes(nothing),
        descriptors.haralick(nothing.astype(np.uint8), nothing),
        descriptors.hog(nothing),
        descriptors.lbp_histogram(nothing),
    ]
    assert np.isfinite(np.hstack(values)).all()
