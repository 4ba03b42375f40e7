"""The Pioreactor plug-in's decisions, on the records that a rig really sends."""

import json
import math
from dataclasses import replace
from datetime import timedelta

import pytest

from coenocount.lab.sample import Dilution
from coenocount.telemetry.record import CountRecord
from pioreactor_coenocount.dosing import Controller, Policy
from pioreactor_coenocount.reading import parse

TOPIC = "coenocount/rig-1/cultures/A/count"
POLICY = Policy("rig-1", "a", target_cells_per_ml=4e6)  # 100 coenobia on the bench
VOLUME_ML = 14


class Vial:
    def __init__(self, bench):
        self.bench, self.doses, self.alarms, self.backlog = bench, [], [], []
        self.restart()

    def restart(self, **changes):
        path, clock = self.bench.folder / "doses.sqlite", self.bench.clock
        policy = replace(POLICY, **changes)
        self.controller = Controller(
            policy, path, lambda: clock.utc.timestamp(), self.alarms.append
        )

    def arrivals(self):
        records = [CountRecord.of(revision, "rig-1") for revision in self.bench.drain()]
        readings = [parse(TOPIC, record.payload()) for record in records]
        self.backlog += readings
        return readings

    def hear(self, readings=None, pump=None):
        readings = self.arrivals() if readings is None else readings
        outcomes = self.controller.handle(readings, VOLUME_ML, pump or self.doses.append)
        return " ".join(outcome.message for outcome in outcomes)


@pytest.fixture
def vial(bench):
    bench.prove_model()
    return Vial(bench)


def test_a_dose_brings_the_culture_back_to_its_target(bench, vial):
    bench.sample(95)
    assert "not above the target" in vial.hear()
    bench.sample(110, after_h=1)
    vial.hear()
    assert [4.4e6 * math.exp(-ml / VOLUME_ML) for ml in vial.doses] == [pytest.approx(4e6)]


def test_only_the_first_fit_revision_doses(bench, vial):
    sample_id = bench.open()
    bench.load(sample_id, 110)
    assert "not fit (open)" in vial.hear()
    bench.store.samples.finish(sample_id)
    vial.hear()
    bench.clock.advance(600)
    bench.store.reviews.accept(sample_id)
    bench.store.samples.reopen(sample_id)
    vial.hear()
    assert len(vial.doses) == 1 and not vial.alarms


def test_a_count_overtaken_by_a_dilution_neither_doses_nor_alarms(bench, vial):
    dosed = bench.sample(110).sample.id
    vial.hear()
    bench.store.cultures.log_event("A", "dilution", 1.1)
    assert bench.store.reviews.accept(dosed).verdict.unfit.code == "outdated"
    bench.sample(120, after_h=1)
    bench.store.cultures.log_event("A", "harvest", 2)  # by hand, while the broker is away
    assert "already been revised" in vial.hear()
    assert len(vial.doses) == 1 and not vial.alarms


def test_a_sample_that_was_below_the_target_does_not_dose_once_corrected(bench, vial):
    sample_id = bench.sample(95).sample.id
    vial.hear()
    bench.store.samples.correct(sample_id, dilution=Dilution(1, 0.2))
    vial.hear()
    assert not vial.doses


def test_a_restart_and_a_replay_never_dose_again(bench, vial):
    bench.sample(110)
    vial.hear()
    vial.restart()
    bench.clock.advance(600)
    assert vial.hear(vial.backlog * 2) == "" and len(vial.doses) == 1


def test_the_dose_is_on_disk_before_the_pump_starts(bench, vial):
    def pump(_):
        bench.clock.advance(300)
        other = Vial(bench)  # as after a power cut at this moment
        bench.sample(115, sampled_at=bench.clock.utc - timedelta(seconds=60))
        assert other.hear(vial.backlog) == ""
        assert "before the last dose had mixed" in other.hear()
        vial.doses.append("checked")

    bench.sample(110)
    vial.hear(pump=pump)
    assert vial.doses == ["checked"]


def test_a_backlog_is_judged_by_how_it_ends(bench, vial):
    bench.store.samples.void(bench.sample(110).sample.id)
    assert "already been revised" in vial.hear()
    bench.sample(112, after_h=0.1)
    bench.sample(98, after_h=0.1)
    assert "at least as new" in vial.hear()
    assert not vial.doses


