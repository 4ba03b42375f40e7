"""A number that the rig knows to be wrong or overtaken is never fit to act on."""

from dataclasses import replace

import pytest

from coenocount.lab.edits import SetObject
from coenocount.lab.sample import Dilution
from tests.store.bench import NO_WAIT, codes


@pytest.fixture(autouse=True)
def proven(bench):
    bench.prove_model()
    bench.drain()


@pytest.mark.parametrize(("factor", "fit"), [(2, False), (None, False), (1, True)])
def test_a_dilution_between_the_draw_and_the_count_outdates_it(bench, factor, fit):
    sample = bench.open()
    bench.clock.advance(120)
    bench.store.cultures.log_event("A", "harvest", factor)
    verdict = bench.load(sample, finish=True).verdict
    assert (verdict.fit, verdict.is_sound) == (fit, True)
    assert bench.sample(round(100 / (factor or 1)), after_h=1).verdict.fit


def test_a_dilution_outdates_a_count_only_while_it_waits_in_the_outbox(bench):
    bench.sample(culture="B")
    bench.drain()
    bench.sample()
    for culture in "ABA":
        bench.store.cultures.log_event(culture, "dilution", 2)
    sent = [(r.sample.culture, r.verdict.unfit and r.verdict.unfit.code) for r in bench.drain()]
    assert sent == [("A", None), ("A", "outdated")]


def test_finishing_does_not_pass_over_saved_corrections(bench):
    sample = bench.load(bench.open()).sample
    bench.store.reviews.edit(sample.id, sample.loadings[0].id, [SetObject(0, 8)])
    assert bench.store.samples.finish(sample.id).verdict.unfit.code == "in-review"
    assert bench.store.reviews.get(sample.id, sample.loadings[0].id).preview.fit
    published = bench.store.reviews.publish(sample.id).verdict
    assert (published.fit, published.result.cells) == (True, 404)


def test_accepting_an_implausible_count_does_not_cover_another_dilution(bench):
    bench.sample()
    sample = bench.sample(400, after_h=1).sample.id
    assert bench.store.reviews.accept(sample).verdict.fit
    assert bench.store.samples.correct(sample, note="checked twice").verdict.fit
    mistyped = bench.store.samples.correct(sample, dilution=Dilution(1, 90)).verdict
    assert (codes(mistyped.flags), mistyped.fit) == (["implausible"], False)


def test_only_a_trusted_simulation_is_excused_an_unsynchronised_clock(bench):
    bench.restart(replace(NO_WAIT, trust_simulated=True))
    bench.clock.synchronised = False
    samples = (bench.sample(source=source).sample.id for source in ("simulator", "camera"))
    assert [bench.store.reviews.accept(each).verdict.fit for each in samples] == [True, False]
