import numpy as np
import pytest

from coenocount.counting.tally import Tally, excess_dispersion, pool, squares_volume_ml
from coenocount.errors import UsageError

MIX = {1: 30, 2: 128, 4: 139, 8: 3}


@pytest.mark.parametrize(("largest", "high"), [(8, 9.850e6), (16, 9.965e6)])
def test_worked_example(largest, high):
    tally = Tally(MIX, squares_volume_ml(25, depth_um=100), largest=largest)
    assert (tally.cells, tally.coenobia, tally.cells_variance) == (866, 300, 2958)
    estimate = tally.cells_per_ml
    assert (estimate.value, estimate.low, estimate.high) == pytest.approx(
        (8.66e6, 7.627e6, high), rel=1e-4
    )
    assert tally.classes_per_ml["8"].low == pytest.approx(0.6187e4, rel=1e-3)


@pytest.mark.parametrize("mean_coenobia", [5, 40, 300])
def test_interval_covers_the_true_concentration(mean_coenobia):
    cells, shares = np.array([1, 2, 4, 8, 16]), np.array([0.1, 0.35, 0.42, 0.12, 0.01])
    draws = np.random.default_rng(0).poisson(mean_coenobia * shares, (1500, 5)).tolist()
    true = mean_coenobia * shares @ cells
    estimates = [Tally(dict(zip(cells.tolist(), n, strict=True)), 1.0).cells_per_ml for n in draws]
    assert np.mean([e.low <= true <= e.high for e in estimates]) >= 0.945


def test_nothing_found_has_an_upper_limit():
    estimate = Tally({}, 1e-4, dilution=2, largest=1).cells_per_ml
    assert (estimate.value, estimate.low) == (0, 0)
    assert estimate.high == pytest.approx(7.378e4, rel=1e-3)


def test_odd_numbers_and_clumps_have_their_own_classes():
    tally = Tally({3: 2, 4: 1, 32: 1}, 1e-4, clumps=((10, 3),))
    assert {k: n for k, n in tally.by_class.items() if n} == {"4": 1, "other": 3, "unresolved": 3}
    assert (tally.cells, tally.coenobia) == (52, 7)


def test_clumps_dispersion_and_method_error_widen_the_interval_only():
    plain = Tally({4: 100}, 1e-4).cells_per_ml
    for wider in (
        Tally({4: 70}, 1e-4, clumps=((12, 3),) * 10).cells_per_ml,
        Tally({4: 100}, 1e-4, dispersion=2).cells_per_ml,
        Tally({4: 100}, 1e-4).cells_per_ml_with(0.05),
    ):
        assert wider.value == plain.value
        assert wider.low < plain.low < plain.high < wider.high


def test_pooling_weighs_loadings_by_the_sample_that_they_held():
    neat, halved = Tally({4: 200}, 1e-4), Tally({4: 70, 2: 20}, 1e-4, dilution=2, dispersion=3)
    pooled = pool([neat, halved])
    assert pooled.cells_per_ml.value == pytest.approx(1120 / 1.5e-4)
    assert pooled.cells_variance == pytest.approx(3200 + 3 * 1200)
    assert pool([neat]) == neat
    assert pool([Tally({}, 1e-4)] * 2).cells_per_ml.high == pytest.approx(
        Tally({}, 1e-4).cells_per_ml.high / 2
    )


@pytest.mark.parametrize("per_square", [1, 4, 12])
def test_chance_is_called_uneven_about_once_in_a_hundred(per_square):
    loads = np.random.default_rng(1).poisson(per_square, (3000, 25)).tolist()
    assert 0.003 < np.mean([excess_dispersion(load) > 1 for load in loads]) < 0.02


def test_a_filling_gradient_is_uneven():
    assert excess_dispersion([4, 8, 12, 16, 20] * 5) == pytest.approx(800 / 12 / 24)
    assert excess_dispersion([40]) == excess_dispersion([0] * 25) == 1


@pytest.mark.parametrize("arguments", [({4: -1}, 1e-4), ({0: 3}, 1e-4), ({}, 0), ({}, 1, np.nan)])
def test_impossible_tallies_are_refused(arguments):
    with pytest.raises(UsageError):
        Tally(*arguments)
