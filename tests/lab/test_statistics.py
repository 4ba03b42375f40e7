"""Seeded cultures of known density and growth."""

import math
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from coenocount.counting.tally import Tally
from coenocount.lab.culture import CultureEvent
from coenocount.lab.growth import Point, fit_growth, undiluted
from coenocount.lab.plausibility import history_flag
from coenocount.lab.policy import LabPolicy
from coenocount.lab.pooling import excess_scatter, pool_loadings, precision_advice

MIX = {1: 0.10, 2: 0.425, 4: 0.465, 8: 0.01}
CELLS_EACH = sum(cells * share for cells, share in MIX.items())
START = datetime(2026, 3, 2, tzinfo=UTC)
POLICY = LabPolicy()
TYPICAL = Tally({1: 30, 2: 128, 4: 139, 8: 3}, 1e-4)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def loading(rng, coenobia):
    return Tally({cells: int(rng.poisson(coenobia * share)) for cells, share in MIX.items()}, 1e-4)


def sample(rng, coenobia, loadings=1):
    coenobia *= rng.lognormal(0, POLICY.method_error)
    return pool_loadings([loading(rng, coenobia) for _ in range(loadings)], 1.0, POLICY)


def point(result, hour):
    return Point(START + timedelta(hours=hour), result.cells_per_ml.value, result.relative_error)


def harvest(hour, factor):
    return CultureEvent(1, "A", "harvest", START + timedelta(hours=hour), factor, "")


@pytest.mark.parametrize(("coenobia", "loadings"), [(30, 1), (300, 2), (300, 10)])
def test_the_interval_covers_the_truth_with_method_error(rng, coenobia, loadings):
    truth = coenobia * CELLS_EACH * 1e4
    intervals = [sample(rng, coenobia, loadings).cells_per_ml for _ in range(300)]
    assert 0.93 < np.mean([each.low <= truth <= each.high for each in intervals]) < 0.999


def test_the_duplicate_test_fails_one_good_pair_in_twenty_and_most_bad_ones(rng):
    def failing(second):
        pairs = ([loading(rng, 300), loading(rng, second)] for _ in range(1000))
        return np.mean([excess_scatter(pair) > 1 for pair in pairs])

    assert failing(300) == pytest.approx(0.05, abs=0.02)
    assert failing(200) > 0.98


def test_the_loadings_asked_for_are_just_enough():
    more = pool_loadings([TYPICAL], 1.0, POLICY).more_loadings
    short, enough = (pool_loadings([TYPICAL] * n, 1.0, POLICY) for n in (more, more + 1))
    assert short.cells_per_ml.precision > 0.10 >= enough.cells_per_ml.precision
    assert (short.more_loadings, precision_advice(enough, POLICY)) == (1, None)


@pytest.mark.parametrize(
    ("tally", "policy", "words"),
    [
        (TYPICAL, LabPolicy(target_precision=0.05), "method error alone gives ±5.9%"),
        (Tally({4: 2}, 1e-4), POLICY, "Even 100 more"),
        (Tally({}, 1e-4), POLICY, "Nothing was found"),
    ],
)
def test_a_target_that_no_loading_reaches_is_called_so(tally, policy, words):
    result = pool_loadings([tally], 1.0, policy)
    assert result.more_loadings is None
    assert words in precision_advice(result, policy).message


def test_the_growth_interval_covers_the_true_rate_across_a_harvest(rng):
    def fit():
        points = [
            point(sample(rng, 150 * math.exp(0.047 * hour) / (3 if hour > 20 else 1)), hour)
            for hour in range(0, 49, 8)
        ]
        return fit_growth(undiluted(points, [harvest(20, 3.0)]))

    fits = [fit() for _ in range(200)]
    assert np.mean([g.low_per_day <= 0.047 * 24 <= g.high_per_day for g in fits]) > 0.92
    assert np.median([g.doubling_h for g in fits]) == pytest.approx(math.log(2) / 0.047, rel=0.02)
    assert all(g.doubling_low_h < g.doubling_h < g.doubling_high_h for g in fits)


def test_a_harvest_of_unknown_size_starts_the_fit_afresh(rng):
    points = [point(sample(rng, 300), hour) for hour in (0, 8, 16, 24)]
    assert fit_growth(undiluted(points, [harvest(12, None)])).since == points[2].at
    assert fit_growth(undiluted(points, [harvest(20, None)])) is None


def test_a_declining_culture_has_no_doubling_time(rng):
    growth = fit_growth([point(sample(rng, 600), 0), point(sample(rng, 200), 24)])
    assert growth.high_per_day < 0
    assert (growth.doubling_h, growth.doubling_low_h, growth.doubling_high_h) == (None,) * 3


@pytest.mark.parametrize(("slip", "least", "most"), [(1, 0, 0.01), (2, 0.95, 1), (0.5, 0.95, 1)])
def test_a_twofold_slip_is_flagged_and_a_good_count_is_not(rng, slip, least, most):
    def is_flagged():
        earlier = [point(sample(rng, 300 * math.exp(0.047 * hour)), hour) for hour in (0, 1, 2)]
        result = sample(rng, slip * 300 * math.exp(0.047 * 3))
        return bool(history_flag(result, START + timedelta(hours=3), earlier, [], POLICY))

    assert least <= np.mean([is_flagged() for _ in range(150)]) <= most
