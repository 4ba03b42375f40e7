from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from coenocount.counting.notes import Note
from coenocount.errors import Refusal, UsageError
from coenocount.lab.policy import LabPolicy
from coenocount.lab.sample import Dilution
from tests.store.bench import HOUR_S, Bench, codes, scattered

BLURRED = (Note("out-of-focus", "Blurred.", "Focus."),)
NO_RULING = Refusal("no-ruling", "No ruling was found. Focus on the lines.")


def test_loadings_pool_under_one_id_and_each_change_is_sent(bench):
    sample_id = bench.open(dilution=Dilution(1, 3.9, 0.1))
    bench.load(sample_id, 100)
    bench.load(sample_id, 110)
    final = bench.store.samples.finish(sample_id)
    assert final.verdict.result.cells_per_ml.value == pytest.approx(840 * 5 / 2e-4)
    sent = bench.drain()
    assert [(r.number, r.cause) for r in sent] == [(1, "loading"), (2, "loading"), (3, "finished")]
    assert sent[0].verdict.result.cells == 400
    bench.restart()
    assert bench.store.samples.get(sample_id) == final == sent[-1]


def test_a_finished_sample_takes_a_loading_only_once_reopened(bench):
    sample_id = bench.sample().sample.id
    bench.store.reviews.accept(sample_id)
    with pytest.raises(UsageError, match="Reopen"):
        bench.load(sample_id)
    assert not bench.store.samples.reopen(sample_id).verdict.fit
    assert bench.load(sample_id, finish=True).verdict.unfit.code == "unproven"


def test_three_reviewed_loadings_prove_a_model_for_their_strain_alone(bench):
    reviewed = [bench.sample(culture="B").sample.id for _ in range(3)]
    for sample_id in reviewed:
        assert bench.sample().verdict.unfit.code == "unproven"
        assert bench.store.reviews.accept(sample_id).verdict.fit
    assert bench.sample().verdict.fit
    bench.store.cultures.add("C")
    assert bench.sample(culture="C").verdict.unfit.code == "unproven"
    assert not bench.sample(replace(scattered(bench.rng), model_version="new")).verdict.fit
    bench.store.samples.void(reviewed[0])
    assert not bench.sample().verdict.fit


def test_simulated_and_nearly_empty_loadings_prove_nothing_for_the_camera(bench):
    bench.prove_model("simulator")
    bench.store.reviews.accept(bench.sample(5).sample.id)
    assert bench.store.cultures.proofs("A", "by-hand") == 0


@pytest.mark.parametrize("source", ["import", "simulator"])
def test_only_the_camera_is_fit_even_after_review(bench, source):
    sample_id = bench.open()
    bench.load(sample_id)
    bench.load(sample_id, source=source, finish=True)
    verdict = bench.store.reviews.accept(sample_id).verdict
    assert (verdict.fit, verdict.unfit.code, verdict.source) == (False, source, source)


def test_a_setting_lets_simulated_counts_be_fit(tmp_path):
    bench = Bench(tmp_path, LabPolicy(trust_simulated=True, settling_s=0))
    bench.prove_model("simulator")
    assert bench.sample(source="simulator").verdict.fit
    bench.store.close()


def test_open_and_flagged_samples_are_unfit_until_finished_and_accepted(bench):
    bench.prove_model()
    assert bench.load(bench.open()).verdict.unfit.code == "open"
    flagged = bench.sample(replace(scattered(bench.rng), flags=BLURRED))
    assert (flagged.verdict.status, flagged.verdict.unfit.code) == ("flagged", "flagged")
    assert bench.store.reviews.accept(flagged.sample.id).verdict.fit


def test_a_correction_that_raises_a_new_doubt_ends_the_acceptance(bench):
    bench.sample()
    sample_id = bench.sample(after_h=1).sample.id
    bench.store.reviews.accept(sample_id)
    assert bench.store.samples.correct(sample_id, note="pale").verdict.fit
    verdict = bench.store.samples.correct(sample_id, dilution=Dilution(1, 9)).verdict
    assert (codes(verdict.flags), verdict.fit) == (["implausible"], False)
    values = [r.verdict.result.cells_per_ml.value for r in bench.drain()[-2:]]
    assert values == pytest.approx([4e6, 4e7])


