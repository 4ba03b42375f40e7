import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from coenocount.errors import UsageError
from coenocount.lab.edits import SetObject
from coenocount.lab.policy import LabPolicy
from coenocount.lab.sample import Dilution
from coenocount.rig.replay import ReplayRig
from coenocount.service import counter, station
from coenocount.settings import CountingSettings
from coenocount.store.photos import PhotoFile
from tests.rig.helpers import quick_rig, refused
from tests.service.instrument import SETTINGS
from tests.store.bench import codes
from tests.telemetry.mosquitto import until


def test_an_operator_takes_the_upper_view_then_the_lower(instrument):
    ops, sample = instrument.ops, instrument.open(dilution=Dilution(1, 9))
    ops.rig.begin(sample)
    live = ops.rig.preview(32)
    assert (live.progress.view.name, live.picture.image().size) == ("upper", (32, 24))
    first = ops.rig.capture(sample)
    assert (first.revision, first.progress.view.name) == (None, "lower")
    assert ops.monitor.status().rig.activity == "aiming"

    revision = ops.rig.capture(sample, finish=True).revision
    assert revision == ops.samples.get(sample)
    assert revision.verdict.result.cells_per_ml.value == pytest.approx(400 * 10 / 1e-4)
    assert (revision.verdict.source, revision.sample.state) == ("camera", "finished")
    photos = instrument.store.photos.of(revision.sample.loadings[0].id)
    assert [photo.name for photo in photos] == ["upper.jpg", "lower.jpg"]
    status = ops.monitor.status()
    assert (status.rig.activity, status.outbox.waiting) == ("idle", 0)  # it has no broker


@pytest.mark.parametrize("motorised", [False, True])
def test_a_simulated_slide_is_counted_whole_and_only_once(stopped, motorised):
    stopped.start(quick_rig(80, motorised=motorised))
    sample = stopped.open()
    first = stopped.photograph(sample)
    assert first.verdict.result.volume_ml == pytest.approx(1e-4)
    assert first.verdict.result.coenobia == pytest.approx(stopped.rig.truth.coenobia, rel=0.3)
    assert first.verdict.unfit.code == "simulator"
    assert not stopped.rig.bench.lamp_on
    if motorised:
        again = stopped.ops.rig.count(sample)
        assert again.verdict.result == first.verdict.result
        assert "same-slide" in codes(again.verdict.advice)


def test_photos_begun_for_one_sample_never_go_to_another(instrument):
    ops, first, second = instrument.ops, instrument.open(), instrument.open()
    ops.rig.begin(first)
    ops.rig.capture(first)
    ops.rig.begin(second)
    with pytest.raises(UsageError, match="no longer on the stage"):
        ops.rig.capture(first)
    ops.rig.cancel(first)
    assert ops.rig.capture(second).progress.taken == 1


def test_settling_is_timed_to_the_first_photo(instrument):
    instrument.start(settings=SETTINGS.model_copy(update={"lab": LabPolicy(settling_s=240)}))
    ops, sample = instrument.ops, instrument.open()
    ops.samples.start_settling(sample)
    ops.rig.begin(sample)
    for _view in ("upper", "lower"):
        instrument.clock.advance(150)
        revision = ops.rig.capture(sample).revision
    assert "150 s of 240 s" in revision.verdict.flags[0].message


def test_an_abandoned_loading_frees_the_rig(instrument, monkeypatch):
    instrument.ops.rig.begin(instrument.open())
    with refused("busy"):
        instrument.ops.monitor.doctor()
    monkeypatch.setattr(station, "ABANDONED_S", 0)
    until(lambda: instrument.ops.monitor.status().rig.progress is None)


def test_nobody_counts_remotely_on_a_stage_that_is_moved_by_hand(instrument):
    sample = instrument.open()
    with refused("needs-operator"):
        instrument.ops.rig.count(sample)
    assert instrument.ops.samples.get(sample).sample.loadings == ()


def test_replayed_photos_are_never_fit(stopped, instant_analysis, saved_pair):
    stopped.start(ReplayRig(saved_pair.photos))
    sample = stopped.open()
    stopped.ops.rig.count(sample, finish=True)
    assert stopped.ops.reviews.accept(sample).verdict.unfit.code == "import"


def test_imported_photos_give_what_the_count_command_gives(stopped, saved_pair, saved_count):
    stopped.start()
    ops, sample = stopped.ops, stopped.open()
    photos = [PhotoFile(path.name, path.read_bytes()) for path in saved_pair.photos]
    loading = ops.loadings.import_photos(sample, photos).sample.loadings[0].id
    assert ops.reviews.get(sample, loading).count == saved_count

    index = saved_count.objects.index(saved_count.counted[0])
    corrected = ops.reviews.edit(sample, loading, [SetObject(index, 32)]).preview.result.cells
    again = ops.loadings.reanalyse(sample, loading)
    assert (again.cause, again.verdict.result.cells) == ("reanalysed", corrected)


def test_a_file_that_is_no_photo_fails_under_its_own_name(instrument):
    photo = PhotoFile("../notes.jpg", b"no image")
    verdict = instrument.ops.loadings.import_photos(instrument.open(), [photo]).verdict
    assert (verdict.status, verdict.result) == ("failed", None)
    assert verdict.failure.message.startswith("../notes.jpg is not a whole")


def test_reanalysis_keeps_the_chamber_of_that_day(instrument):
    sample = instrument.photograph(instrument.open()).sample
    deeper = SETTINGS.model_copy(update={"counting": CountingSettings(depth_um=200)})
    instrument.start(settings=deeper)
    again = instrument.ops.loadings.reanalyse(sample.id, sample.loadings[0].id)
    assert again.verdict.result.volume_ml == pytest.approx(1e-4)
    by_hand = instrument.ops.loadings.hand_count(instrument.open(), {4: 10})
    assert by_hand.verdict.result.volume_ml == pytest.approx(2e-4)


def test_records_stay_at_hand_during_an_analysis(instrument, monkeypatch):
    go_on, analyse = threading.Event(), counter.analyse
    monkeypatch.setattr(counter, "analyse", lambda *given: go_on.wait(20) and analyse(*given))
    with ThreadPoolExecutor() as pool:
        counting = pool.submit(instrument.photograph, instrument.open())
        until(lambda: instrument.ops.monitor.status().rig.activity == "analysing")
        assert len(instrument.store.loadings.unanalysed()) == 1  # the photos are safe already
        instrument.open()
        go_on.set()
    assert counting.result().verdict.status == "ok"