def test_an_old_revision_after_its_retraction_does_nothing(bench, vial):
    bench.store.samples.void(bench.sample(110).sample.id)
    *_, fit, retracted = vial.arrivals()
    vial.hear([retracted])
    vial.hear([fit])
    assert fit.fit and not vial.doses


@pytest.mark.parametrize(("age_s", "doses"), [(1799, 1), (1801, 0), (-59, 1), (-61, 0)])
def test_freshness_runs_from_sampling(bench, vial, age_s, doses):
    bench.sample(110)
    bench.clock.jump(age_s)
    vial.hear()
    assert len(vial.doses) == doses


@pytest.mark.parametrize(("after_s", "doses"), [(119, 1), (121, 2)])
def test_mixing_runs_from_the_end_of_pumping(bench, vial, after_s, doses):
    bench.sample(110)
    vial.hear(pump=lambda ml: (vial.doses.append(ml), bench.clock.advance(200)))
    bench.sample(110, after_h=after_s / 3600)
    vial.hear()
    assert len(vial.doses) == doses


def test_another_pump_makes_a_sample_outdated(bench, vial):
    bench.sample(110)
    bench.clock.advance(60)
    vial.controller.diluted()
    assert "mixed" in vial.hear()


def test_other_cultures_and_rigs_are_ignored(bench, vial):
    bench.sample(110, "B")
    vial.hear()
    vial.restart(rig="rig-2")
    bench.sample(110)
    assert vial.hear() == "" and not vial.doses


def test_caps_hold_across_restarts_and_lift_after_a_day(bench, vial):
    for after_h in (1, 1, 1, 1, 21.5):
        vial.restart(max_dose_ml=2, max_daily_ml=5)
        bench.sample(150, after_h=after_h)
        vial.hear()
    assert vial.doses == [2, 2, 1, 2]
    assert ["cap of 5 mL" in alarm for alarm in vial.alarms] == [True, True]


@pytest.mark.parametrize("change", ["dilution", "time", "culture", "void"])
def test_a_correction_after_a_dose_alarms_once(bench, vial, change):
    sample_id, samples = bench.sample(110).sample.id, bench.store.samples
    vial.hear()
    vial.restart()
    {
        "dilution": lambda: samples.correct(sample_id, dilution=Dilution(1, 1)),
        "time": lambda: samples.correct(sample_id, sampled_at=bench.clock.utc - timedelta(hours=2)),
        "culture": lambda: samples.correct(sample_id, culture="B"),
        "void": lambda: samples.void(sample_id),
    }[change]()
    vial.hear()
    vial.hear(vial.backlog)
    assert len(vial.doses) == len(vial.alarms) == 1 and sample_id[:8] in vial.alarms[0]


def test_silence_alarms_until_a_fit_count_comes(bench, vial):
    alarms = []
    for hour in range(1, 13):
        bench.sample(95, source="camera" if hour == 9 else "import", after_h=1)
        vial.hear()
        vial.controller.check_silence()
        alarms.append(len(vial.alarms))
    assert alarms == [0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 2]


@pytest.mark.parametrize(
    "change",
    [
        {"schema": 2},
        {"rig": "rig-2"},
        {"fit": "false"},
        {"revision": None},
        {"cells_per_ml": None},
        {"cells_per_ml": {"value": math.inf, "low": 0, "high": 0}},
        {"sampled_at": "2026-03-02T09:00:00"},
    ],
)
def test_a_malformed_count_is_refused(bench, vial, change):
    record = json.loads(CountRecord.of(bench.sample(110), "rig-1").payload())
    with pytest.raises(ValueError, match="not a usable count"):
        parse(TOPIC, json.dumps(record | change).encode())


@pytest.mark.parametrize(
    "change",
    [{"rig": "+"}, {"culture": " "}, {"max_dose_ml": math.nan}, {"target_cells_per_ml": 5}],
)
def test_an_unsafe_policy_is_refused(change):
    with pytest.raises(ValueError):
        replace(POLICY, **change)