def test_a_hand_count_goes_through_the_same_statistics(tmp_path):
    bench = Bench(tmp_path, LabPolicy(method_error=0, settling_s=0))
    verdict = bench.store.loadings.add_hand_count(
        bench.open(), {1: 30, 2: 128, 4: 139, 8: 3}
    ).verdict
    per_ml = verdict.result.cells_per_ml
    assert (per_ml.low, per_ml.value, per_ml.high) == pytest.approx(
        (7.627e6, 8.66e6, 9.965e6), 1e-4
    )
    assert verdict.unfit.code == "hand"
    bench.store.close()


def test_a_failure_is_sent_as_a_failure_and_never_as_zero(bench):
    sample_id = bench.open()
    bench.store.loadings.record_failure(sample_id, Refusal("camera", "Check the cable."), "camera")
    bench.store.loadings.record_refusal(bench.capture(sample_id), NO_RULING)
    seen = [(r.verdict.status, r.verdict.result, r.verdict.failure.code) for r in bench.drain()]
    assert seen == [("failed", None, "camera"), ("failed", None, "no-ruling")]
    verdict = bench.load(sample_id).verdict
    assert (verdict.status, verdict.result.loadings, verdict.failure) == ("ok", 1, None)


def test_voiding_retracts_and_keeps_the_past(bench):
    counted = bench.sample()
    bench.store.samples.void(counted.sample.id, "wrong tube")
    last = bench.drain()[-1]
    assert (last.verdict.status, last.verdict.result, last.reason) == (
        "retracted",
        None,
        "wrong tube",
    )
    assert bench.store.samples.revisions(counted.sample.id)[1] == counted
    with pytest.raises(UsageError, match="void"):
        bench.store.samples.reopen(counted.sample.id)


def test_voiding_a_loading_takes_out_its_cells_and_volume(bench):
    sample_id = bench.open()
    bench.load(sample_id, 100)
    both = bench.load(sample_id, 200)
    assert codes(both.verdict.flags) == ["loadings-disagree"]
    first, second = both.sample.loadings
    verdict = bench.store.loadings.void(sample_id, second.id).verdict
    assert (verdict.status, verdict.result.cells_per_ml.value) == ("ok", pytest.approx(4e6))
    assert bench.store.loadings.void(sample_id, first.id).verdict.status == "retracted"


def test_moving_a_sample_retracts_it_from_the_old_culture(bench):
    bench.store.samples.correct(bench.sample().sample.id, culture="B")
    sent = [
        (e.culture, e.revision.number, e.revision.verdict.status)
        for e in bench.store.outbox.pending()
    ]
    assert sent == [("A", 1, "ok"), ("A", 2, "retracted"), ("B", 3, "ok")]
    assert bench.store.samples.history("A") == []


def test_the_same_slide_is_not_pooled_but_can_replace_the_first(bench):
    sample_id, count = bench.open(), scattered(bench.rng)
    first = bench.load(sample_id, count).sample.loadings[0]
    verdict = bench.load(sample_id, count.with_object(0, 8)).verdict
    assert (verdict.result.loadings, verdict.result.cells) == (1, 400)
    assert "same-slide" in codes(verdict.advice)
    assert bench.store.loadings.void(sample_id, first.id).verdict.result.cells == 404


def test_the_slide_of_the_previous_sample_is_flagged(bench):
    count = scattered(bench.rng)
    bench.sample(count)
    assert codes(bench.sample(count, culture="B").verdict.flags) == ["old-slide"]


def test_an_unsynchronised_clock_is_never_fit(bench):
    bench.clock.synchronised = False
    sample_id = bench.sample().sample.id
    bench.clock.synchronised = True
    assert bench.store.reviews.accept(sample_id).verdict.unfit.code == "clock"


