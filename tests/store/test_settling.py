"""The timer of a filling, through refused photos and retakes."""

import pytest

from coenocount.errors import Refusal
from coenocount.lab.policy import LabPolicy
from tests.store.bench import HOUR_S, codes, scattered


@pytest.fixture
def sample(bench):
    bench.restart(LabPolicy())
    return bench.open()


def fill(bench, sample, wait_s):
    bench.store.samples.start_settling(sample)
    bench.clock.advance(wait_s)


def test_the_timer_outlasts_refused_photos_but_not_a_count(bench, sample):
    fill(bench, sample, 240)
    bench.store.loadings.record_refusal(bench.capture(sample), Refusal("no-ruling", "None."))
    [item] = bench.store.samples.worklist()
    assert (item.settling_left_s, item.photographed) == (0, True)
    assert bench.load(sample).verdict.status == "ok"
    assert codes(bench.load(sample).verdict.flags) == ["untimed"]


@pytest.mark.parametrize(
    ("timed", "later_s", "flags"),
    [(True, 20, []), (False, 20, ["unsettled"]), (False, 240, []), (True, HOUR_S, ["stood-long"])],
)
def test_a_retake_is_timed_from_the_first_photos_of_its_slide(bench, sample, timed, later_s, flags):
    if timed:
        fill(bench, sample, 240)
    slide = scattered(bench.rng)
    first = bench.load(sample, slide).sample.loadings[0]
    bench.clock.advance(later_s)
    bench.load(sample, slide)
    assert codes(bench.store.loadings.void(sample, first.id).verdict.flags) == flags


def test_a_late_analysis_leaves_the_next_fillings_timer(bench, sample):
    fill(bench, sample, 240)
    saved = bench.capture(sample)
    bench.clock.advance(60)
    fill(bench, sample, 40)
    bench.store.loadings.record_count(saved, scattered(bench.rng))
    [item] = bench.store.samples.worklist()
    assert (item.settling_left_s, item.photographed) == (200, False)


def test_a_forgotten_timer_vouches_for_nothing(bench, sample):
    fill(bench, sample, 3 * HOUR_S)
    assert codes(bench.load(sample).verdict.flags) == ["stood-long"]
