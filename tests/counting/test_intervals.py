import math

import numpy as np
import pytest
from scipy import stats

from coenocount.counting.intervals import chi_square_quantile, fay_feuer, gamma_quantile


@pytest.mark.parametrize("probability", [0.001, 0.025, 0.5, 0.975, 0.99])
def test_gamma_quantiles_match_scipy(probability):
    shapes = np.geomspace(0.03, 1e6, 60)
    ours = [gamma_quantile(shape, probability) for shape in shapes]
    np.testing.assert_allclose(ours, stats.gamma.ppf(probability, shapes), rtol=1e-7)


def test_chi_square_point_for_25_squares():
    assert chi_square_quantile(24, 0.99) == pytest.approx(stats.chi2.ppf(0.99, 24))


@pytest.mark.parametrize(
    ("found", "low", "high"), [(0, 0, 3.69), (10, 4.80, 18.39), (400, 361.76, 441.19)]
)
def test_weights_of_one_give_exact_poisson_limits(found, low, high):
    estimate = fay_feuer(found, found, 1)
    assert (estimate.low, estimate.high) == pytest.approx((low, high), abs=0.01)


def test_precision_is_half_the_interval_over_the_value():
    assert fay_feuer(400, 400, 1).precision == pytest.approx(0.0993, abs=1e-4)
    assert fay_feuer(0, 0, 1).precision == math.inf