@pytest.mark.parametrize("jump_s", [-HOUR_S, 400 * 24 * HOUR_S])
def test_a_clock_jump_flags_one_sample_until_its_time_is_entered(bench, jump_s):
    bench.prove_model()
    sample_id = bench.open()
    bench.clock.jump(jump_s)
    verdict = bench.load(sample_id, finish=True).verdict
    assert (codes(verdict.flags), verdict.unfit.code) == (["clock-jump"], "clock")
    assert bench.store.samples.correct(sample_id, sampled_at=bench.clock.utc).verdict.fit
    bench.clock.jump(jump_s)
    assert "clock-jump" in codes(bench.sample().verdict.flags)
    assert bench.sample(after_h=1).verdict.fit


def test_the_worklist_times_settling_across_a_restart_and_a_jump(bench):
    early, idle = bench.open(), bench.open("B")
    bench.store.samples.start_settling(early)
    bench.clock.advance(100)
    bench.clock.jump(30)
    bench.restart(LabPolicy())
    work = [
        (item.revision.sample.id, item.settling_left_s) for item in bench.store.samples.worklist()
    ]
    assert work == [(early, 140), (idle, None)]
    assert codes(bench.load(early, finish=True).verdict.flags) == ["unsettled"]
    bench.store.samples.start_settling(idle)
    bench.clock.advance(240)
    assert bench.load(idle, finish=True).verdict.status == "ok"
    assert bench.store.samples.worklist() == []


def test_history_filters_and_pages_by_sampling_time(bench):
    start = bench.clock.utc
    ids = [bench.sample(10, culture, after_h=1).sample.id for culture in "ABAA"]
    late_entry = bench.sample(10, sampled_at=start).sample.id

    def found(*filters, **more):
        return [r.sample.id for r in bench.store.samples.history(*filters, **more)]

    assert found("a") == [ids[3], ids[2], ids[0], late_entry]
    assert found(None, start + timedelta(hours=2), start + timedelta(hours=4)) == [ids[2], ids[1]]
    assert found(limit=1, offset=1) == [ids[2]]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"culture": "typo"}, "no culture"),
        ({"sampled_at": datetime(2026, 3, 2)}, "time zone"),
        ({"sampled_at": datetime.fromisoformat("2031-01-01T00:00Z")}, "future"),
        ({"sampled_at": datetime.fromisoformat("2026-03-02T09:30Z")}, "later than"),
        ({"note": "x" * 1001}, "longer"),
        ({"fixative": "a\x1b[2J"}, "control"),
        ({"culture": "B", "reason": "\0"}, "control"),
    ],
)
def test_a_bad_correction_names_its_fault_and_changes_nothing(bench, change, complaint):
    before = bench.sample()
    bench.clock.advance(HOUR_S)
    with pytest.raises(UsageError, match=complaint):
        bench.store.samples.correct(before.sample.id, **change)
    assert bench.store.samples.get(before.sample.id) == before
    assert bench.drain() == [before]


def test_names_that_look_alike_are_one_culture(bench):
    cultures = bench.store.cultures
    added = cultures.add("\ufeff Café  '; DROP TABLE samples\r\n")
    assert cultures.get("CAFE\u0301 '; drop table samples") == added
    with pytest.raises(UsageError, match="already"):
        cultures.add("a")


def test_a_timer_ends_with_the_first_photos_that_waited_for_it(bench):
    bench.restart(LabPolicy())
    sample = bench.open()
    bench.store.samples.start_settling(sample)
    for left_s, flags in ((140, ["unsettled"]), (40, ["unsettled"]), (None, [])):
        bench.clock.advance(100)
        assert codes(bench.load(sample).sample.loadings[-1].bench_flags) == flags
        assert bench.store.samples.worklist()[0].settling_left_s == left_s
    assert codes(bench.load(sample).sample.loadings[-1].bench_flags) == ["untimed"]


def test_photos_without_a_timer_are_not_fit_until_a_person_accepts_them(bench):
    bench.prove_model()
    bench.restart(LabPolicy())
    untimed = bench.sample()
    assert (codes(untimed.verdict.flags), untimed.verdict.fit) == (["untimed"], False)
    assert bench.store.reviews.accept(untimed.sample.id).verdict.fit
