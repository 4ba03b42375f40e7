import math
from dataclasses import replace
from datetime import timedelta

import pytest

from coenocount.counting.notes import Note
from coenocount.lab.culture import exchange_factor
from coenocount.lab.sample import Dilution
from coenocount.vision.quality import Quality
from tests.counting.loads import make_field
from tests.store.bench import codes, scattered


def test_growth_allows_for_a_logged_harvest(bench):
    bench.sample(100)
    bench.sample(200, after_h=24)
    bench.store.cultures.log_event("A", "harvest", exchange_factor(1000, 750, 750))
    verdict = bench.sample(100, after_h=24).verdict
    assert verdict.flags == ()
    assert verdict.growth.per_day == pytest.approx(math.log(2))
    assert verdict.growth.doubling_low_h < 24 < verdict.growth.doubling_high_h


def test_a_wrong_flask_is_flagged_and_stays_out_of_the_history(bench):
    bench.sample(200)
    wrong = bench.sample(40, after_h=2).verdict
    assert (codes(wrong.flags), wrong.growth) == (["implausible"], None)
    right = bench.sample(210, after_h=2).verdict
    assert (right.flags, right.growth.samples) == ((), 2)


def test_a_dilution_logged_late_settles_the_doubt_and_voiding_it_brings_it_back(bench):
    diluted_at = bench.sample(200).sample.sampled_at + timedelta(minutes=5)
    sample_id = bench.sample(40, after_h=2).sample.id
    event = bench.store.cultures.log_event("A", "dilution", 5, diluted_at)
    assert bench.store.samples.get(sample_id).verdict.status == "ok"
    bench.store.cultures.void_event(event.id)
    assert bench.store.cultures.events("A") == []
    assert [r.verdict.status for r in bench.drain()] == ["ok", "flagged", "ok", "flagged"]


def test_a_carried_over_dilution_is_flagged_on_a_steady_culture(bench):
    for _ in range(3):
        bench.sample(200, after_h=24)
    carried = bench.sample(200, after_h=24, dilution=Dilution(1, 4))
    assert codes(carried.verdict.flags) == ["implausible"]


def test_simulated_samples_are_no_history_for_real_ones(bench):
    bench.sample(300, source="simulator")
    assert bench.sample(30, after_h=1).verdict.flags == ()


def test_a_dirty_blank_flags_thin_samples_until_a_clean_one(bench):
    blank = bench.sample(8, culture=None)
    assert (blank.verdict.unfit.code, bench.drain()) == ("blank", [])
    assert codes(bench.sample(100).verdict.flags) == ["dirty-blank"]
    assert bench.sample(300, culture="B").verdict.flags == ()
    bench.sample(0, culture=None)
    assert bench.sample(100).verdict.flags == ()


def test_slow_drift_is_measured_from_set_up(bench):
    def flags(um_per_px=0.5, light=180.0, source="camera"):
        field = make_field(um_per_px=um_per_px, quality=Quality(light))
        return codes(
            bench.sample(scattered(bench.rng, fields=[field]), source=source).verdict.flags
        )

    seen = [flags(light=180 - 5 * step) for step in range(11)]
    assert seen == [[]] * 9 + [["light-drift"]] * 2
    assert flags(um_per_px=0.52) == ["scale-drift"]
    assert flags(um_per_px=0.52, source="import") == []
    bench.store.loadings.reset_baseline()
    assert flags(um_per_px=0.52) == []


def test_a_flagged_count_is_no_reference_until_it_is_accepted(bench):
    bubble = (Note("bubble", "A bubble.", "Exclude it."),)
    first = bench.sample(replace(scattered(bench.rng, 600), flags=bubble))
    second = bench.sample(200, after_h=1)
    assert (second.verdict.flags, second.verdict.growth) == ((), None)
    bench.store.reviews.accept(first.sample.id)
    assert codes(bench.store.samples.get(second.sample.id).verdict.flags) == ["implausible"]


def test_voiding_a_wrong_reference_clears_every_count_that_it_put_in_doubt(bench):
    wrong = bench.sample(900)
    bench.open()  # never counted
    later = [bench.sample(200, after_h=1) for _ in range(3)]
    assert [codes(each.verdict.flags) for each in later] == [["implausible"]] * 3
    bench.drain()
    bench.store.samples.void(wrong.sample.id)
    sent = [(each.cause, each.verdict.status) for each in bench.drain()]
    assert sent == [("voided", "retracted"), *[("reassessed", "ok")] * 3]
